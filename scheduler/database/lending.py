"""Lends an async connection to blocking code in another thread, so that the event loop goes on meanwhile."""

import asyncio
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.util import greenlet_spawn

from ..errors import WrongConnection

T = TypeVar("T")

in_transaction_step: ContextVar[bool] = ContextVar("in_transaction_step", default=False)


def refuse_a_second_transaction() -> None:
    """On SQLite it would wait for the first for ever, and elsewhere outlast its rollback."""
    if in_transaction_step.get():
        raise WrongConnection(
            "this call is inside run.transaction: pass it the connection that the function was "
            "handed, or make "
            "it afterwards"
        )


class _Relay:
    """A driver's connection or cursor, whose calls are made on its own event loop."""

    def __init__(self, real: Any, loop: asyncio.AbstractEventLoop) -> None:
        vars(self).update(_real=real, _loop=loop)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._real, name)
        if not callable(found) or name.startswith("fetch"):
            return found

        def call(*args: Any, **options: Any) -> Any:
            made = asyncio.run_coroutine_threadsafe(
                greenlet_spawn(found, *args, **options), self._loop
            ).result()
            return _Relay(made, self._loop) if name == "cursor" else made

        return call

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._real, name, value)


class _Lent(_Relay):
    def commit(self) -> None:
        """Only its owner ends the transaction."""

    rollback = close = commit


def lend(connection: sa.Connection, work: Callable[[sa.Connection], T]) -> Callable[[], T]:
    """Takes an async connection's `sync_connection`, on its loop. Call what it returns in another thread."""
    lent: Any = _Lent(connection.connection.dbapi_connection, asyncio.get_running_loop())
    # Not `create_engine`, which would set the connection up again.
    pool = sa.NullPool(lambda: lent, reset_on_return=None, dialect=connection.dialect)
    engine = sa.Engine(pool, connection.dialect, connection.engine.url, hide_parameters=True)

    def call() -> T:
        with engine.connect().execution_options(compiled_cache=connection.engine._compiled_cache) as own:
            began = own.begin()
            value = work(own)
            must_still_be(own, began)
            return value

    return call


def must_still_be(connection: sa.Connection, transaction: object) -> None:
    if connection.get_transaction() is not transaction:
        raise WrongConnection(
            "the function of run.transaction has committed or rolled back by itself: leave that out, "
            "and raise "
            "to roll back"
        )
