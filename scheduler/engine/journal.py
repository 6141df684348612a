"""Where a process's runs keep their steps. Nothing is written once its lease is lost."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

import sqlalchemy as sa

from ..clock import Clock
from ..database import Database, is_outage
from ..database.lending import in_transaction_step, lend, must_still_be
from ..declaration import Job
from ..hosts.tracing import current_trace
from ..records import RunRecord
from ..store.cluster.leases import LeaseLost, hold
from ..store.queries.history import find_runs
from ..store.runs import steps
from ..store.runs.one_offs import Placing
from ..store.runs.steps import Child, StepRow
from .containment import Invocation

RETRY = 1.0
"""Seconds between tries to record work that is done, while the database is away."""

Write = Callable[[sa.Connection, Any], None]
Transact = Callable[[Database, Callable[..., Any], Write], Awaitable[None]]
"""Calls a job's function with a connection, and then `Write` with its value, in one transaction."""


class Journal:
    """`again` is the id of an attempt that has been interrupted before, and else None."""

    stopping = False

    def __init__(
        self,
        database: Database,
        clock: Clock,
        process: str,
        loop: asyncio.AbstractEventLoop,
        look: Callable[[], None],
        transact: Transact,
    ) -> None:
        self.database, self.clock, self.process, self.loop = database, clock, process, loop
        self._look, self._transact = look, transact
        self._pending: list[tuple[StepRow, int | None, asyncio.Future[None]]] = []
        self._writer: asyncio.Task[None] | None = None

    async def load(self, run: int) -> dict[str, StepRow]:
        return await self._patiently(partial(self._read, partial(steps.of_run, run=run)))  # type: ignore[no-any-return]

    async def children(self, run: int) -> list[Child]:
        return await self._patiently(partial(self._read, partial(steps.children, run=run)))  # type: ignore[no-any-return]

    async def record_of(self, attempt: int) -> RunRecord:
        return (await self._read(partial(find_runs, ids=[attempt])))[0]  # type: ignore[no-any-return]

    async def record(self, row: StepRow, again: int | None) -> None:
        """Steps that end together share a commit."""
        self._pending.append((row, again, written := self.loop.create_future()))
        self._writer = self._writer or self.loop.create_task(self._write())
        await written

    async def transact(
        self, work: Callable[..., Any], row_of: Callable[[Any], StepRow], again: int | None
    ) -> None:
        def write(connection: sa.Connection, value: object) -> None:
            self._fence(connection, again)
            steps.add(connection, row_of(value))

        await self._transact(self.database, work, write)
        self._look()

    async def gather(
        self, row: StepRow, calls: Sequence[tuple[Job, str | None]], again: int | None
    ) -> StepRow:
        placing = Placing(now := self.clock.now(), now, trace=current_trace(), parent_id=row.run)

        def write(connection: sa.Connection) -> StepRow:
            self._fence(connection, again)
            return steps.add_children(connection, row, calls, placing)

        return await self.database.transact(write)

    def close(self) -> None:
        self.stopping = True
        if self._writer:
            self._writer.cancel()

    async def _write(self) -> None:
        def write(connection: sa.Connection) -> None:
            if not steps.add_many(connection, self.process, [row for row, _, _ in batch]):
                raise LeaseLost
            steps.got_further(connection, interrupted)

        try:
            while batch := self._pending[:]:
                failure, interrupted = None, [again for _, again, _ in batch if again]
                commit = self.database.transact if interrupted else self.database.autocommit
                try:
                    await self._patiently(partial(commit, write))
                except Exception as error:
                    failure = error
                del self._pending[: len(batch)]
                for _, _, written in batch:
                    if not written.done():
                        written.set_exception(failure) if failure else written.set_result(None)
                # Short steps have come back by then, and share the next commit.
                await asyncio.sleep(0)
        finally:
            self._writer = None
            while self._pending:
                self._pending.pop()[2].cancel()

    def _fence(self, connection: sa.Connection, again: int | None) -> None:
        hold(connection, self.process)
        steps.got_further(connection, [again] if again else [])

    async def _read(self, work: Callable[[sa.Connection], Any]) -> Any:
        async with self.database.read() as connection:
            return await connection.run_sync(work)

    async def _patiently(self, work: Callable[[], Awaitable[Any]]) -> Any:
        while True:
            try:
                return await work()
            except Exception as error:
                if not is_outage(error):
                    raise
            await self.clock.sleep(RETRY)


async def in_one_transaction(database: Database, work: Callable[..., Any], write: Write) -> None:
    async with database.write() as connection:
        own = connection.sync_connection
        assert own is not None
        began, inside = own.get_transaction(), in_transaction_step.set(True)
        try:
            if inspect.iscoroutinefunction(work):
                value = await work(connection)
            else:
                value = await Invocation().make(lend(own, work), is_async=False)
        finally:
            in_transaction_step.reset(inside)
        must_still_be(own, began)
        await connection.run_sync(write, value)
