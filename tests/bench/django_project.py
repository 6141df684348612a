"""The tasks and measurements of `django`, which run under Django 6 with either backend."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.tasks import task

OURS = "everytick.django" in settings.INSTALLED_APPS
THEIR_WORKER = ["db_worker", "--no-startup-delay", "--verbosity", "0"]

if OURS:
    from everytick.django import scheduler
else:
    from django_tasks_db.models import DBTaskResult


@task
def double(number):
    return 2 * number


@task
def stamp(number):
    now = time.time()
    Path("stamp").write_text(repr(now))
    Path("stamp").rename(f"started-{number}")


def enqueue(count):
    began = time.perf_counter()
    for number in range(int(count)):
        double.enqueue(number)
    return time.perf_counter() - began


def work_off(count):
    connection.cursor().execute("ANALYZE")
    began = time.perf_counter()
    if OURS:
        scheduler.start_in_thread()
        scheduler.sync.run_queued()
    else:
        call_command(*THEIR_WORKER, "--batch")
    seconds = time.perf_counter() - began
    done = (
        scheduler.sync.count(double.module_path, status="succeeded")
        if OURS
        else DBTaskResult.objects.successful().count()
    )
    assert done == int(count), done
    return seconds


def wake_ups(count, where):
    """From just before the commit. The gaps are random, so that a poll is met at any point."""

    def lateness(number):
        time.sleep(random.random())
        began = time.time()
        stamp.enqueue(number)
        while not (file := Path(f"started-{number}")).exists():
            assert time.time() < began + 60, "the task has not started"
            time.sleep(0.01)
        return float(file.read_text()) - began

    if where == "here":
        scheduler.start_in_thread()
        return [*map(lateness, range(int(count) + 1))][1:]
    command = [sys.executable, "-m", "django", *(["everytick", "serve"] if OURS else THEIR_WORKER)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as worker:
        try:
            return [*map(lateness, range(int(count) + 1))][1:]
        finally:
            worker.terminate()


def main():
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
