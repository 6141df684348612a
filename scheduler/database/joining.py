"""The host's transaction, whatever kind of connection it is on."""

import re
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import sqlalchemy as sa

from ..errors import WrongConnection

T = TypeVar("T")


class DjangoConnection(Protocol):
    vendor: str


if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncConnection

    HostConnection = AsyncConnection | sa.Connection | DjangoConnection
else:
    HostConnection = Any


class Joined:
    def __init__(self, connection: Any, file: Path | None, mark: str | None = None) -> None:
        """The scheduler's database is `file` on SQLite, and the one with this `mark_of` on PostgreSQL."""
        self.blocking = not hasattr(connection, "sync_connection")
        """It has to be used in the caller's thread, and `run` then never suspends."""
        if (
            self.blocking
            and not isinstance(connection, sa.Connection)
            and not hasattr(connection, "in_atomic_block")
        ):
            raise WrongConnection(
                f"connection is a {type(connection).__name__}: pass a SQLAlchemy connection, such as "
                "session.connection(), or Django's connection",
            )
        self._connection, self._file, self._mark = connection, file, mark

    @property
    def may_hold_sqlites_lock(self) -> bool:
        connection = self._connection if self.blocking else self._connection.sync_connection
        driver = (
            connection.connection.driver_connection
            if isinstance(connection, sa.Connection)
            else connection.connection
        )
        return getattr(driver, "in_transaction", False) is True

    async def run(self, work: Callable[[sa.Connection], T]) -> T:
        connection, work = self._connection, partial(self._on_our_database, work)
        if not self.blocking:
            result: T = await connection.run_sync(work)
            return result
        if isinstance(connection, sa.Connection):
            return work(connection)
        ours = connection.vendor == "postgresql" and connection.get_autocommit()
        atomic = sys.modules["django.db.transaction"].atomic(using=connection.alias)
        with borrow_djangos(connection) as lent, atomic:
            if ours:
                lent.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
            return work(lent)

    def _on_our_database(self, work: Callable[[sa.Connection], T], connection: sa.Connection) -> T:
        """Written to another database, a run would wait there unseen."""
        if connection.dialect.name != ("sqlite" if self._file else "postgresql"):
            raise _elsewhere(f"a {connection.dialect.name} database")
        if self._file and connection.info.get("scheduler_file") != self._file:
            name = connection.exec_driver_sql("PRAGMA database_list").all()[0][2]
            if not (name and self._file.exists() and self._file.samefile(name)):
                raise _elsewhere(name or "a database in memory")
            connection.info["scheduler_file"] = self._file
        try:
            if self._mark and connection.info.get("scheduler_mark") != self._mark:
                # A snapshot that is older than our first start sees the name alone.
                if not self._mark.startswith(seen := mark_of(connection)):
                    raise _elsewhere("the database of another scheduler")
                connection.info["scheduler_mark"] = seen
            return work(connection)
        except sa.exc.ProgrammingError as error:
            if re.search(r'relation "scheduler_\w+" does not exist', str(error.orig)):
                raise _elsewhere("a database or schema without the scheduler's tables") from None
            raise


def mark_of(connection: sa.Connection) -> str:
    """A copy of a PostgreSQL database has the same id, and one on another server may have the same name."""
    query = "SELECT concat(current_database(), '/', (SELECT database_id FROM scheduler_identity))"
    return str(connection.exec_driver_sql(query).scalar())


def require_read_committed(connection: sa.Connection) -> None:
    """For work that locks a row and then reads. From an older snapshot it would miss the latest runs."""
    if connection.dialect.name != "postgresql":
        return
    level = connection.exec_driver_sql("SHOW transaction_isolation").scalar()
    if level in ("repeatable read", "serializable"):
        raise WrongConnection(
            f"connection is in a {level} transaction, which cannot see the latest runs: make this call in a "
            "read committed one, or without connection. Only enqueueing and reading work at every level",
        )


def _elsewhere(place: str) -> WrongConnection:
    return WrongConnection(f"connection is to {place}: pass one to the scheduler's own database")


def borrow_djangos(connection: Any) -> sa.Connection:
    """Only Django can end its transaction or close it."""
    connection.ensure_connection()
    dialect, compiled = _dialect(connection.Database.__name__.partition(".")[0])
    pool = sa.NullPool(partial(_Lent, connection.connection), reset_on_return=None)
    # Not `create_engine`, which would set the connection up in its own way.
    engine = sa.Engine(pool, dialect, sa.URL.create(dialect.name), hide_parameters=True)
    lent = engine.connect().execution_options(compiled_cache=compiled)
    if dialect.server_version_info is None:
        dialect.initialize(lent)
    return lent


class _Lent:
    def __init__(self, driver: Any) -> None:
        self._driver = driver

    def __getattr__(self, name: str) -> Any:
        return (lambda: None) if name in ("commit", "rollback", "close") else getattr(self._driver, name)


@cache
def _dialect(driver: str) -> tuple[sa.Dialect, Any]:
    kind: Any = sa.URL.create("sqlite" if driver == "sqlite3" else f"postgresql+{driver}").get_dialect()
    options = {} if driver == "sqlite3" else {"use_native_hstore": False}
    return kind(dbapi=kind.import_dbapi(), **options), sa.util.LRUCache(500)
