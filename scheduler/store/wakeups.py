"""Tells running processes of a commit elsewhere, sooner than their next look would."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import sqlalchemy as sa

from scheduler.database import Database
from scheduler.store.prepared import Prepared

SQLITE_POLL = 0.25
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
            await (_on_sqlite if database.path else _on_postgres)(database, wake)
        await asyncio.sleep(RECONNECT)


async def _on_sqlite(database: Database, wake: Callable[[], None]) -> None:
    seen = None
    while True:
        if seen != (seen := await database.data_version()):
            wake()
        await asyncio.sleep(SQLITE_POLL)


async def _on_postgres(database: Database, wake: Callable[[], None]) -> None:
    lost = asyncio.Event()
    async with database.read() as connection:
        driver = (await connection.get_raw_connection()).driver_connection
        assert driver
        try:
            driver.add_termination_listener(lambda _: lost.set())
            await driver.add_listener(_CHANNEL, lambda *_: wake())
            wake()
            await lost.wait()
        finally:
            driver.terminate()
            await connection.invalidate()
