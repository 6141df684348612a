"""The connections to a SQLite file that `Database.read` and `Database.write` lend, through aiosqlite."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, cast

import aiosqlite

from . import sqlite
from .handles import Handle
from .open_file import OpenFile
from .prepared import Brief
from .sqlite import BEGIN, SLICE, may_wait

_IN_MEMORY = {"Pooled.cursor", "_Cursor.fetchone", "_Cursor.fetchmany", "_Cursor.fetchall", "_Cursor.close"}


class FewTrips(aiosqlite.Connection):
    """Goes to its thread only for what may wait or take long, since a trip costs more than most calls."""

    _at_rest = True
    """False while the thread may still be at a call, such as one whose caller was cancelled."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(partial(sqlite3.connect, *args, **options), iter_chunk_size=64)
        self._thread.daemon = True

    async def _execute(self, fn: Callable[..., Any], *args: Any, **options: Any) -> Any:
        name, pooled = getattr(fn, "__qualname__", ""), cast("Pooled", self._conn)
        if name in _IN_MEMORY:
            return fn(*args)
        if brief := bool(args) and isinstance(args[0], Brief):
            # A caller's loop over thousands of them must not hold up the event loop.
            await asyncio.sleep(0)
        if self._at_rest and (lock := pooled.handle.lock).acquire(blocking=False):
            try:
                if (
                    pooled.has_write_lock
                    if brief
                    else name == "Pooled.rollback" and not pooled.in_transaction
                ):
                    return fn(*args)
            finally:
                lock.release()
        self._at_rest = False
        result = await super()._execute(fn, *args, **options)  # type: ignore[no-untyped-call]
        self._at_rest = True
        return result


class Pooled:
    """What aiosqlite takes for a `sqlite3.Connection`. Between two calls the real one may be closed."""

    isolation_level = None

    def __init__(self, file: OpenFile, *_: object, **__: object) -> None:
        self._functions: list[tuple[Any, Any]] = []
        self.handle = Handle(partial(_connect_with, file, self._functions))
        self._began = False

    @property
    def in_transaction(self) -> bool:
        with self.handle.lock:
            return bool(self.handle.current and self.handle.current.in_transaction)

    @property
    def has_write_lock(self) -> bool:
        return self._began and self.in_transaction

    def begin(self) -> None:
        deadline = time.monotonic() + sqlite.BUSY_TIMEOUT
        while True:
            with self.handle.lock:
                (driver := self.handle.open()).execute(f"PRAGMA busy_timeout = {SLICE * 1000:.0f}")
                try:
                    driver.execute(BEGIN)
                    self._began = True
                    return
                except sqlite3.Error as error:
                    if not may_wait(error, deadline):
                        raise
                finally:
                    driver.execute(f"PRAGMA busy_timeout = {sqlite.BUSY_TIMEOUT * 1000}")
            time.sleep(0.001)

    def create_function(self, *args: Any, **options: Any) -> None:
        with self.handle.lock:
            self._functions.append((args, options))
            if self.handle.current:
                self.handle.current.create_function(*args, **options)

    def cursor(self) -> "_Cursor":
        return _Cursor(self)

    def execute(self, sql: str, parameters: Any = ()) -> "_Cursor":
        return self.cursor().execute(sql, parameters)

    def executemany(self, sql: str, rows: Any) -> "_Cursor":
        return self.cursor().executemany(sql, rows)

    def commit(self) -> None:
        with self.handle.lock:
            self._began = False
            if self.handle.current:
                self.handle.current.commit()

    def rollback(self) -> None:
        with self.handle.lock:
            self._began = False
            if self.handle.current:
                self.handle.current.rollback()

    def close(self) -> None:
        self.handle.close()

    def __getattr__(self, name: str) -> Any:
        with self.handle.lock:
            return getattr(self.handle.open(), name)


class _Cursor:
    """Reads a statement's rows at once, since one that is half read would keep its connection open."""

    description: Any = None
    rowcount, lastrowid, arraysize = -1, None, 1

    def __init__(self, connection: Pooled) -> None:
        self._begin, self.handle = connection.begin, connection.handle
        self._rows: Iterator[Any] = iter(())

    def execute(self, sql: str, parameters: Any = ()) -> "_Cursor":
        if sql == BEGIN:
            self._begin()
            return self
        with self.handle.lock:
            return self._read(self.handle.open().execute(sql, parameters))

    def executemany(self, sql: str, rows: Any) -> "_Cursor":
        with self.handle.lock:
            return self._read(self.handle.open().executemany(sql, rows))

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


def _connect_with(file: OpenFile, functions: list[tuple[Any, Any]]) -> sqlite3.Connection:
    driver = file.connect(sqlite.BUSY_TIMEOUT)
    for args, options in functions:
        driver.create_function(*args, **options)
    return driver
