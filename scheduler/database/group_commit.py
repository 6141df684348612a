"""Lets callers that write at the same time share one commit, and so one sync of the disk."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import sqlalchemy as sa

from .faults import is_outage

T = TypeVar("T")
_Write = tuple[Callable[[sa.Connection], Any], "asyncio.Future[Any]"]


class GroupCommit:
    def __init__(self, transact: Callable[[Callable[[sa.Connection], Any]], Awaitable[Any]]) -> None:
        self._transact = transact
        self._pending: dict[asyncio.AbstractEventLoop, list[_Write]] = {}
        self._writers: set[asyncio.Task[None]] = set()

    async def transact(self, work: Callable[[sa.Connection], T]) -> T:
        loop = asyncio.get_running_loop()
        if loop not in self._pending:
            self._pending[loop] = []
            self._writers.add(writer := loop.create_task(self._write(loop)))
            writer.add_done_callback(self._writers.discard)
        answer: asyncio.Future[T] = loop.create_future()
        self._pending[loop].append((work, answer))
        return await answer

    async def _write(self, loop: asyncio.AbstractEventLoop) -> None:
        try:
            while batch := [each for each in self._pending[loop] if not each[1].done()]:
                self._pending[loop] = []
                await self._commit(batch)
        finally:
            del self._pending[loop]

    async def _commit(self, batch: list[_Write]) -> None:
        try:
            results = await self._transact(lambda connection: [work(connection) for work, _ in batch])
        except Exception as error:
            for write in batch:
                if write[1].done():
                    continue
                if batch[1:] and not is_outage(error):
                    await self._commit([write])
                else:
                    write[1].set_exception(error)
        else:
            for (_, answer), result in zip(batch, results, strict=True):
                if not answer.done():
                    answer.set_result(result)
