"""Tells a database that is away from a fault in our code or in a job's."""

import sqlite3
import traceback
from typing import NamedTuple

import sqlalchemy as sa

from ..errors import describe_error

UNAVAILABLE = (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error, OSError)
"""What a database that is down, full or locked may raise."""
_DRIVERS = ("sqlalchemy.pool", "sqlalchemy.engine", "sqlalchemy.dialects", "asyncpg", "aiosqlite")
_REFUSALS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CORRUPT", "53100", "58030", "25006")
"""The numbers are PostgreSQL's full disk, I/O error and read-only transaction."""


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


class RefusedWrite(NamedTuple):
    """A write that the database had no room for, or no leave to make."""

    cause: str


def refusal_in(error: BaseException) -> RefusedWrite | None:
    cause = getattr(error, "orig", None) if isinstance(error, sa.exc.DBAPIError) else None
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None) or ""
    return (
        RefusedWrite(describe_error(cause).splitlines()[0]) if cause and code.startswith(_REFUSALS) else None
    )


def is_locked_out(error: BaseException) -> bool:
    return getattr(getattr(error, "orig", None), "sqlite_errorname", None) == "SQLITE_BUSY"
