"""A scheduler whose calls join Django's transaction by themselves."""

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import Any, TypeVar, cast

import sqlalchemy as sa
from asgiref.sync import sync_to_async
from django.db import connections, transaction

from .. import migrations
from ..blocking import at_once
from ..database import Database
from ..database.joining import HostConnection
from ..database.lending import in_transaction_step, must_still_be
from ..declaration import Job
from ..engine.containment import at_work
from ..engine.journal import Write
from ..errors import WrongConnection
from ..hosts.django_orm import own_connections
from ..hosts.lent_thread import jobs_thread
from ..hosts.unawaited import noting_calls
from ..records import Row, RunRecord
from ..scheduler import Scheduler, Sync
from ..store.queries.vitals import name_database
from ..store.schedules.edits import Edits
from ..values import Duration
from .connection import Awaited, BorrowedDatabase, atomic, borrowed
from .database import ProjectDatabase
from .threads import block

T = TypeVar("T")

_HERE, _THERE = cast(Any, object()), cast(Any, object())
"""In place of a connection: that of this thread, and that of the async ORM's."""


@noting_calls
class JoinedScheduler(Scheduler):
    def __init__(self, alias: str, fault: str | None, **options: Any) -> None:
        self.alias, self._project = alias, ProjectDatabase(alias, fault)
        self._with_tables: set[object] = set()
        super().__init__(cast(Database, self._project), **options)
        self._owns_database, self.sync = True, _Sync(self)

    @property
    def in_tests(self) -> bool:
        return self._project.in_tests

    def block(self, work: Coroutine[Any, Any, T]) -> T:
        """Run async code that uses this scheduler, as if its calls were made in this thread."""
        return block(work, self._home, with_jobs=self._project.is_borrowed)

    def in_this_thread(self, work: Callable[[sa.Connection], T], *, savepoint: bool = True) -> T:
        self._need_tables()
        with atomic(self.alias, savepoint=savepoint) as connection:
            return work(connection)

    def without_a_block(self, work: Callable[[sa.Connection], T]) -> T:
        self._need_tables()
        with borrowed(self.alias) as connection:
            return work(connection)

    def make_tables(self) -> None:
        async def with_own_connection() -> None:
            await self.migrate()
            if not self._started:
                await self.database.close()

        self._with_tables.clear()
        self._migrated = self._tables_exist = False
        self.block(with_own_connection())

    async def migrate(self) -> None:
        await (sync_to_async(self._need_tables)() if self._project.is_borrowed else super().migrate())

    @asynccontextmanager
    async def reading(self, connection: Any = None) -> AsyncIterator[Any]:
        """It migrates only if it must, since the caller's atomic block may hold SQLite's write lock."""
        at_hand = connection is None and self.database.path and self._has_tables()
        async with self.database.read() if at_hand else super().reading(connection) as found:
            yield found

    async def run_queued(self) -> list[RunRecord]:
        return await self._running_jobs("run_queued()", super().run_queued)

    async def run_now(
        self, key: str | Job, *, wait: bool = False, connection: HostConnection | None = None
    ) -> RunRecord:
        call = partial(super().run_now, key, wait=wait, connection=connection)
        return await (self._running_jobs("run_now(wait=True)", call) if wait else call())

    async def _running_jobs(self, name: str, call: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if not self._project.is_borrowed:
            if await self._is_in_atomic():
                raise _cannot_wait(name)
        elif not jobs_thread.get():
            return await sync_to_async(lambda: self.block(call()))()
        return await call()

    async def _last_attempt(self, run: int, timeout: Duration | None) -> Row:
        in_tests = self._project.is_borrowed
        if timeout == 0 or (at_work.get() if in_tests else not await self._is_in_atomic()):
            return await super()._last_attempt(run, timeout)
        try:
            return await super()._last_attempt(run, 0)
        except TimeoutError:
            if not in_tests:
                raise _cannot_wait(f"waiting for run {run}") from None
        raise TimeoutError(
            f"run {run} has not ended, and in a test only run_queued() runs it: call that first"
        )

    async def _is_in_atomic(self) -> bool:
        return await sync_to_async(lambda: bool(connections[self.alias].in_atomic_block))()

    async def _read(self, work: Callable[[sa.Connection], T], connection: HostConnection | None) -> T:
        if not self._is_djangos(connection):
            return await super()._read(work, connection)
        return await _on(connection, partial(self.without_a_block, work))

    async def _edit(self, change: Callable[[Edits], T], connection: HostConnection | None) -> T:
        return await super()._edit(change, _THERE if connection is None else connection)

    async def _write(
        self,
        work: Callable[[sa.Connection], T],
        connection: HostConnection | None,
        *,
        one_run: bool = False,
        single: bool = False,
    ) -> T:
        if not self._is_djangos(connection):
            return await super()._write(work, connection, one_run=one_run, single=single)

        def write() -> T:
            if single and connections[self.alias].get_autocommit():
                result = self.without_a_block(work)
            else:
                # A run's insert fails only if the database does, and so needs no savepoint.
                result = self.in_this_thread(work, savepoint=not one_run)
            if self._project.is_borrowed or not connections[self.alias].in_atomic_block:
                self._look(sweep=not one_run)
            elif self._process or self._commands:
                transaction.on_commit(partial(self._look, sweep=not one_run), self.alias)
            return result

        return await _on(connection, write)

    async def _transact(self, _: Database, work: Callable[..., Any], write: Write) -> None:
        """The function gets a thread, and so a connection, that the ORM shares with it alone."""

        def plainly(connection: sa.Connection) -> None:
            began = connection.get_transaction()
            value = work(connection)
            must_still_be(connection, began)
            write(connection, value)

        database: Any = self.database if self._project.is_borrowed else BorrowedDatabase(self.alias)
        inside = in_transaction_step.set(True)
        try:
            with own_connections():
                if not inspect.iscoroutinefunction(work):
                    return cast(None, await database.transact(plainly))
                async with database.write() as connection:
                    await connection.run_sync(write, await work(connection))
        finally:
            in_transaction_step.reset(inside)

    def _is_djangos(self, connection: Any) -> bool:
        return (
            connection in (None, _HERE, _THERE)
            or isinstance(connection, Awaited)
            or getattr(connection, "alias", None) == self.alias
            or in_transaction_step.get()
        )

    def _need_tables(self) -> None:
        if (name := self._project.name) in self._with_tables:
            return
        with borrowed(self.alias) as connection:
            if migrations.is_current(connection, migrations.VERSIONS, migrations.VERSION_TABLE):
                # Not before, since what follows may yet be rolled back.
                self._with_tables.add(name)
                return
        with atomic(self.alias) as connection:
            migrations.upgrade(connection)
            name_database(connection, now=self.clock.now())


class _Sync(Sync):
    _client: JoinedScheduler

    def _call(self, name: str, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
        scheduler = self._client
        if not scheduler._is_djangos(options.get("connection")):
            return super()._call(name, args, options)
        if _takes_a_connection(name) and not options.get("wait"):
            return at_once(getattr(scheduler, name)(*args, **options | {"connection": _HERE}))
        return scheduler.block(getattr(scheduler, name)(*args, **options))


@cache
def _takes_a_connection(name: str) -> bool:
    return "connection" in inspect.signature(getattr(Sync, name)).parameters


async def _on(connection: object, work: Callable[[], T]) -> T:
    return work() if connection is _HERE else await cast("Awaitable[T]", sync_to_async(work)())


def _cannot_wait(what: str) -> WrongConnection:
    return WrongConnection(
        f"{what} cannot work inside an atomic block, which may hold up the run: do it after the commit"
    )
