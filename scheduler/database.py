"""The one database that the scheduler and its host share."""

import asyncio
import json
import sqlite3
import traceback
import weakref
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from scheduler.errors import UnusableDatabase
from scheduler.migrations import upgrade

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

T = TypeVar("T")

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
BUSY_TIMEOUT = 10
"""Seconds that a SQLite writer waits for another process's write."""

UNAVAILABLE = (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error, OSError)
"""What a database that is down, full or locked may raise."""
_DRIVERS = ("sqlalchemy.pool", "sqlalchemy.engine", "sqlalchemy.dialects", "asyncpg", "aiosqlite")


def micros(instant: datetime) -> int:
    return (instant - EPOCH) // MICROSECOND


@lru_cache(maxsize=256)  # rows that are read together mostly share their instants
def from_micros(value: int) -> datetime:
    return EPOCH + timedelta(0, 0, value)


class Instant(sa.TypeDecorator[datetime]):
    """An aware datetime, stored as microseconds since 1970: it compares alike in every database."""

    impl = sa.BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> int | None:
        return None if value is None else micros(value)

    def process_result_value(self, value: int | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else from_micros(value)


Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
"""A 64-bit key. SQLite numbers rows by itself only when the type is spelled INTEGER."""


def insert(
    connection: sa.Connection | AsyncConnection, table: sa.Table
) -> "sqlite.Insert | postgresql.Insert":
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update` on either database."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql  # slow to import

    return postgresql.insert(table)


def is_outage(error: BaseException) -> bool:
    """Whether the database is at fault, rather than the statement or the row."""
    if isinstance(error, sa.exc.SQLAlchemyError):
        row_faults = (sa.exc.IntegrityError, sa.exc.DataError, sa.exc.ProgrammingError)
        return isinstance(error, UNAVAILABLE) and not isinstance(error, row_faults)
    # A job's own files and sockets raise the same classes as a driver does, so where it came from tells.
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
    # asyncpg's errors on connecting are not wrapped by SQLAlchemy.
    suspect = isinstance(error, UNAVAILABLE) or type(error).__module__.startswith("asyncpg")
    return suspect and any(module.startswith(_DRIVERS) for module in modules)


def after_commit(connection: AsyncConnection, callback: Callable[[], object]) -> None:
    """Call back once this `Database.write` transaction has committed. Other transactions never do."""
    connection.info.get("after_commit", {})[callback] = None


def parse_url(url: str) -> sa.URL:
    """The async form of a URL as people and hosts write it."""
    advice = "use sqlite:///path/to/file.db or postgresql://user:password@host/name"
    try:
        parsed = sa.make_url(url.strip())
    except (sa.exc.ArgumentError, ValueError):
        raise UnusableDatabase(f"the database URL cannot be read: {advice}") from None
    kind = parsed.drivername.lower().partition("+")[0]
    if kind in ("postgres", "postgresql"):
        query = {"ssl" if name == "sslmode" else name: value for name, value in parsed.query.items()}
        return parsed.set(drivername="postgresql+asyncpg", query=query)
    if kind != "sqlite":
        raise UnusableDatabase(f"the database {kind!r} is not supported: {advice}")
    if not parsed.database or parsed.database == ":memory:":
        raise UnusableDatabase(f"a database in memory would lose ticks at a restart: {advice}")
    return parsed.set(
        drivername="sqlite+aiosqlite", database=str(Path(parsed.database).expanduser().absolute())
    )


class Database:
    """Holds the engine and, on SQLite, the first-come write lock. Whoever creates it closes it.

    `synced=False` stops SQLite from waiting for the disk. It is for scratch databases only.
    """

    def __init__(self, url: str, *, synced: bool = True) -> None:
        self.url = parse_url(url)
        self.path = Path(str(self.url.database)) if self.url.get_backend_name() == "sqlite" else None
        """The SQLite file, or None on PostgreSQL."""
        self._synced = synced
        self._lock, self._line = asyncio.Lock(), asyncio.Lock()
        self._urgent: weakref.WeakSet[Any] = weakref.WeakSet()
        self._writer: asyncio.Task[Any] | None = None
        self._thread: ThreadPoolExecutor | None = None
        self._thread_connection: sa.Connection | None = None
        self.engine = self._sqlite_engine() if self.path else self._postgres_engine()
        self._reserved = self.engine if self.path else self._postgres_engine(pool_size=3, max_overflow=-1)

    def put_first(self) -> None:
        """From now on this task waits behind no crowd, for a connection or for SQLite's write lock."""
        self._urgent.add(asyncio.current_task())

    @property
    def writing(self) -> bool:
        """Whether this task holds SQLite's write lock."""
        return asyncio.current_task() is self._writer

    async def data_version(self) -> int:
        """Changes when SQLite gets a commit that did not come through `transact`."""
        return await self._in_thread(lambda: int(self._driver().execute("PRAGMA data_version").fetchone()[0]))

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
            if self.path:
                await connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            await _finish(asyncio.ensure_future(connection.commit()))
        for callback in callbacks:
            callback()

    async def transact(self, work: Callable[[sa.Connection], T]) -> T:
        """Run plain SQLAlchemy code as one transaction.

        On SQLite it runs in a thread from BEGIN to COMMIT, so the write lock is never held across the
        event loop's other work, and many statements cost one hand-over instead of several each.
        """
        if not self.path:
            async with self.write() as connection:
                return await connection.run_sync(work)
        async with self._turn():
            return await self._in_thread(partial(self._transact_sqlite, work))

    async def migrate(self, versions: Path, version_table: str) -> None:
        """Apply the Alembic revisions in a folder. Processes that start together take turns."""
        work = partial(upgrade, versions=versions, version_table=version_table)
        if self.path:
            async with self._turn():
                await self._in_thread(partial(self._migrate_sqlite, self.path, work))
            return
        # Code that runs meanwhile may take two tables' locks in the other order, which is a deadlock.
        for tries_left in reversed(range(5)):
            try:
                await self.transact(work)
                break
            except sa.exc.DBAPIError as error:
                if not tries_left or getattr(error.orig, "sqlstate", None) != "40P01":
                    raise

    async def close(self) -> None:
        for engine in {self.engine, self._reserved}:
            await engine.dispose()
        if thread := self._thread:
            await self._in_thread(self._close_thread_connection)
            self._thread = None
            thread.shutdown(wait=False)

    def _connect(self) -> AsyncConnection:
        return (self._reserved if asyncio.current_task() in self._urgent else self.engine).connect()

    def _driver(self) -> Any:
        return self._sqlite_connection().connection.driver_connection

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        task = asyncio.current_task()
        if task is self._writer:
            raise RuntimeError("this task is inside Database.write() already: pass on its connection instead")
        if not self.path:
            yield
            return
        async with nullcontext() if task in self._urgent else self._line, self._lock:
            self._writer = task
            try:
                yield
            finally:
                self._writer = None

    async def _in_thread(self, work: Callable[[], T]) -> T:
        self._thread = self._thread or ThreadPoolExecutor(1, "database")
        return await _finish(asyncio.get_running_loop().run_in_executor(self._thread, work))

    def _sqlite_connection(self) -> sa.Connection:
        if self._thread_connection is None:
            engine = sa.create_engine(self.url.set(drivername="sqlite"), poolclass=sa.NullPool, **_ENGINE)
            self._configure_sqlite(engine)
            self._thread_connection = engine.connect()
            # A batch of runs touches more pages than the default 2 MB hold, and would spill to a file.
            for pragma in ("cache_size = -16000", "temp_store = MEMORY"):
                self._thread_connection.exec_driver_sql(f"PRAGMA {pragma}").close()
        return self._thread_connection

    def _transact_sqlite(self, work: Callable[[sa.Connection], T]) -> T:
        connection = self._sqlite_connection()
        try:
            self._begin(connection)
            result = work(connection)
            connection.commit()
        except BaseException:
            # Closing rolls back whatever state a failed COMMIT has left.
            self._close_thread_connection()
            raise
        return result

    def _begin(self, connection: sa.Connection) -> None:
        if not connection.in_transaction():
            connection.begin()
        try:
            self._driver().execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            raise sa.exc.DBAPIError.instance("BEGIN IMMEDIATE", None, error, sqlite3.Error) from error

    def _migrate_sqlite(self, path: Path, work: Callable[[sa.Connection], None]) -> None:
        from filelock import FileLock

        # SQLite's own lock will not do: a switch to WAL does not wait for it, and it times out.
        with FileLock(f"{path}.migrate.lock"):
            self._sqlite_connection().exec_driver_sql("PRAGMA journal_mode = WAL").close()
            self._transact_sqlite(work)

    def _close_thread_connection(self) -> None:
        connection, self._thread_connection = self._thread_connection, None
        if connection is not None:
            connection.invalidate()

    def _sqlite_engine(self) -> AsyncEngine:
        engine = create_async_engine(self.url, pool_size=5, max_overflow=25, pool_use_lifo=True, **_ENGINE)
        self._configure_sqlite(engine.sync_engine)
        return engine

    def _configure_sqlite(self, engine: sa.Engine) -> None:
        @sa.event.listens_for(engine, "do_connect")
        def make_folder(*_: object) -> None:
            Path(str(self.url.database)).parent.mkdir(parents=True, exist_ok=True)

        @sa.event.listens_for(engine, "connect")
        def set_pragmas(connection: Any, _: object) -> None:
            connection.isolation_level = None
            cursor = connection.cursor()
            cursor.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT * 1000}")
            cursor.execute(f"PRAGMA synchronous = {'FULL' if self._synced else 'OFF'}")
            cursor.execute("PRAGMA foreign_keys = ON")
            cursor.close()

    def _postgres_engine(self, **pool: int) -> AsyncEngine:
        # The server ends a frozen process's transaction, whose row locks would otherwise hold up the rest.
        settings = {"idle_in_transaction_session_timeout": "60s"}
        try:
            return create_async_engine(
                self.url,
                pool_pre_ping=True,
                **pool,
                connect_args={"timeout": 10, "command_timeout": 120, "server_settings": settings},
                **_ENGINE,
            )
        except ImportError:
            raise UnusableDatabase("PostgreSQL needs its driver: pip install -e '.[postgres]'") from None


# Bound values may be secrets, and errors are logged.
_ENGINE: dict[str, Any] = {"hide_parameters": True, "json_serializer": partial(json.dumps, allow_nan=False)}


async def _finish(future: "asyncio.Future[T]") -> T:
    """Await a commit to its end even when cancelled: cut short, it may still land after the lock is gone."""
    try:
        return await asyncio.shield(future)
    except asyncio.CancelledError:
        await asyncio.gather(future, return_exceptions=True)
        raise
