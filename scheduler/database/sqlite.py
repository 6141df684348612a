"""The two kinds of connection to a SQLite file: that of whole transactions, and those of aiosqlite's pool."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from typing import Any, TypeVar, cast

import sqlalchemy as sa

from .handles import Handle
from .open_file import OpenFile

T = TypeVar("T")

BUSY_TIMEOUT = 8
"""Seconds that a SQLite writer waits for another process's write. Those in line behind it give up with it."""
_SLICE = 0.05
"""Seconds of that wait between chances to fork. The thread that forks may be the one with the write lock."""
_BEGIN = "BEGIN IMMEDIATE"


class Writer:
    """Runs whole transactions, in one thread at a time."""

    def __init__(self, file: OpenFile, **options: Any) -> None:
        self._file = file
        # A batch of runs touches more pages than the default 2 MB hold, and a migration more than memory.
        pragmas = "cache_size = -16000", "cache_spill = ON", "temp_store = MEMORY"
        self._handle = Handle(partial(file.connect, _SLICE, *pragmas))
        self._engine = sa.create_engine(
            "sqlite://", creator=self._handle.open, poolclass=sa.NullPool, **options
        )
        self._connection: sa.Connection | None = None
        self._openings = 0

    def transact(self, work: Callable[[sa.Connection], T]) -> T:
        return self._when_free(_BEGIN, partial(self._commit, work))

    def migrate(self, work: Callable[[sa.Connection], None]) -> None:
        from filelock import FileLock

        self._file.path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite's own lock will not do: a switch to WAL does not wait for it, and it times out.
        with FileLock(f"{self._file.path}.migrate.lock"):
            self._when_free("PRAGMA journal_mode = WAL", list)
            self.transact(work)

    def is_in_wal_mode(self) -> bool:
        return bool(self._when_free("PRAGMA journal_mode", list) == [("wal",)])

    def data_version(self) -> object:
        """SQLite counts for each connection by itself, so a new one is a change too."""
        return self._when_free("PRAGMA data_version", lambda rows: (self._openings, rows))

    def close(self) -> None:
        with self._handle.lock:
            connection, self._connection = self._connection, None
            if connection is not None:
                connection.invalidate()
            self._handle.close()

    def _when_free(self, sql: str, then: Callable[[list[Any]], T]) -> T:
        """No fork comes between the statement and what follows it."""
        self._file.must_be_in_place()
        deadline = time.monotonic() + BUSY_TIMEOUT
        while True:
            with self._handle.lock:
                try:
                    rows = (self._handle.current or self._open()).execute(sql).fetchall()
                except sqlite3.Error as error:
                    if not _may_wait(error, deadline):
                        self.close()
                        raise sa.exc.DBAPIError.instance(sql, None, error, sqlite3.Error) from error
                else:
                    return then(rows)
            time.sleep(0.001)

    def _commit(self, work: Callable[[sa.Connection], T], _: object) -> T:
        connection = cast(sa.Connection, self._connection)
        try:
            if not connection.in_transaction():
                connection.begin()
            result = work(connection)
            connection.commit()
        except BaseException:
            # Closing rolls back whatever state a failed COMMIT has left.
            self.close()
            raise
        return result

    def _open(self) -> sqlite3.Connection:
        self.close()
        driver = self._handle.open()
        self._connection = self._engine.connect()
        self._openings += 1
        return driver


class Pooled:
    """What aiosqlite takes for a `sqlite3.Connection`. Between two calls the real one may be closed."""

    isolation_level = None

    def __init__(self, file: OpenFile, *_: object, **__: object) -> None:
        self._functions: list[tuple[Any, Any]] = []
        self._handle = Handle(partial(_connect_with, file, self._functions))

    @property
    def in_transaction(self) -> bool:
        with self._handle.lock:
            return bool(self._handle.current and self._handle.current.in_transaction)

    def create_function(self, *args: Any, **options: Any) -> None:
        with self._handle.lock:
            self._functions.append((args, options))
            if self._handle.current:
                self._handle.current.create_function(*args, **options)

    def cursor(self) -> "_Cursor":
        return _Cursor(self._handle)

    def execute(self, sql: str, parameters: Any = ()) -> "_Cursor":
        return self.cursor().execute(sql, parameters)

    def executemany(self, sql: str, rows: Any) -> "_Cursor":
        return self.cursor().executemany(sql, rows)

    def commit(self) -> None:
        with self._handle.lock:
            if self._handle.current:
                self._handle.current.commit()

    def rollback(self) -> None:
        with self._handle.lock:
            if self._handle.current:
                self._handle.current.rollback()

    def close(self) -> None:
        self._handle.close()

    def __getattr__(self, name: str) -> Any:
        with self._handle.lock:
            return getattr(self._handle.open(), name)


class _Cursor:
    """Reads a statement's rows at once, since one that is half read would keep its connection open."""

    description: Any = None
    rowcount, lastrowid, arraysize = -1, None, 1

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._rows: Iterator[Any] = iter(())

    def execute(self, sql: str, parameters: Any = ()) -> "_Cursor":
        if sql == _BEGIN:
            self._begin()
            return self
        with self._handle.lock:
            return self._read(self._handle.open().execute(sql, parameters))

    def executemany(self, sql: str, rows: Any) -> "_Cursor":
        with self._handle.lock:
            return self._read(self._handle.open().executemany(sql, rows))

    def fetchone(self) -> Any:
        return next(self._rows, None)

    def fetchmany(self, size: int = 1) -> list[Any]:
        return list(islice(self._rows, size))

    def fetchall(self) -> list[Any]:
        return list(self._rows)

    def close(self) -> None:
        self._rows = iter(())

    def _read(self, cursor: Any) -> "_Cursor":
        self._rows = iter(cursor.fetchall())
        self.description, self.rowcount, self.lastrowid = (
            cursor.description,
            cursor.rowcount,
            cursor.lastrowid,
        )
        return self

    def _begin(self) -> None:
        deadline = time.monotonic() + BUSY_TIMEOUT
        while True:
            with self._handle.lock:
                (driver := self._handle.open()).execute(f"PRAGMA busy_timeout = {_SLICE * 1000:.0f}")
                try:
                    driver.execute(_BEGIN)
                    return
                except sqlite3.Error as error:
                    if not _may_wait(error, deadline):
                        raise
                finally:
                    driver.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT * 1000}")
            time.sleep(0.001)


def peek(file: OpenFile, question: Callable[[sa.Connection], bool]) -> bool:
    """Waits for no lock, and is False if it would have to."""
    handle = Handle(partial(file.connect, 0))
    engine = sa.create_engine("sqlite://", creator=handle.open, poolclass=sa.NullPool)
    with handle.lock, closing(handle), suppress(sa.exc.OperationalError), engine.connect() as connection:
        return question(connection)
    return False


def _connect_with(file: OpenFile, functions: list[tuple[Any, Any]]) -> sqlite3.Connection:
    driver = file.connect(BUSY_TIMEOUT)
    for args, options in functions:
        driver.create_function(*args, **options)
    return driver


def _may_wait(error: sqlite3.Error, deadline: float) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY") and time.monotonic() < deadline
