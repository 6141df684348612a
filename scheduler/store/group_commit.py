"""Lets callers that write at the same time share one commit, and so one sync of the disk."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

import sqlalchemy as sa

from scheduler.database import Database

T = TypeVar("T")
_Write = tuple[Callable[[sa.Connection], Any], "asyncio.Future[Any]"]


class GroupCommit:
    """For writes that fail only if the database does. PostgreSQL groups its commits by itself."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._pending: list[_Write] = []
        self._writer: asyncio.Task[None] | None = None

    async def transact(self, work: Callable[[sa.Connection], T]) -> T:
        if not self._database.path or self._database.writing:
            return await self._database.transact(work)
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._pending.append((work, answer))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        return await answer

    async def _write(self) -> None:
        while batch := [each for each in self._pending if not each[1].done()]:
            self._pending = []
            try:
                results = await self._database.transact(
                    lambda connection: [work(connection) for work, _ in batch]
                )
            except Exception as error:
                for _, answer in batch:
                    if not answer.done():
                        answer.set_exception(error)
            else:
                for (_, answer), result in zip(batch, results, strict=True):
                    if not answer.done():
                        answer.set_result(result)
