"""Where the database is: a URL as people and providers write it, or the host's engine."""

from __future__ import annotations

import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, unquote

import sqlalchemy as sa

from ..errors import UnusableDatabase
from ..secrecy import keep_secret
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
_HOSTS = re.compile(r"(?i)(postgres[\w+]*://(?:[^@]*@)?)([^/?@]*[,%][^/?@]*)(/[^?@]*)?(?:\?(.*))?")
_HOST = re.compile(r"(?:\[([^]]+)]|([^:]*))(?::(\d*))?")
_OF_SQLITE_URIS = ("uri", "mode", "cache", "vfs", "immutable", "nolock", "psow")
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
        if not isinstance(url, sa.URL):
            url = sa.make_url(_with_hosts_as_options(_with_escaped_password(url.strip())))
    except UnusableDatabase:
        raise
    except (sa.exc.ArgumentError, ValueError, AttributeError):
        raise UnusableDatabase(f"the database URL cannot be read: {_ADVICE}") from None
    kind = url.drivername.lower().partition("+")[0]
    if kind in ("postgres", "postgresql"):
        # A password such as "postgres" is also a word of every other error.
        keep_secret(None if str(url.password).isalpha() else url.password)
        return choose_driver(url)
    if kind != "sqlite":
        raise UnusableDatabase(f"the database {kind!r} is not supported: {_ADVICE}")
    return _sqlite_file(url)


def _sqlite_file(url: sa.URL) -> sa.URL:
    """A name that starts with file: is one of SQLite's URIs, as it is to Django, with or without uri=true."""
    name, options = str(url.database or ""), dict(url.query)
    if name.startswith("file:"):
        name, _, query = re.sub(r"^file:(//(localhost)?(?=/))?", "", name).partition("?")
        name, options = unquote(name), options | dict(parse_qsl(query))
    if name in ("", ":memory:") or options.get("mode") == "memory" or options.get("vfs") == "memdb":
        raise UnusableDatabase(
            f"a database in memory would lose ticks at a restart: {_ADVICE}. With Django, use the app "
            "everytick.django, which follows the test database"
        )
    for option, fine in {
        "mode": ("rw", "rwc"),
        "immutable": ("0", "false"),
        "nolock": ("0", "false"),
    }.items():
        if options.get(option, fine[0]) not in fine:
            raise UnusableDatabase(
                f"the option {option!r} in the database URL cannot be honoured, since the scheduler has to "
                "lock and write the file: remove it"
            )
    file = Path(name).expanduser().absolute()
    url = url.set(drivername="sqlite+aiosqlite", database=str(file), query=options)
    return url.difference_update_query(_OF_SQLITE_URIS)


def _with_hosts_as_options(url: str) -> str:
    """libpq takes several hosts, or a socket's folder with %2F, where SQLAlchemy takes one plain host."""
    if not (found := _HOSTS.fullmatch(url)):
        return url
    login, places, name, query = found.groups("")
    hosts, ports = [], []
    for place in places.split(","):
        if not (parts := _HOST.fullmatch(place)):
            raise ValueError
        hosts.append(quote(unquote(parts[1] or parts[2])))
        ports.append(parts[3] or "")
    where = f"host={','.join(hosts)}"
    if any(ports):
        where += f"&port={','.join(port or '5432' for port in ports)}"
    return f"{login}{name or '/'}?{where}&{query}"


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
