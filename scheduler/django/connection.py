"""The scheduler's SQL on Django's own connection, and so inside its transaction."""

import asyncio
import weakref
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from typing import Any, TypeVar

import sqlalchemy as sa
from asgiref.sync import sync_to_async
from django.db import connections, transaction

from ..database.joining import borrow_djangos
from .address import address_of

T = TypeVar("T")


@contextmanager
def borrowed(alias: str) -> Iterator[sa.Connection]:
    """This thread's."""
    theirs = connections[alias]
    # Django looks here at the connection's health, its thread, and whether a test may use it.
    theirs.cursor().close()
    theirs.validate_no_broken_transaction()
    driver, ours = vars(theirs).get("everytick", (None, None))
    if driver is not theirs.connection or ours.invalidated:
        if theirs.vendor not in ("sqlite", "postgresql"):
            address_of(theirs)
        _, ours = theirs.everytick = theirs.connection, borrow_djangos(theirs)
    if not ours.in_transaction():
        ours.begin()
    try:
        yield ours
    except sa.exc.DBAPIError as error:
        theirs.errors_occurred = True
        # A thread that serves no requests would keep a broken connection for good.
        if error.connection_invalidated and not theirs.in_atomic_block:
            theirs.close()
        raise


@contextmanager
def atomic(alias: str, *, savepoint: bool = True) -> Iterator[sa.Connection]:
    theirs = connections[alias]
    with borrowed(alias) as ours:
        outermost = theirs.vendor == "postgresql" and theirs.get_autocommit()
        with transaction.atomic(alias, savepoint):
            if outermost:
                ours.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
            yield ours


class Awaited:
    """Stands in for an `AsyncConnection`. Each call goes to the thread that the async ORM uses."""

    def __init__(self, alias: str) -> None:
        self._alias = alias

    async def run_sync(self, work: Callable[..., T], /, *args: Any, **options: Any) -> T:
        def call() -> T:
            with borrowed(self._alias) as connection:
                return work(connection, *args, **options)

        return await sync_to_async(call)()

    async def execute(self, *args: Any, **options: Any) -> Any:
        return await self.run_sync(lambda on: _fetched(on.execute(*args, **options)))

    async def exec_driver_sql(self, *args: Any, **options: Any) -> Any:
        return await self.run_sync(lambda on: _fetched(on.exec_driver_sql(*args, **options)))

    async def scalar(self, *args: Any, **options: Any) -> Any:
        return (await self.execute(*args, **options)).scalar()

    async def scalars(self, *args: Any, **options: Any) -> Any:
        return (await self.execute(*args, **options)).scalars()


def _fetched(result: sa.CursorResult[Any]) -> sa.Result[Any]:
    return result.freeze()() if result.returns_rows else result


class BorrowedDatabase:
    """Stands in for a `Database`, with no connection of its own."""

    path = file = refusal = None

    def __init__(self, alias: str) -> None:
        self._alias = alias
        self._turns: weakref.WeakKeyDictionary[object, asyncio.Lock] = weakref.WeakKeyDictionary()

    def put_first(self) -> None:
        """There is no pool to wait for."""

    async def close(self) -> None:
        """The connection is Django's to close."""

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Awaited]:
        yield Awaited(self._alias)

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Awaited]:
        async with self._turn():
            block = ExitStack()
            try:
                await sync_to_async(block.enter_context)(atomic(self._alias))
                yield Awaited(self._alias)
            except BaseException as error:
                await sync_to_async(block.__exit__)(type(error), error, error.__traceback__)
                raise
            await sync_to_async(block.close)()

    async def transact(self, work: Callable[[sa.Connection], T]) -> T:
        def call() -> T:
            with atomic(self._alias) as connection:
                return work(connection)

        async with self._turn():
            return await sync_to_async(call)()

    autocommit = transact_shared = transact

    def _turn(self) -> asyncio.Lock:
        """On one connection, a rollback would also undo what others have written meanwhile."""
        return self._turns.setdefault(asyncio.get_running_loop(), asyncio.Lock())
