"""Tells a database that is away from a fault in our code or in a job's."""

import re
import socket
import sqlite3
import ssl
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple

import sqlalchemy as sa

from ..errors import describe_error

UNAVAILABLE = (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error, OSError)
"""What a database that is down, full or locked may raise."""
_DRIVERS = ("sqlalchemy.pool", "sqlalchemy.engine", "sqlalchemy.dialects", "asyncpg", "aiosqlite")
_REFUSALS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CORRUPT", "53100", "58030", "25006")
"""The numbers are PostgreSQL's full disk, I/O error and read-only transaction."""
_PASSING_STATES = ("57P01", "57P02", "57P03", "53300", "08000", "08001", "08003", "08006")
"""PostgreSQL is stopping, starting or full, or the connection broke."""
_PASSING_WORDS = re.compile(
    "refused|time(d )?out|unreachable|no route|reset by peer|closed the connection|conn crashed|starting up|"
    "shutting down|recovery|not (yet )?accepting|too many|slots are reserved|no more connections|"
    "temporary failure|is the server running|cannot connect to server|server login has been failing",
    re.IGNORECASE,
)
"""libpq gives a failure to connect no code, and PgBouncer gives all of them the same."""


def will_pass(error: BaseException) -> bool:
    """Whether the database is away for now. If not, its URL or a setting is wrong, and waiting is no use."""
    if is_locked_out(error):
        return True
    if not is_outage(error):
        return False
    cause = getattr(error, "orig", None) or error
    if isinstance(cause, socket.gaierror):
        return cause.errno == socket.EAI_AGAIN
    if isinstance(cause, FileNotFoundError):
        # A stopped server has removed its socket. Any other file is a certificate.
        return any(frame.f_code.co_name == "create_unix_connection" for frame in _frames(cause))
    if isinstance(cause, OSError):
        # asyncpg raises a bare `ConnectionError` for a server without the TLS that the URL requires.
        return type(cause) is not ConnectionError and not isinstance(cause, ssl.SSLError | PermissionError)
    if (state := getattr(cause, "sqlstate", None)) and state != "08P01":
        return state in _PASSING_STATES
    failing_over = type(cause).__name__ == "TargetServerAttributeNotMatched"
    return failing_over or bool(_PASSING_WORDS.search(str(cause)))


def is_outage(error: BaseException) -> bool:
    """Whether the database is at fault, rather than the statement or the row."""
    if isinstance(error, sa.exc.SQLAlchemyError):
        row_faults = (sa.exc.IntegrityError, sa.exc.DataError, sa.exc.ProgrammingError)
        return isinstance(error, UNAVAILABLE) and not isinstance(error, row_faults)
    # A job's own files and sockets raise the same classes as a driver does, so where it came from tells.
    modules = (frame.f_globals.get("__name__", "") for frame in _frames(error))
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


def _frames(error: BaseException) -> Iterator[FrameType]:
    return (frame for frame, _ in traceback.walk_tb(error.__traceback__))


def is_locked_out(error: BaseException) -> bool:
    return getattr(getattr(error, "orig", None), "sqlite_errorname", None) == "SQLITE_BUSY"
