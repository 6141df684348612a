"""The guide's recipes for blocking programs, as real processes."""

import os
import re
import signal
import sys
from collections import Counter
from contextlib import suppress

import httpx
import psutil
import pytest

from scheduler import Scheduler
from tests.support import _forking
from tests.support._forking import Preloaded
from tests.support.daemons import free_port
from tests.support.guide import write_examples
from tests.support.server import LOCAL, eventually

PYTHON, COMMAND = [sys.executable], Preloaded(_forking.LIBRARY)
TICKING = """
import os, time
from pathlib import Path

@job("tick", every=1)
def tick(run):
    print("tick", run.tick.isoformat(), os.getpid(), flush=True)

@job("long")
def long(run):
    print("long began", flush=True)
    while not Path("release").exists():
        time.sleep(0.05)
"""
# For a Django site that makes its own scheduler, without `everytick.django`.
BY_HAND = {
    "mysite/tasks.py": """
from django.conf import settings
from django.db import connection, transaction
from everytick import Scheduler, job


@job("confirm")
def confirm(run):
    print("confirming order", run.args["order"], flush=True)


scheduler = Scheduler(f"sqlite:///{settings.DATABASES['default']['NAME']}", [confirm])


@transaction.atomic
def place(order):
    # Your own writes go here. The run is queued only if they commit.
    scheduler.sync.enqueue(confirm, {"order": order}, connection=connection)
""",
    "mysite/wsgi.py": """
from everytick.dashboard import Dashboard

from mysite.tasks import scheduler

scheduler.start_in_thread()
application = Dashboard(scheduler, os.environ["DASHBOARD_TOKEN"]).beside(application, "/scheduler")
""",
}


@pytest.fixture
def site(site, everytick):
    """Its apps also have a job that ticks each second, and one that runs until it is released."""
    site.inherited = {"PYTHONPATH": str(everytick), "DASHBOARD_TOKEN": "secret", "PYTHONUNBUFFERED": "1"}
    site.run("-m", "django", "startproject", "mysite", ".", program=Preloaded(_forking.DJANGO))
    write_examples(site.folder)
    for name, source in BY_HAND.items():
        with (site.folder / name).open("a") as file:
            file.write(source)
    for name in ("store.py", "mysite/tasks.py", "script.py"):
        source = (site.folder / name).read_text().replace("\n\n@job(", f"{TICKING}\n@job(", 1)
        (site.folder / name).write_text(re.sub(r"\[(confirm|greet)\]", r"[\1, tick, long]", source))
    return site


def ticks(server):
    return re.findall(r"tick (\S+) (\d+)\n", server.log())


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, **LOCAL).status_code == 200


def drains(site, server, how=signal.SIGTERM):
    eventually(lambda: "long began" in server.log(), explain=server.log)
    server.process.send_signal(how)
    with pytest.raises(psutil.TimeoutExpired):
        psutil.Process(server.process.pid).wait(1.5)
    (site.folder / "release").touch()
    assert server.process.wait(30) == 0, server.log()


@pytest.mark.slow
@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("preload", [[], ["--preload"]], ids=["plain", "preload"])
def test_flask_under_gunicorn_ticks_once_queues_an_order_and_drains(site, database_url, preload):
    site.inherited["DATABASE_URL"] = database_url.replace("postgresql:", "postgresql+psycopg:")
    (site.folder / "data").mkdir()
    url = f"http://127.0.0.1:{(port := free_port())}"
    server = site.start(
        "-m", "gunicorn", "-w", 3, "-b", f"127.0.0.1:{port}", *preload, "store:app", program=PYTHON
    )
    eventually(lambda: answers(f"{url}/scheduler/health"), explain=server.log)
    with httpx.Client(base_url=url, trust_env=False, follow_redirects=True) as client:
        assert client.post("/orders/7").status_code == 201
        eventually(lambda: "confirming order 7" in server.log() and ticks(server)[2:], explain=server.log)
        assert "Healthy" in client.post("/scheduler/sign-in", data={"token": "secret"}).text
        assert 'href="/scheduler/history"' in client.get("/scheduler").text
        bearer = {"Authorization": "Bearer secret"}
        eventually(
            lambda: 'processes{role="server"} 3.0' in client.get("/scheduler/metrics", headers=bearer).text
        )

    site.run("-m", "everytick", "store:scheduler", "enqueue", "long", program=COMMAND)
    drains(site, server)
    assert max(Counter(tick for tick, _ in ticks(server)).values()) == 1
    assert str(server.process.pid) not in {pid for _, pid in ticks(server)}
    assert "succeeded" in site.run("-m", "everytick", "store", "history", "long", program=COMMAND).stdout
    assert "Traceback" not in server.log()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "file", "database"),
    [
        ("-m flask --app store run --debug --port", "store.py", "instance/store.db"),
        ("manage.py runserver", "mysite/tasks.py", "db.sqlite3"),
    ],
    ids=["flask", "django"],
)
def test_under_a_reloader_only_fresh_code_runs(site, command, file, database):
    server = site.start(*command.split(), port := free_port(), program=PYTHON)
    try:
        eventually(
            lambda: answers(f"http://127.0.0.1:{port}/scheduler/health") and ticks(server)[1:],
            explain=server.log,
        )
        edited = site.folder / file
        edited.write_text(edited.read_text().replace('print("tick"', 'print("fresh"'))
        eventually(
            lambda: (
                os.utime(edited)
                if "fresh" not in server.log() and "eload" not in server.log()[-300:]
                else "fresh 2" in server.log()
            ),
            explain=server.log,
        )
        stale = len(ticks(server))
        eventually(lambda: server.log().count("fresh 2") >= 4, explain=server.log)
        assert len(ticks(server)) == stale
        assert Scheduler(f"sqlite:///{site.folder / database}").sync.history("tick", status="succeeded")
    finally:
        for child in psutil.Process(server.process.pid).children(recursive=True):
            child.kill()


@pytest.mark.parametrize("how", [signal.SIGTERM, pytest.param(signal.SIGINT, marks=pytest.mark.slow)])
def test_a_script_runs_until_a_signal_and_drains(site, how):
    script = site.folder / "script.py"
    script.write_text(
        script.read_text()
        .replace('Scheduler("', '(scheduler := Scheduler("')
        .replace(").run_forever", ")).run_forever")
    )
    site.run("-m", "everytick", "script:scheduler", "enqueue", "long", program=COMMAND)
    drains(site, site.start("script.py", program=PYTHON), how)
    assert "succeeded" in site.run("-m", "everytick", "script.py", "history", "long", program=COMMAND).stdout


def test_the_first_script_says_that_it_has_started_and_greets(site):
    script = site.start("script.py", program=PYTHON)
    eventually(lambda: "Hello for 2" in script.log(), explain=script.log)
    assert "everytick has started with 3 jobs. The next tick is" in script.log()
    assert script.stop() == 0


def test_the_second_script_prints_its_sum(site):
    assert site.run("adding.py", program=PYTHON).stdout == "5\n"


def test_the_primes_are_counted_in_another_process(site):
    said = site.run("primes.py", program=PYTHON).stdout
    child, parent = re.fullmatch(r"counting in process (\d+)\nprocess (\d+) got 1229\n", said).groups()
    assert child != parent


@pytest.mark.slow
@pytest.mark.stages("postgres")
def test_a_server_hands_a_run_to_its_worker_through_bullmq(site, database_url, redis_url):
    site.inherited |= {"DATABASE_URL": database_url, "REDIS_URL": redis_url}
    serve = ("-m", "everytick", "fleet:scheduler", "serve")
    server, worker = (site.start(*serve, program=PYTHON, env=env) for env in ({}, {"WORKER": "1"}))
    eventually(lambda: all("has started" in each.log() for each in (server, worker)), explain=worker.log)
    code = "from fleet import *; print(scheduler.sync.result(scheduler.sync.enqueue(where).id, 30))"
    assert int(site.run("-c", code, program=PYTHON).stdout) == worker.process.pid


@pytest.mark.slow
def test_serve_gives_a_program_without_a_web_server_a_dashboard(site):
    site.run("-m", "everytick", "store:scheduler", "enqueue", "long", program=COMMAND)
    server = site.start("-m", "everytick", "store:scheduler", "serve", "--port", 0, program=PYTHON)
    url, token = eventually(
        lambda: re.search(r"Dashboard: (\S+)sign-in#token=(\S+)", server.log()), explain=server.log
    ).groups()
    with httpx.Client(trust_env=False, follow_redirects=True) as client:
        assert "Healthy" in client.post(f"{url}sign-in", data={"token": token}).text
    drains(site, server)
    assert "INFO scheduler.stopped" in server.log()
    for place, advice in (
        ("stroe:scheduler", "no module 'stroe'"),
        ("store:app", "did you mean store:scheduler?"),
    ):
        assert advice in site.run("-m", "everytick", place, "jobs", program=COMMAND, code=2).stderr


DJANGO = """
import contextlib, sys, django, sqlalchemy as sa
from django.conf import settings

url = sa.make_url(sys.argv[1])
if sys.argv[2] == "psycopg2":
    sys.modules["psycopg"] = None
where = {"NAME": url.database, "USER": url.username, "HOST": url.host, "PORT": url.port}
kind = "sqlite3" if url.drivername == "sqlite" else "postgresql"
settings.configure(DATABASES={"default": {"ENGINE": f"django.db.backends.{kind}", **where}})
django.setup()

from django.db import connection, transaction
from everytick import Scheduler, job

scheduler = Scheduler(url, [job("confirm")(lambda run: connection.cursor().execute("SELECT 1") and None)])
for fate in ("rolled back", "committed"):
    with contextlib.suppress(KeyError), transaction.atomic():
        sync, on = scheduler.sync, {"connection": connection}
        sync.enqueue("confirm", {"fate": fate}, key="k", **on)
        sync.enqueue_many("confirm", [{"fate": fate}], **on)
        sync.put_schedule(fate, job="confirm", cron="@daily", args={"fate": fate}, **on)
        sync.run_now(fate, **on)
        sync.pause("heartbeat", **on)
        assert sync.cancel(sync.enqueue("confirm", {"fate": fate}, **on).id, **on)
        assert len(sync.history("confirm", **on)) == 4
        if fate == "rolled back":
            raise KeyError
last = scheduler.sync.enqueue("confirm", {"fate": "committed"}, connection=connection)
scheduler.start_in_thread()
print(sorted((run.args["fate"], sync.wait(run.id, 30).status) for run in sync.history("confirm")))
"""


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("driver", ["psycopg", pytest.param("psycopg2", marks=pytest.mark.slow)])
def test_calls_join_djangos_transaction(site, database_url, driver):
    (site.folder / "data").mkdir()
    said = site.run("-c", DJANGO, database_url, driver, program=PYTHON).stdout
    assert said.strip() == str([("committed", "cancelled"), *[("committed", "succeeded")] * 4])


@pytest.mark.slow
def test_a_django_site_with_its_own_scheduler_queues_an_order(site):
    code = (
        "from mysite import tasks, wsgi; tasks.place(7); sync = tasks.scheduler.sync; "
        "sync.wait(sync.history('confirm')[0].id)"
    )
    assert "confirming order 7" in site.run("manage.py", "shell", "-c", code, program=PYTHON).stdout
