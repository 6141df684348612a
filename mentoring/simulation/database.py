"""The scratch database as one simulated process sees it: without threads, and with a fuse."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar

import aiosqlite
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from scheduler import Database

T = TypeVar("T")


class Threadless(ThreadPoolExecutor):
    """Threads finish in an order of their own, which no seed could repeat."""

    def submit(self, work: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        done: Future[T] = Future()
        try:
            done.set_result(work(*args, **kwargs))
        except Exception as error:
            done.set_exception(error)
        return done


class _ThreadlessConnection(aiosqlite.Connection):
    """Stands in for the queue to aiosqlite's thread, which is never started."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(partial(sqlite3.connect, *args, **options), iter_chunk_size=64)
        self._tx = self  # type: ignore[assignment]

    def __await__(self) -> Generator[Any, None, aiosqlite.Connection]:
        return self._connect().__await__()

    def put_nowait(self, request: tuple[asyncio.Future[Any], Callable[[], Any]]) -> None:
        answer, work = request
        try:
            answer.set_result(work())
        except Exception as error:
            answer.set_exception(error)


class ScratchDatabase(Database):
    """Calls `step` before and after each commit, and fails whatever it is asked while `is_cut` says so.

    While `is_full` says so, only its writes fail. The process that takes it over sets all three.
    """

    is_cut: Callable[[], bool]
    is_full: Callable[[], bool]
    step: Callable[[str], None]

    def __init__(self, url: str) -> None:
        super().__init__(url, synced=False)
        self._thread = Threadless()
        sa.event.listen(
            self.engine.sync_engine,
            "do_connect",
            lambda _, __, ___, options: options.update(async_creator_fn=_ThreadlessConnection),
        )

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        self._check()
        async with super().read() as connection:
            yield connection

    @asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncConnection]:
        self._check(writing=True)
        async with super().write() as connection:
            yield connection
            self._before_commit("write")
        self.step("write")

    async def transact(self, work: Callable[[sa.Connection], T]) -> T:
        def fused(connection: sa.Connection) -> T:
            result = work(connection)
            self._before_commit("transact")
            return result

        self._check(writing=True)
        result = await super().transact(fused)
        self.step("transact")
        return result

    def _before_commit(self, kind: str) -> None:
        self.step(kind)
        self._check(writing=True)

    def _check(self, *, writing: bool = False) -> None:
        if self.is_cut():
            cause = sqlite3.OperationalError("the simulated database is unreachable")
        elif writing and self.is_full():
            cause = sqlite3.OperationalError("database or disk is full")
            cause.sqlite_errorcode, cause.sqlite_errorname = sqlite3.SQLITE_FULL, "SQLITE_FULL"
        else:
            return
        raise sa.exc.OperationalError(None, None, cause)
