"""Tells running processes of a commit elsewhere, sooner than their next look would."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ..database import Database
from ..database.prepared import Prepared

SOON = timedelta(seconds=5)
"""Other processes find a later tick in time by themselves."""
SQLITE_POLL = 0.125
LINGER = 3
"""Polls for which SQLite is asked after its log was written, since a commit shows only once it is synced."""
POOLER_POLL = 1.0
RECONNECT = 2.0

_CHANNEL = "scheduler_wake"
_NOTIFY = Prepared(f"NOTIFY {_CHANNEL}")


def notify(connection: sa.Connection) -> None:
    """Heard once the caller's transaction commits. SQLite tells of every commit by itself."""
    if connection.dialect.name == "postgresql":
        _NOTIFY(connection)


async def listen(database: Database, wake: Callable[[], None]) -> None:
    """Runs until it is cancelled, in real time. A lost wake-up costs only the wait for the next look."""
    database.put_first()
    while True:
        with suppress(Exception):
            await (
                _on_sqlite(database, database.file.log, wake)
                if database.file
                else _on_postgres(database, wake)
            )
        await asyncio.sleep(RECONNECT)


async def _on_sqlite(database: Database, log: Path, wake: Callable[[], None]) -> None:
    """Asking SQLite takes a trip to its thread, which would be much of an idle process's CPU."""
    seen, written, quiet = None, None, 0
    while True:
        with suppress(OSError):
            quiet = quiet + 1 if written == (written := log.stat().st_mtime_ns) else 0
        if quiet < LINGER and seen != (seen := await database.data_version()):
            wake()
        await asyncio.sleep(SQLITE_POLL)


async def _on_postgres(database: Database, wake: Callable[[], None]) -> None:
    while database.behind_pooler:
        # A pooler may lend the server that listens to someone else.
        await asyncio.sleep(POOLER_POLL)
        wake()
    async with database.read() as connection:
        driver: Any = (await connection.get_raw_connection()).driver_connection
        try:
            await (_with_asyncpg if connection.dialect.driver == "asyncpg" else _with_psycopg)(driver, wake)
        finally:
            await connection.invalidate()


async def _with_asyncpg(driver: Any, wake: Callable[[], None]) -> None:
    lost = asyncio.Event()
    try:
        driver.add_termination_listener(lambda _: lost.set())
        await driver.add_listener(_CHANNEL, lambda *_: wake())
        wake()
        await lost.wait()
    finally:
        driver.terminate()


async def _with_psycopg(driver: Any, wake: Callable[[], None]) -> None:
    await driver.execute(f"LISTEN {_CHANNEL}")
    await driver.commit()
    wake()
    async for _ in driver.notifies():
        wake()
