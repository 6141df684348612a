"""Addresses in SQLite's and libpq's own spellings."""

import socket
from pathlib import Path
from urllib.parse import quote

import pytest
import sqlalchemy as sa

from scheduler import Database, SchedulerError
from scheduler.database import parse_url

DJANGOS = "file:memorydb_default?mode=memory&cache=shared"


@pytest.mark.parametrize(
    "url",
    [
        "sqlite://",
        "sqlite:///:memory:?cache=shared",
        f"sqlite:///{DJANGOS}",
        sa.URL.create("sqlite", database=DJANGOS),
        "sqlite:///file::memory:?uri=true",
        "sqlite:///file:%3Amemory%3A",
        "sqlite:///file:/name?vfs=memdb&uri=true",
        "sqlite:///file:?uri=true",
    ],
)
def test_a_database_in_memory_is_refused(url):
    with pytest.raises(SchedulerError, match="in memory"):
        parse_url(url)


@pytest.mark.parametrize("option", ["mode=ro", "immutable=1", "nolock=1"])
def test_a_file_that_may_not_be_locked_or_written_is_refused(option):
    with pytest.raises(SchedulerError, match=f"'{option.partition('=')[0]}' in the database URL"):
        parse_url(f"sqlite:///file:app.db?{option}&uri=true")


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("file:app.db?uri=true&mode=rwc&cache=shared", "app.db"),
        ("file:///srv/my%20app.db", "/srv/my app.db"),
        ("file://localhost/srv/app.db?uri=true", "/srv/app.db"),
    ],
)
def test_a_uri_names_the_file_that_sqlite_would_open(name, file):
    url = parse_url(f"sqlite:///{name}")
    assert (url.database, url.query) == (str(Path(file).absolute()), {})


def test_each_of_several_hosts_keeps_its_port():
    url = parse_url("postgres://me:p%2C@ss@one,[::1]:5433/db?target_session_attrs=read-write")
    assert (url.password, url.database) == ("p,@ss", "db")
    assert url.query == {"host": "one,::1", "port": "5432,5433", "target_session_attrs": "read-write"}


@pytest.mark.parametrize(
    "place",
    [
        "{folder}:{port}/postgres",
        "{folder}/postgres?port={port}&keepalives=1",
        "127.0.0.1:{silent},127.0.0.1:{port}/postgres?connect_timeout=2&target_session_attrs=read-write",
        "{folder}%2Fnone,{folder}/postgres?port={port}",
    ],
)
async def test_libpqs_hosts_reach_the_server(postgres_server, place):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        folder, port = quote(str(postgres_server.folder), safe=""), postgres_server.port
        place = place.format(folder=folder, port=port, silent=silent.getsockname()[1])
        database = Database(f"postgresql://postgres@{place}")
        async with database.read() as connection:
            assert await connection.scalar(sa.text("SHOW port")) == str(port)
        await database.close()
