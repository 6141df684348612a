"""The project as real processes, outside tests."""

import os
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest

from tests.support.daemons import free_port
from tests.support.server import LOCAL, eventually

pytestmark = pytest.mark.slow

SERVERS = {
    "runserver": "manage.py runserver {port}",
    "gunicorn": "-m gunicorn -w 2 --threads 4 -b 127.0.0.1:{port} mysite.wsgi",
    "gunicorn-preload": "-m gunicorn -w 2 --preload -b 127.0.0.1:{port} mysite.wsgi",
    "uvicorn": "-m uvicorn --port {port} mysite.asgi:application",
}
SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
(client := Client()).force_login(User.objects.create_superuser("root"))
print(client.cookies["sessionid"].value)
"""
START = """
import asyncio, os, sys, threading
from contextlib import suppress
from django.db import connection, transaction
from everytick import SchedulerError
from everytick.django import scheduler
from shop import tasks
from shop.models import Note, notes
sync = scheduler.sync
"""


@pytest.fixture
def project(project):
    project.manage("migrate", "--run-syncdb")
    return project


def get(url, **options):
    with suppress(httpx.TransportError):
        return httpx.get(url, timeout=60, **LOCAL, **options)


@pytest.mark.parametrize("name", SERVERS)
def test_requests_queue_runs_and_none_meets_a_lock(project, name):
    serve_orders(project, name)


@pytest.mark.stages("postgres")
def test_nor_on_postgres_after_a_fork(project):
    serve_orders(project, "gunicorn-preload")


def serve_orders(project, name):
    (session,) = project.script(SIGN_IN)
    server = project.start(*SERVERS[name].format(port=(port := free_port())).split())
    url = f"http://127.0.0.1:{port}"
    try:
        eventually(lambda: get(f"{url}/scheduler/health/live"), explain=server.log)
        paths = [f"{url}/{'async-' * (number % 4 == 0)}order/{number}" for number in range(200)]
        with httpx.Client(trust_env=False, timeout=60) as client, ThreadPoolExecutor(8) as pool:
            assert Counter(each.status_code for each in pool.map(client.get, paths)) == {200: 200}
        eventually(lambda: get(f"{url}/notes").text == "200", explain=server.log)
        page = get(f"{url}/scheduler/jobs/write", cookies={"sessionid": session})
        assert page.status_code == 200 and "/scheduler/runs/" in page.text
        assert get(f"{url}/scheduler/health").json()["status"] != "down"
        assert "Traceback" not in server.log()
    finally:
        for child in psutil.Process(server.process.pid).children(recursive=True):
            child.kill()


def test_a_loop_over_rows_can_save_them_while_the_scheduler_writes(project):
    source = """
Note.objects.bulk_create([Note(text="old") for _ in range(3)])
for note in Note.objects.iterator(chunk_size=1):
    (other := threading.Thread(target=sync.pause, args=[f"{'write' if note.id == 1 else 'nightly'}"])).start()
    other.join()
    note.text = "new"
    note.save()
print(*notes())
"""
    assert project.script(START + source) == ["new new new"]


@pytest.mark.stages("sqlite", "postgres")
def test_a_worker_runs_steps_and_transactions_and_drains(project):
    worker = project.start("manage.py", "everytick", "serve")
    source = """
for job in (tasks.onboard, tasks.onboard_async, tasks.onboard_isolated):
    Note.objects.all().delete()
    seen, pid = sync.result(sync.enqueue(job).id, 60)
    sync.wait(sync.history("write")[0].id, 60)
    print(seen, pid == int(sys.argv[1]), *notes())
"""
    said = project.script(START + source, worker.process.pid)
    assert said == [f"2 {here} greeted billed thanked" for here in (True, True, False)]
    assert worker.stop(signal.SIGTERM) == 0, worker.log()


@pytest.mark.stages("sqlite", "postgres")
def test_calls_join_an_atomic_block_from_blocking_and_async_code(project):
    source = """
from asgiref.sync import async_to_sync

async def queue(text):
    await scheduler.enqueue(tasks.write.with_args(text))

scheduler.start_in_thread()
for fate in ("lost", "kept"):
    with suppress(KeyError), transaction.atomic():
        run = sync.enqueue(tasks.write.with_args(fate))
        async_to_sync(queue)(fate)
        for call in (sync.run_queued, lambda: sync.wait(run.id)):
            try:
                call()
            except SchedulerError as error:
                print("inside an atomic block" in str(error))
        if fate == "lost":
            raise KeyError
asyncio.run(queue("alone"))
sync.run_queued()
print(*sorted(notes()))

async def where():
    return threading.current_thread().name
print(async_to_sync(where)() == "scheduler")
"""
    assert project.script(START + source) == [*["True"] * 4, "alone kept kept", "False"]


@pytest.mark.stages("sqlite", "postgres")
def test_a_process_that_runs_nothing_can_read_inside_an_atomic_block(project):
    source = """
with transaction.atomic():
    sync.pause("nightly")
    print(*(each.name for each in sync.declared() if each.paused))
    print("cannot be read" in str(sync.health().problems))
"""
    assert project.script(START + source) == ["nightly", "False"]


def test_commands_that_load_the_app_start_nothing(project):
    with (project.folder / "mysite/urls.py").open("a") as urls:
        urls.write("import mysite.wsgi\nprint('started', scheduler._started)\n")
    for command in (["migrate"], ["check"], ["shell", "-c", "import mysite.urls"], ["everytick", "jobs"]):
        assert "started False" in project.manage(*command).stdout


def test_the_reloaders_watcher_starts_nothing(project):
    (project.folder / "shop/apps.py").write_text(
        "import os\nfrom django.apps import AppConfig\nfrom everytick.django import scheduler\n"
        "class Shop(AppConfig):\n    name = 'shop'\n    def ready(self):\n"
        "        scheduler.start_in_thread()\n        print('started', os.getpid(), scheduler._started)\n"
    )
    (project.folder / "mysite/wsgi.py").write_text(
        "from django.core.handlers.wsgi import WSGIHandler\napplication = WSGIHandler()"
    )
    server = project.start("manage.py", "runserver", free_port())
    eventually(lambda: server.log().count("started ") == 2, explain=server.log)
    (child,) = psutil.Process(server.process.pid).children()
    os.kill(child.pid, signal.SIGKILL)
    assert f"started {server.process.pid} False" in server.log() and f"{child.pid} True" in server.log()
