"""Real servers and workers on PostgreSQL and Redis."""

import json
import signal

import pytest

from tests.support.server import EVERY_SECOND, eventually

pytestmark = pytest.mark.stages("postgres")

JOBS = """
import asyncio
from pathlib import Path

from scheduler import job

@job("gated", "0 0 1 1 *")
async def gated(run):
    while not Path("open").exists():
        await asyncio.sleep(0.05)

@job("quick", "0 0 1 1 *")
async def quick(run):
    pass
"""


@pytest.fixture
def site(site, own_redis):
    site.add_jobs(JOBS)
    site.settings |= {"queue_url": own_redis.url, "lease": 4}
    return site


def start_worker(site, **settings):
    worker = site.start("worker", **settings)
    worker.wait_for("worker.ready")
    return worker


def statuses(site, job):
    return [run["status"] for run in site.listing("history", job) if run["attempt"]]


def queue_problems(server):
    return [problem for problem in server.api.get("/health").json()["problems"] if problem["key"] == "queue"]


def test_a_worker_runs_the_jobs_and_the_server_only_those_that_no_worker_knows(site):
    worker = start_worker(site, job_modules=None)
    server = site.serve(cron_heartbeat=EVERY_SECOND, cron_quick=EVERY_SECOND)
    worker.wait_for("run.succeeded", 3, job="heartbeat")
    server.wait_for("run.succeeded", 3, job="quick")
    assert not server.events("run.started", job="heartbeat")
    assert not worker.events("run.started", job="quick")

    assert worker.stop() == 0
    server.wait_for("run.succeeded", job="heartbeat")


def test_a_long_job_keeps_its_lock_and_a_killed_workers_run_is_interrupted(site, own_redis):
    worker = start_worker(site)
    server = site.serve(cron_gated=EVERY_SECOND)
    name = f"run-{worker.wait_for('run.started', job='gated')['run']}"
    server.wait_for("tick.skipped", 7, job="gated")  # over three times the lock's length
    assert own_redis.call("LRANGE", "bull:gated:active", 0, -1) == [name]
    assert own_redis.call("EXISTS", f"bull:gated:{name}:lock")

    worker.kill()
    (site.folder / "open").touch()
    server.wait_for("run.interrupted", job="gated")
    eventually(lambda: own_redis.call("ZSCORE", "bull:gated:failed", name))
    server.wait_for("run.succeeded", job="gated")
    assert statuses(site, "gated").count("interrupted") == 1


def test_with_redis_down_the_api_answers_runs_wait_and_health_says_why(site, own_redis):
    own_redis.stop()
    worker = start_worker(site)
    server = site.serve(cron_quick=EVERY_SECOND)
    user = server.post("users", email="ada@example.com", name="Ada", role="mentor", hourly_rate=0)
    server.post("report-schedules", user_id=user["id"], report="summary", cron="0 6 * * *")
    server.wait_for("tick.skipped", job="quick")
    assert statuses(site, "quick") == ["queued"]
    assert str(own_redis.port) in queue_problems(server)[0]["summary"]
    assert "unreachable" in site.run("sync", code=2).stderr
    assert "FAILED  queue" in site.run("check", code=1).stdout

    own_redis.start()
    worker.wait_for("run.succeeded", 2, job="quick")
    assert queue_problems(server) == []


@pytest.mark.parametrize("outage", [signal.SIGKILL, signal.SIGSTOP], ids=["down", "frozen"])
@pytest.mark.parametrize("verdict", ["succeeded", "interrupted"])
def test_shutdown_waits_as_set_and_ends_with_redis_away(site, own_redis, outage, verdict):
    worker = start_worker(site, shutdown_timeout=30 if verdict == "succeeded" else 1)
    site.serve(cron_gated=EVERY_SECOND)
    worker.wait_for("run.started", job="gated")
    own_redis.process.send_signal(outage)
    worker.process.terminate()
    worker.wait_for("scheduler.stopping")
    if verdict == "succeeded":
        (site.folder / "open").touch()
    assert worker.process.wait(25) == 0, worker.log()
    assert statuses(site, "gated")[-1] == verdict
    assert all(json.loads(line) for line in worker.log().splitlines())


def test_a_process_shares_a_few_connections_among_all_its_queues(site, own_redis):
    server = site.serve(cron_heartbeat="* * * * * *")
    server.let_finish("heartbeat")
    assert 2 <= len(own_redis.call("CLIENT LIST")) - 1 <= 6
