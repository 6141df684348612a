"""The package by itself, in someone else's app, on the real clock."""

import asyncio
import os
import subprocess
import sys
import threading
import time
from datetime import timedelta
from importlib.resources import files
from itertools import pairwise

import psutil
import pytest
from fastapi import FastAPI
from starlette.applications import Starlette

from scheduler import Clock, Scheduler, job
from scheduler.endpoints import health_routes
from tests.support.ledger import Probe, eventually, serving

pytestmark = pytest.mark.empty_database

SECOND = timedelta(seconds=1)

ONE_SERVER = """
import asyncio, sys
from scheduler import Scheduler, endpoints, testing

async def main():
    async with Scheduler(sys.argv[1]) as scheduler:
        await scheduler.run_now("heartbeat", wait=True)
        await scheduler.health()

asyncio.run(main())
print(*{name.partition(".")[0] for name in sys.modules}, file=sys.stderr)
"""


@pytest.mark.parametrize("framework", [Starlette, FastAPI])
async def test_it_ticks_inside_an_app_that_goes_on_answering(framework, database_url, queue_url):
    ticks, twice = [], asyncio.Event()

    @job("tidy", "* * * * * *")
    async def tidy(run):
        ticks.append(run.tick)
        if len(ticks) == 2:
            twice.set()
        sys.exit(1)

    scheduler = Scheduler(database_url, jobs=[tidy], queue_url=queue_url)
    app = framework(lifespan=scheduler.lifespan, routes=health_routes(scheduler, ["secret"]))
    async with serving(app) as client:
        await twice.wait()
        assert (await client.get("/health/live")).status_code == 200
        health = (await client.get("/health", headers={"Authorization": "Bearer secret"})).json()
    assert health["status"] == "degraded"
    assert [problem["key"] for problem in health["problems"]] == ["job-failed:tidy"]
    assert all(later > tick and not later.microsecond for tick, later in pairwise(ticks))


async def test_a_blocked_loop_loses_no_tick_and_causes_no_burst(make_scheduler):
    async def ran_again():
        return tidy.runs[-1].tick > blocked_at + SECOND

    async with make_scheduler(tidy := Probe(cron="* * * * * *"), clock=Clock()) as scheduler:
        await eventually(lambda: scheduler.history("tidy", status="succeeded"))
        blocked_at = scheduler.clock.now()
        time.sleep(2.1)
        await eventually(ran_again)
    rows = sorted(await scheduler.history("tidy"), key=lambda row: row.tick)
    assert all((row.last_tick or row.tick) + SECOND == following.tick for row, following in pairwise(rows))
    assert not [run for run in tidy.runs if blocked_at < run.tick <= blocked_at + SECOND]


async def test_the_real_clock_notices_what_another_process_has_stored(make_scheduler):
    async with make_scheduler(report := Probe("report", None), clock=Clock()) as scheduler:
        await make_scheduler(report, clock=Clock()).put_schedule("r", job="report", cron="* * * * * *")
        await eventually(lambda: scheduler.history("report", status="succeeded"))
    assert all(began >= run.tick for run, began in zip(report.runs, report.started_at, strict=True))


async def test_a_stopped_scheduler_leaves_no_task_thread_file_or_connection(database_url, queue_url):
    def held():
        me = psutil.Process(os.getpid())
        opened = {file.path for file in me.open_files()} | {each.laddr for each in me.net_connections()}
        return {*asyncio.all_tasks(), *threading.enumerate(), *opened}

    async def all_let_go():
        return held() <= before

    before = held()
    scheduler = Scheduler(database_url, [job("tidy")(lambda run: None)], queue_url=queue_url)
    for _ in range(2):
        async with scheduler:
            await scheduler.run_now("tidy", wait=True)
            await scheduler.health()
            assert held() - before
        assert asyncio.all_tasks() <= before
    # The loop's own pool looks up addresses.
    await asyncio.get_running_loop().shutdown_default_executor()
    await eventually(all_let_go)


def test_the_one_server_path_imports_no_extra_and_nothing_of_the_platform(tmp_path):
    command = [sys.executable, "-c", ONE_SERVER, f"sqlite:///{tmp_path}/app.db"]
    imported = set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())
    assert "aiosqlite" in imported
    assert not imported & {"asyncpg", "bullmq", "redis", "sentry_sdk", "mentoring", "jobs"}


def test_it_ships_its_types():
    assert (files("scheduler") / "py.typed").is_file()


DROPPED = """
import gc, sys
from scheduler import Scheduler, job

for _ in range(2):
    scheduler = Scheduler(sys.argv[1], [job("tidy")(lambda: 1)])
    scheduler.sync.enqueue("tidy")
    assert scheduler.sync.run_queued()
    del scheduler
    gc.collect()
"""


@pytest.mark.stages("sqlite", "postgres")
def test_one_that_is_dropped_without_a_stop_closes_its_connections_quietly(database_url):
    command = [sys.executable, "-W", "always::ResourceWarning", "-c", DROPPED, database_url]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=50)
    assert (ended.returncode, ended.stderr) == (0, "")


def test_a_script_on_an_existing_file_loads_only_what_it_needs(tmp_path):
    script = (
        "import sys, scheduler; it = scheduler.Scheduler('sqlite:///app.db'); it.start_in_thread(); "
        "it.sync.stop(); print(*{'alembic', 'filelock', 'msgspec'} & {*sys.modules})"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) for _ in range(2)
    )
    assert "alembic" in first and second.split() == []
