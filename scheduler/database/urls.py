"""Where the database is: a URL as people and providers write it, or the host's engine."""

from __future__ import annotations

import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import sqlalchemy as sa

from ..errors import UnusableDatabase
from .postgres import choose_driver

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncEngine

    Address = str | sa.URL | sa.Engine | AsyncEngine
else:
    Address = Any


_ADVICE = "use sqlite:///path/to/file.db or postgresql://user:password@host/name"
_ADDRESS = {
    "user": "username",
    "password": "password",
    "host": "host",
    "port": "port",
    "dbname": "database",
    "database": "database",
}
_OF_THE_DRIVER = {"context", "prepare_threshold", "cursor_factory", "autocommit"}


def locate(address: Address) -> tuple[sa.URL, dict[str, Any]]:
    """The URL, and what else to connect with. Of an engine only these are taken, and not its connections."""
    engine: Any = getattr(address, "sync_engine", address)
    if not isinstance(engine, sa.Engine):
        return parse_url(engine), {}
    if engine.dialect.name != "postgresql":
        return parse_url(engine.url), {}
    given = _arguments_of(engine)
    if engine.dialect.driver == "asyncpg":
        return engine.url, given
    where = {
        part: given.pop(name)
        for name, part in _ADDRESS.items()
        if name in given and "," not in str(given[name])
    }
    options = {name: str(value) for name, value in given.items() if name not in _OF_THE_DRIVER}
    return parse_url(sa.URL.create("postgresql", **where, query=options)), {}


def parse_url(url: str | sa.URL) -> sa.URL:
    """The async form of a URL. No refusal repeats any of it but the name of an option."""
    try:
        parsed = url if isinstance(url, sa.URL) else sa.make_url(_with_escaped_password(url.strip()))
    except UnusableDatabase:
        raise
    except (sa.exc.ArgumentError, ValueError, AttributeError):
        raise UnusableDatabase(f"the database URL cannot be read: {_ADVICE}") from None
    kind = parsed.drivername.lower().partition("+")[0]
    if kind in ("postgres", "postgresql"):
        return choose_driver(parsed)
    if kind != "sqlite":
        raise UnusableDatabase(f"the database {kind!r} is not supported: {_ADVICE}")
    if not parsed.database or parsed.database == ":memory:":
        raise UnusableDatabase(f"a database in memory would lose ticks at a restart: {_ADVICE}")
    return parsed.set(
        drivername="sqlite+aiosqlite", database=str(Path(parsed.database).expanduser().absolute())
    )


def _with_escaped_password(url: str) -> str:
    """SQLAlchemy ends a password at its first @, and would take the rest of it for the host."""
    scheme, _, rest = url.partition("://")
    if scheme.lower().startswith("sqlite") or rest.count("@") < 2:
        return url
    login, _, place = rest.rpartition("@")
    if "?" in login.partition("@")[2]:
        raise UnusableDatabase(
            "the database URL has several @, and can be read in two ways: write each but the one before "
            "the host as %40"
        )
    user, colon, password = login.partition(":")
    return f"{scheme}://{quote(user, safe='%')}{colon}{quote(password, safe='%')}@{place}"


class _Seen(Exception):
    pass


def _arguments_of(engine: sa.Engine) -> dict[str, Any]:
    """What it would hand its driver, `connect_args` and all. Its URL alone may lack its TLS settings."""
    seen: list[dict[str, Any]] = []
    me = threading.get_ident()

    def look(_: object, __: object, ___: object, arguments: dict[str, Any]) -> None:
        if threading.get_ident() == me:
            seen.append(dict(arguments))
            raise _Seen

    sa.event.listen(engine, "do_connect", look)
    try:
        with suppress(Exception):
            engine.pool.recreate().connect().invalidate()
    finally:
        sa.event.remove(engine, "do_connect", look)
    if not seen:
        raise UnusableDatabase(
            "this engine connects through a function of its own: pass the database's URL instead"
        )
    return seen[0]
