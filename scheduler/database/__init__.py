"""The one database that the scheduler and its host share."""

from __future__ import annotations

import asyncio
import json
import os
import sqlite3
import sys
import threading
import weakref
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.util import greenlet_spawn

from ..errors import UnusableDatabase
from ..hosts.forks import reset_in_children
from ..migrations import is_current, upgrade
from .columns import EPOCH, MICROSECOND, Id, Instant, from_micros, insert, micros
from .faults import UNAVAILABLE, RefusedWrite, is_locked_out, is_outage, refusal_in
from .group_commit import GroupCommit
from .open_file import OpenFile
from .postgres import Postgres
from .sockets import keep_from_children
from .sqlite import Taken, Writer, peek
from .urls import Address, locate, parse_url

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine


__all__ = [
    "EPOCH",
    "MICROSECOND",
    "UNAVAILABLE",
    "Database",
    "Id",
    "Instant",
    "after_commit",
    "from_micros",
    "insert",
    "is_outage",
    "micros",
    "parse_url",
]

T = TypeVar("T")

# The server ends a frozen process's transaction, whose row locks would otherwise hold up the rest.
_NO_LINGERING = "SET LOCAL idle_in_transaction_session_timeout = '60s'"
_ASYNCIO = "sqlalchemy.ext.asyncio"
"""It imports the whole ORM, which a short script on SQLite never needs, so this package imports it late."""


def after_commit(connection: AsyncConnection, callback: Callable[[], object]) -> None:
    """Call back once this `Database.write` transaction has committed. Other transactions never do."""
    connection.info.get("after_commit", {})[callback] = None


@dataclass
class _Local:
    """Connections and locks serve one event loop alone."""

    life: AsyncGenerator[None, None]
    engines: list[AsyncEngine] = field(default_factory=list)
    """Made when first needed. On PostgreSQL a second is for the urgent."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    line: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Taken before `lock` by all but the urgent, who thus wait for one writer at most."""
    writer: asyncio.Task[Any] | None = None
    locked_out: sa.exc.DBAPIError | None = None
    """The error of the last writer that waited in vain for another process."""

    def __post_init__(self) -> None:
        # A database that is dropped is closed by `life`. Its connections must not be collected first.
        weakref.finalize(self, len, self.engines).atexit = False

    def give_up_since(self, known: sa.exc.DBAPIError | None) -> None:
        if (error := self.locked_out) and error is not known:
            raise sa.exc.OperationalError(error.statement, None, error.orig or error)


class Database:
    """Holds the engine and, on SQLite, the first-come write lock. Whoever creates it closes it.

    `synced=False` is for scratch databases only. SQLite then waits for no disk, and so needs no thread for
    a `transact` that finds the write lock free.
    """

    def __init__(self, url: Address, *, synced: bool = True) -> None:
        self.url, self._connect_args = locate(url)
        self.path = Path(str(self.url.database)) if self.url.get_backend_name() == "sqlite" else None
        """The SQLite file, or None on PostgreSQL."""
        if self.path and sqlite3.sqlite_version_info < (3, 35):
            raise UnusableDatabase(
                f"this Python has SQLite {sqlite3.sqlite_version}, and runs are claimed with RETURNING, "
                "which came in 3.35: upgrade SQLite, or use PostgreSQL"
            )
        self.file = OpenFile(self.path, synced=synced) if self.path else None
        self.refusal: RefusedWrite | None = None
        """The latest. Each is a new object."""
        self._postgres = None if self.path else Postgres(self.url, self._connect_args)
        self._engine = self._make_engine() if self._postgres else None
        self._start_afresh()
        reset_in_children(self)

    @property
    def engine(self) -> AsyncEngine:
        """That of the first event loop to use the database. Any other loop gets its own."""
        self._engine = self._engine or self._make_engine()
        return self._engine

    @property
    def address(self) -> str:
        """What another process opens it by. It holds the password."""
        return self.url.render_as_string(hide_password=False)

    def put_first(self) -> None:
        """From now on this task waits behind no crowd, for a connection or for SQLite's write lock."""
        self._urgent.add(asyncio.current_task())

    @property
    def writing(self) -> bool:
        """Whether this task holds SQLite's write lock."""
        local = self._locals.get(asyncio.get_running_loop())
        return local is not None and asyncio.current_task() is local.writer

    @property
    def behind_pooler(self) -> bool:
        """Whether PostgreSQL has been found to be behind a pooler, such as PgBouncer."""
        return bool(self._postgres and self._postgres.behind_pooler)

    async def data_version(self) -> object:
        """Changes when SQLite gets a commit that did not come through `transact`."""
        return await self._in_thread(self._writer.data_version)

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        """A connection for queries. It waits for no writer."""
        async with self._connect() as connection:
            yield connection

    @asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncConnection]:
        """A transaction that commits when the block ends, or rolls back if it raises. Keep it short."""
        callbacks: dict[Callable[[], object], None] = {}
        async with self._turn(), self._connect() as connection:
            connection.info["after_commit"] = callbacks
            await connection.exec_driver_sql("BEGIN IMMEDIATE" if self.path else _NO_LINGERING)
            yield connection
            await _finish(asyncio.ensure_future(connection.commit()))
        for callback in callbacks:
            callback()

    async def transact(self, work: Callable[[sa.Connection], T]) -> T:
        """Run plain SQLAlchemy code as one transaction.

        On SQLite it runs in a thread from BEGIN to COMMIT, so the write lock is never held across the
        event loop's other work, and many statements cost one hand-over instead of several each.
        """
        if not self.file:
            async with self.write() as connection:
                return await connection.run_sync(work)
        async with self._turn():
            if not self.file.synced:
                await asyncio.sleep(0)
                with suppress(Taken):
                    return self._writer.transact(work, patient=False)
            return await self._in_thread(partial(self._writer.transact, work))

    async def transact_shared(self, work: Callable[[sa.Connection], T]) -> T:
        """`transact`, in one commit with those who call this at the same time.

        If one of them raises, each is run again by itself, so the work must change nothing but the database.
        """
        # PostgreSQL groups its commits by itself.
        alone = not self.path or self.writing
        return await (self.transact(work) if alone else self._group_commit.transact(work))

    async def autocommit(self, work: Callable[[sa.Connection], T]) -> T:
        """`transact` for work that is one statement on PostgreSQL, in three round trips fewer."""
        if self.path:
            return await self.transact(work)
        async with self._turn(), self._connect() as connection:
            return await (await connection.execution_options(isolation_level="AUTOCOMMIT")).run_sync(work)

    async def migrate(self, versions: Path, version_table: str) -> None:
        """Apply the Alembic revisions in a folder. Processes that start together take turns."""
        work = partial(upgrade, versions=versions, version_table=version_table)

        def on_sqlite() -> None:
            if not (self._writer.is_in_wal_mode() and self.is_migrated(versions, version_table)):
                self._writer.migrate(work)

        if self.path:
            async with self._turn():
                await self._in_thread(on_sqlite)
            return
        # Code that runs meanwhile may take two tables' locks in the other order, which is a deadlock.
        for tries_left in reversed(range(5)):
            try:
                await self.transact(work)
                break
            except sa.exc.DBAPIError as error:
                if not tries_left or getattr(error.orig, "sqlstate", None) != "40P01":
                    raise

    def is_migrated(self, versions: Path, version_table: str) -> bool:
        """For SQLite. It takes no lock, so the caller may hold one."""
        return self.file is not None and peek(self.file, lambda on: is_current(on, versions, version_table))

    async def close(self) -> None:
        """Close this event loop's connections. Those of another close when it ends."""
        if local := self._locals.get(asyncio.get_running_loop()):
            await local.life.aclose()
        else:
            await self._release(None)
        if self.file:
            self.file.retired = True

    def _start_afresh(self) -> None:
        self._guard = threading.Lock()
        self._locals: dict[asyncio.AbstractEventLoop, _Local] = {}
        self._urgent: weakref.WeakSet[Any] = weakref.WeakSet()
        self._group_commit = GroupCommit(lambda work: self.transact(work))
        self._thread: ThreadPoolExecutor | None = None
        if self.file:
            self._writer = Writer(self.file, **_ENGINE)

    def _after_fork(self) -> object:
        parents = dict(vars(self)), _let_go([self._engine])
        self._start_afresh()
        return parents

    async def _local(self) -> _Local:
        loop = asyncio.get_running_loop()
        if loop not in self._locals:
            with self._guard:
                for ended in [each for each in self._locals if each.is_closed()]:
                    _let_go(self._locals.pop(ended).engines)
                self._locals[loop] = _Local(self._life(loop))
            await anext(self._locals[loop].life)
        return self._locals[loop]

    async def _life(self, loop: asyncio.AbstractEventLoop) -> AsyncGenerator[None, None]:
        """`asyncio.run` closes every generator before it closes its loop, which is the last chance."""
        pid = os.getpid()
        try:
            yield
        finally:
            if pid == os.getpid():
                await self._release(loop)

    async def _release(self, loop: asyncio.AbstractEventLoop | None) -> None:
        with self._guard:
            local = self._locals.pop(loop, None) if loop else None
            pools = _let_go(local.engines if local else () if self._locals else [self._engine])
            closed = None
            if self.file and not self._locals:
                self.file.closed()
                if self._thread:
                    closed = self._thread.submit(self._writer.close)
                else:
                    self._writer.close()
        for pool in pools:
            await greenlet_spawn(pool.dispose)
        if closed:
            await _finish(closed)
            with self._guard:
                if self._thread and not self._locals:
                    self._thread.shutdown(wait=False)
                    self._thread = None

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[AsyncConnection]:
        engines = (await self._local()).engines
        if self.file:
            self.file.must_be_in_place()
        if not engines and _ASYNCIO not in sys.modules:
            await asyncio.to_thread(import_module, _ASYNCIO)
        if not engines:
            with self._guard:
                taken = any(self.engine in each.engines for each in self._locals.values())
                engines.append(self._make_engine() if taken else self.engine)
                engines += [] if self.path else [self._make_engine(pool_size=3, max_overflow=-1)]
        async with engines[-1 if asyncio.current_task() in self._urgent else 0].connect() as connection:
            yield connection

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        if not self.path:
            try:
                yield
            except sa.exc.DBAPIError as error:
                self.refusal = refusal_in(error) or self.refusal
                raise
            return
        task, local = asyncio.current_task(), await self._local()
        if task is local.writer:
            raise RuntimeError("this task is inside Database.write() already: pass on its connection instead")
        known = local.locked_out
        async with nullcontext() if task in self._urgent else local.line:
            local.give_up_since(known)
            async with local.lock:
                local.give_up_since(known)
                local.writer = task
                try:
                    yield
                except sa.exc.DBAPIError as error:
                    self.refusal = refusal_in(error) or self.refusal
                    local.locked_out = error if is_locked_out(error) else local.locked_out
                    raise
                finally:
                    local.writer = None

    async def _in_thread(self, work: Callable[[], T]) -> T:
        await self._local()
        with self._guard:
            self._thread = self._thread or ThreadPoolExecutor(1, "database")
            done = self._thread.submit(work)
        return await _finish(done)

    def _make_engine(self, **pool: int) -> AsyncEngine:
        if self._postgres:
            engine = self._postgres.engine(**_ENGINE, **pool)
            keep_from_children(engine.sync_engine)
            return engine
        from sqlalchemy.ext.asyncio import create_async_engine

        from .pooled import FewTrips, Pooled

        return create_async_engine(
            self.url,
            poolclass=sa.AsyncAdaptedQueuePool,
            pool_size=5,
            max_overflow=25,
            pool_use_lifo=True,
            connect_args={
                "async_creator_fn": FewTrips,
                "factory": partial(Pooled, cast(OpenFile, self.file)),
            },
            **_ENGINE,
        )


# Bound values may be secrets, and errors are logged.
_ENGINE: dict[str, Any] = {"hide_parameters": True, "json_serializer": partial(json.dumps, allow_nan=False)}


def _let_go(engines: Iterable[AsyncEngine | None]) -> list[sa.Pool]:
    """Give each a new pool, and return the old ones as they are."""
    pools = []
    for engine in filter(None, engines):
        pools.append(engine.sync_engine.pool)
        engine.sync_engine.dispose(close=False)
    return pools


async def _finish(future: asyncio.Future[T] | Future[T]) -> T:
    """Await a commit to its end even when cancelled: cut short, it may still land after the lock is gone."""
    # Fewer turns of the event loop than `wrap_future` and `shield` take.
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    future.add_done_callback(lambda _: loop.is_closed() or loop.call_soon_threadsafe(ended.set))
    try:
        await ended.wait()
    except asyncio.CancelledError:
        try:
            await ended.wait()
        finally:
            future.cancel()
        future.exception()
        raise
    return future.result()
