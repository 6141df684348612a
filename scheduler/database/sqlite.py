"""The connection to a SQLite file that runs whole transactions."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Any, TypeVar, cast

import sqlalchemy as sa

from .handles import Handle
from .open_file import OpenFile

T = TypeVar("T")

BUSY_TIMEOUT = 8
"""Seconds that a SQLite writer waits for another process's write. Those in line behind it give up with it."""
SLICE = 0.05
"""Seconds of that wait between chances to fork. The thread that forks may be the one with the write lock."""
BEGIN = "BEGIN IMMEDIATE"


class Taken(Exception):
    """Another thread or process is writing."""


class Writer:
    """Runs whole transactions, in one thread at a time."""

    def __init__(self, file: OpenFile, **options: Any) -> None:
        self._file = file
        # A batch of runs touches more pages than the default 2 MB hold, and a migration more than memory.
        pragmas = "cache_size = -16000", "cache_spill = ON", "temp_store = MEMORY"
        self._handle = Handle(partial(file.connect, SLICE if file.synced else 0, *pragmas))
        self._engine = sa.create_engine(
            "sqlite://", creator=self._handle.open, poolclass=sa.NullPool, **options
        )
        self._connection: sa.Connection | None = None
        self._openings = 0

    def transact(self, work: Callable[[sa.Connection], T], *, patient: bool = True) -> T:
        """Unless `patient`, it raises `Taken` where it would have to wait."""
        return self._when_free(BEGIN, partial(self._commit, work), patient=patient)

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

    def _when_free(self, sql: str, then: Callable[[list[Any]], T], *, patient: bool = True) -> T:
        """No fork comes between the statement and what follows it."""
        self._file.must_be_in_place()
        deadline = time.monotonic() + BUSY_TIMEOUT
        while (lock := self._handle.lock).acquire(blocking=patient):
            try:
                rows = (self._handle.current or self._open()).execute(sql).fetchall()
            except sqlite3.Error as error:
                if not may_wait(error, deadline):
                    self.close()
                    raise sa.exc.DBAPIError.instance(sql, None, error, sqlite3.Error) from error
            else:
                return then(rows)
            finally:
                lock.release()
            if not patient:
                break
            time.sleep(0.001)
        raise Taken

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


def peek(file: OpenFile, question: Callable[[sa.Connection], bool]) -> bool:
    """Waits for no lock, and is False if it would have to."""
    handle = Handle(partial(file.connect, 0))
    engine = sa.create_engine("sqlite://", creator=handle.open, poolclass=sa.NullPool)
    with handle.lock, closing(handle), suppress(sa.exc.OperationalError), engine.connect() as connection:
        return question(connection)
    return False


def may_wait(error: sqlite3.Error, deadline: float) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY") and time.monotonic() < deadline
