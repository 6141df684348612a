"""Connecting to PostgreSQL with the options that providers put in a URL, directly or through a pooler.

asyncpg is the driver, being the faster. A URL that asks for more of libpq than it honours gets psycopg.
"""

from __future__ import annotations

import time
from functools import cache
from math import inf
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import sqlalchemy as sa

from ..errors import UnusableDatabase, did_you_mean, needs_extra

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncEngine

FRESH = 0.002
"""Seconds after a connection's last use in which a ping would tell no more than that did."""

_IN_DSN = {
    "sslrootcert",
    "sslcert",
    "sslkey",
    "sslcrl",
    "sslpassword",
    "sslnegotiation",
    "ssl_min_protocol_version",
    "ssl_max_protocol_version",
}
_KEYWORDS = {
    "host",
    "port",
    "user",
    "password",
    "passfile",
    "target_session_attrs",
    "krbsrvname",
    "gsslib",
    "service",
}
_ASYNCPG_ONLY = {"ssl", "database", "dsn", "direct_tls", "prepared_statement_cache_size"}
_OF_PROVIDERS = {"pgbouncer", "supa"}
"""The second only tells Supabase which integration made the URL."""
_ASYNCPG = _IN_DSN | _KEYWORDS | _ASYNCPG_ONLY | _OF_PROVIDERS | {"connect_timeout", "application_name"}


def choose_driver(url: sa.URL) -> sa.URL:
    options = {name.strip().lower(): value for name, value in url.query.items()}
    if not str(options.get("connect_timeout", "0")).isdecimal():
        raise UnusableDatabase("connect_timeout in the database URL is no whole number: give seconds")
    for name in ("channel_binding", "gssencmode"):
        if options.get(name) == "disable":
            del options[name]
    if "sslmode" in options:
        options["ssl"] = options.pop("sslmode")
    hosts, port = options.get("host", ""), str(options.get("port", ""))
    if isinstance(hosts, str) and port.isdecimal():
        # For libpq one port serves every host.
        options["port"] = ",".join(port for _ in hosts.split(","))
    # asyncpg has one timeout for all hosts, so a silent first one would keep it from ever trying the next.
    fails_over = (not isinstance(hosts, str) or "," in hosts) and not options.keys() & _ASYNCPG_ONLY - {"ssl"}
    if options.keys() <= _ASYNCPG and options.get("sslrootcert") != "system" and not fails_over:
        return url.set(drivername="postgresql+asyncpg", query=options)

    if "ssl" in options:
        options["sslmode"] = options.pop("ssl")
    with needs_extra("postgres", "This database URL", UnusableDatabase):
        from psycopg import pq
    known = {each.keyword.decode() for each in pq.Conninfo.get_defaults()} | _OF_PROVIDERS
    if unknown := sorted(options.keys() - known):
        advice = did_you_mean(unknown[0], known) or ": remove it"
        raise UnusableDatabase(
            f"the option {unknown[0][:40]!r} in the database URL cannot be honoured{advice}"
        )
    return url.set(drivername="postgresql+psycopg", query=options)


class Postgres:
    def __init__(self, url: sa.URL, connect_args: dict[str, Any]) -> None:
        self._url, self._connect_args = url.difference_update_query(_OF_PROVIDERS), connect_args
        self.behind_pooler: bool | None = True if url.query.get("pgbouncer") in ("true", "1") else None
        """None until the first connection has told."""

    def engine(self, **options: Any) -> AsyncEngine:
        from sqlalchemy.ext.asyncio import create_async_engine

        on_asyncpg = self._url.get_driver_name() == "asyncpg"
        with needs_extra("postgres", "PostgreSQL", UnusableDatabase):
            engine = create_async_engine(
                self._url,
                pool_pre_ping=not on_asyncpg,
                connect_args=self._connect_args,
                # We lock a row and then read, and must see what the lock's last holder wrote. Both drivers
                # say this in each BEGIN, so it holds behind a pooler and changes no session.
                isolation_level="READ COMMITTED",
                **options,
            )
        sa.event.listen(engine.sync_engine, "do_connect", self._connect)
        if on_asyncpg:
            sa.event.listen(engine.sync_engine, "checkout", _ping)
            sa.event.listen(engine.sync_engine, "checkin", _note_its_answer)
        return engine

    def _connect(self, dialect: Any, _: object, args: Any, shared: dict[str, Any]) -> Any:
        given = (
            _for_asyncpg(shared)
            if dialect.driver == "asyncpg"
            else {"connect_timeout": 10, "prepare_threshold": None} | shared
        )
        if self.behind_pooler is None:
            probe = dialect.connect(*args, **given | (_unprepared() if dialect.driver == "asyncpg" else {}))
            try:
                cursor, driver = probe.cursor(), probe.driver_connection
                cursor.execute("SELECT pg_backend_pid()")
                # A pooler makes up the process id that it greets with.
                greeted = driver.get_server_pid() if dialect.driver == "asyncpg" else driver.info.backend_pid
                self.behind_pooler = cursor.fetchone()[0] != greeted
                probe.rollback()
            finally:
                probe.close()
        return dialect.connect(
            *args, **given | (_unprepared() if self.behind_pooler and dialect.driver == "asyncpg" else {})
        )


def _ping(connection: Any, record: Any, _: object) -> None:
    """One round trip, where SQLAlchemy's takes three. A query without arguments is never prepared."""
    try:
        if time.monotonic() > record.info.get("fresh_until", inf) or connection.driver_connection.is_closed():
            connection.run_async(lambda own: own.execute("SELECT"))
    except Exception as error:
        raise sa.exc.InvalidatePoolError(str(error)) from error


def _note_its_answer(_: object, record: Any) -> None:
    record.info["fresh_until"] = time.monotonic() + FRESH


@cache
def _unprepared() -> dict[str, Any]:
    """Behind a pooler the next transaction may get another server, which lacks a named statement."""
    import asyncpg

    class Unnamed(asyncpg.Connection):  # type: ignore[misc]
        async def prepare(self, query: str, **options: Any) -> Any:
            return await super().prepare(query, **options | {"name": ""})

    return {"statement_cache_size": 0, "prepared_statement_cache_size": 0, "connection_class": Unnamed}


def _for_asyncpg(arguments: dict[str, Any]) -> dict[str, Any]:
    given: dict[str, Any] = {"timeout": 10, "command_timeout": 120} | arguments
    if in_dsn := {name: given.pop(name) for name in _IN_DSN & given.keys()}:
        given["dsn"] = f"postgresql://?{urlencode(in_dsn)}"
    if "connect_timeout" in given:
        given["timeout"] = int(given.pop("connect_timeout")) or None
    if "application_name" in given:
        settings = given.get("server_settings", {})
        given["server_settings"] = settings | {"application_name": given.pop("application_name")}
    return given
