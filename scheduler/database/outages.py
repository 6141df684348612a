"""Tells a database that is away from a fault in our code or in a job's."""

import sqlite3
import traceback

import sqlalchemy as sa

UNAVAILABLE = (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error, OSError)
"""What a database that is down, full or locked may raise."""
_DRIVERS = ("sqlalchemy.pool", "sqlalchemy.engine", "sqlalchemy.dialects", "asyncpg", "aiosqlite")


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
