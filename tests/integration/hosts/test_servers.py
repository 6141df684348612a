"""A database that is away or restarts, an import cycle, and servers that we cannot live in."""

import re
import sys
from contextlib import suppress

import httpx
import psutil
import pytest

from scheduler import Scheduler
from scheduler.errors import UnusableDatabase
from tests.support.daemons import free_port
from tests.support.server import LOCAL, eventually

PYTHON = [sys.executable]
APP = """
import os
from scheduler import Scheduler, job

@job("tick", every=1)
def tick(run):
    print("ticked", flush=True)

scheduler = Scheduler(os.environ.get("URL", "sqlite:///app.db"), [tick, job("later")(print)])
"""
WSGI = """
scheduler.start_in_thread()

def application(environ, respond):
    respond("200 OK", [])
    return [" ".join(each.key for each in scheduler.sync.health().problems).encode() or b"well"]
"""
ASGI = """
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

async def health(request):
    return Response(" ".join(each.key for each in (await scheduler.health()).problems) or "well")

application = Starlette(routes=[Route("/", health)], lifespan=scheduler.lifespan)
"""


def get(port):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}", **LOCAL).text


@pytest.fixture
def site(site):
    yield site
    for server in site.servers:
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(server.process.pid).children(recursive=True):
                child.kill()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "app", "options"),
    [
        ("gunicorn -b 127.0.0.1:{}", WSGI, ""),
        ("gunicorn --preload -b 127.0.0.1:{}", WSGI, "?keepalives=1"),
        ("uvicorn --port {}", ASGI, ""),
    ],
    ids=["gunicorn", "preload and psycopg", "lifespan"],
)
def test_an_outage_at_the_start_is_waited_out_and_health_says_so(site, own_postgres, command, app, options):
    (site.folder / "web.py").write_text(APP + app)
    site.inherited["URL"], port = own_postgres.url() + options, free_port()
    own_postgres.stop()
    try:
        server = site.start("-m", *command.format(port).split(), "web:application", program=PYTHON)
        assert eventually(lambda: get(port), explain=server.log) == "database not-started"
    finally:
        own_postgres.start()
    eventually(lambda: "ticked" in server.log() and get(port) == "well", explain=server.log)


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["", "keepalives=1&"], ids=["asyncpg", "psycopg"])
async def test_a_wrong_url_fails_at_once(postgres_server, driver):
    postgres = postgres_server
    for url, said in (
        (f"{postgres.url('misspelt')}?{driver}", "does not exist"),
        (f"{postgres.url()}?{driver}user=nobody", "does not exist"),
        (f"{postgres.url()}?{driver}sslmode=require", "SSL"),
        (f"{postgres.url()}?{driver}sslmode=verify-full&sslrootcert=/missing.pem", "No such file|SSL"),
    ):
        with pytest.raises(Exception, match=said):
            await Scheduler(url).start()


async def test_a_database_that_refuses_this_code_fails_at_once(database):
    await Scheduler(database).migrate()
    await database.transact(
        lambda on: on.exec_driver_sql("UPDATE scheduler_version SET version_num = '9999'").close()
    )
    with pytest.raises(UnusableDatabase):
        await Scheduler(database).start()


DJANGO = """
import os, sys, django, sqlalchemy as sa, psycopg
from django.conf import settings

url = sa.make_url(sys.argv[1])
where = {"NAME": url.database, "USER": url.username, "HOST": url.host, "PORT": url.port}
settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", **where}},
    INSTALLED_APPS=["django.contrib.contenttypes"],
)
django.setup()
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from scheduler import Scheduler, job

async def count(_):
    await ContentType.objects.acount()
    return []

call_command("migrate", verbosity=0)
scheduler = Scheduler("sqlite:///app.db", [job("count")(count)], checks=[count])
scheduler.start_in_thread()
for _ in range(2):
    print(scheduler.sync.run_now("count", wait=True).status, scheduler.sync.health().status)
    with psycopg.connect(sys.argv[1]) as other:
        other.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
"""


@pytest.mark.slow
def test_djangos_async_orm_outlives_its_connection(site, postgres_url):
    assert site.run("-c", DJANGO, postgres_url, program=PYTHON).stdout == "succeeded ok\n" * 2


@pytest.mark.slow
@pytest.mark.parametrize("lazy", [True, False], ids=["lazy-apps", "forking"])
def test_uwsgi_works_with_lazy_apps_and_is_told_so_without(site, lazy):
    (site.folder / "web.py").write_text(APP + WSGI)
    options = f"--master --need-app --die-on-term -p 2 -w web --http-socket 127.0.0.1:{(port := free_port())}"
    server = site.start(
        *options.split(), *["--lazy-apps"] * lazy, program=[*PYTHON, "-c", "import pyuwsgi; pyuwsgi.run()"]
    )
    if lazy:
        eventually(lambda: "ticked" in server.log() and get(port) == "well", explain=server.log)
    else:
        assert server.process.wait(60) and "set lazy-apps" in server.log()


@pytest.mark.slow
@pytest.mark.parametrize("preload", [[], ["--preload"]], ids=["plain", "preload"])
def test_gevent_is_refused_by_name(site, preload):
    (site.folder / "web.py").write_text(APP + WSGI)
    options = f"-m gunicorn -k gevent -b 127.0.0.1:{free_port()} web:application"
    server = site.start(*options.split(), *preload, program=PYTHON)
    assert server.process.wait(60) and "gevent turns threads into greenlets" in server.log()


def test_a_job_that_an_import_cycle_hides_from_discovery_is_refused(site):
    (site.folder / "tasks.py").write_text(
        "from scheduler import job\nimport web\n\n@job('nightly', '@daily')\ndef nightly(run): pass\n"
    )
    (site.folder / "web.py").write_text(
        "from scheduler import discover\nprint([each.name for each in discover('tasks', 'web')])\n"
    )
    assert site.run("-c", "import web", program=PYTHON).stdout == "['nightly']\n"
    said = site.run("-c", "import tasks", program=PYTHON, code=1).stderr
    assert re.search("'nightly' would never run.*'tasks'.*half imported", said)
