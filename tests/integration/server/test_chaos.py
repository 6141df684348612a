"""Three replicas and two workers tick 200 schedules a second, and run every other kind, while all breaks."""

import asyncio
import time
from collections import Counter, defaultdict
from datetime import timedelta
from itertools import pairwise

import pytest

from scheduler import Scheduler, job
from tests.support import kinds
from tests.support.server import EVERY_SECOND, Site, eventually

pytestmark = pytest.mark.slow

KEYS = [f"tick-{number}" for number in range(200)]
SECOND = timedelta(seconds=1)
JOBS = """
import asyncio, os, time

from scheduler import job

records = os.open(f"{os.getpid()}.records", os.O_WRONLY | os.O_APPEND | os.O_CREAT)

@job("tick")
async def tick(run):
    def record(what):
        os.write(records, f"{time.monotonic()} {what} {run.schedule} {run.tick.timestamp()}\\n".encode())

    record("start")
    await asyncio.sleep(0.05)
    record("end")
"""


def with_scheduler(url, work):
    async def call():
        async with Scheduler(url, [job("tick")(lambda run: None)], enabled=False) as scheduler:
            return await work(scheduler)

    return asyncio.run(call())


def records(site):
    """(time, what, schedule, tick, pid), in order of time."""
    lines = [
        (line.split(), path.stem) for path in site.folder.glob("*.records") for line in whole_lines(path)
    ]
    return sorted((float(at), what, key, float(tick), int(pid)) for (at, what, key, tick), pid in lines)


def whole_lines(path):
    return path.read_text().split("\n")[:-1]


@pytest.fixture
def site(tmp_path, own_postgres, own_redis):
    site = Site(tmp_path, own_postgres.url(), forks=True)
    site.add_jobs(JOBS + kinds.JOBS)
    site.settings |= {"queue_url": own_redis.url, "lease": 6, "concurrency": 25}
    yield site
    for server in site.servers:
        server.kill()


@pytest.mark.timeout(900)
def test_no_tick_is_doubled_overlapped_or_lost_and_all_resumes(site, own_postgres, own_redis, request):
    async def create(scheduler):
        return {key: await scheduler.put_schedule(key, job="tick", cron=EVERY_SECOND) for key in KEYS}

    async def read_ledger(scheduler):
        return {
            key: (await scheduler.schedule(key), await scheduler.history(schedule=key, limit=9999))
            for key in KEYS
        }

    def all_tick_for(seconds):
        since = time.time() + seconds
        eventually(
            lambda: (
                time.time() > since
                and {key for _, _, key, tick, _ in records(site) if tick > since} == set(KEYS)
            ),
            patience=seconds + 120,
            pause=0.3,
        )

    def kill_a_worker_mid_job():
        def busy():
            lines = whole_lines(site.folder / f"{workers[0].process.pid}.records")
            return lines and " start " in lines[-1]

        eventually(busy)
        workers[0].kill()

    def restart(daemon):
        daemon.stop()
        replicas[0].wait_for("database.unavailable" if daemon is own_postgres else "queue.unavailable")
        daemon.start()

    workers = [site.start("worker") for _ in range(2)]
    replicas = [site.start("serve", "--port", 0) for _ in range(3)]
    for process in (*workers, *replicas):
        process.wait_for("scheduler.started")
    created = with_scheduler(own_postgres.url(), create)

    faults = (kill_a_worker_mid_job, lambda: own_redis.call("FLUSHALL"))
    calm = request.config.getoption("chaos_seconds") / 5
    for fault in (*faults, lambda: restart(own_redis), lambda: restart(own_postgres)):
        all_tick_for(calm)
        fault()
    all_tick_for(calm)
    with_scheduler(own_postgres.url(), lambda scheduler: scheduler.pause("feeder"))
    eventually(lambda: not with_scheduler(own_postgres.url(), kinds.unfinished))
    for process in (*replicas, workers[1]):
        assert process.stop() == 0

    with_scheduler(own_postgres.url(), lambda scheduler: kinds.audit(scheduler, site.folder))
    own = records(site)
    starts = Counter((key, tick) for _, what, key, tick, _ in own if what == "start")
    assert max(starts.values()) == 1
    by_schedule = defaultdict(list)
    for _, what, key, _, pid in own:
        by_schedule[key].append((what, pid))
    for events in by_schedule.values():
        for (earlier, pid), (later, next_pid) in pairwise(events):
            assert earlier != later or (earlier == "start" and pid == workers[0].process.pid != next_pid)

    verdicts = Counter()
    for key, (schedule, ledger) in with_scheduler(own_postgres.url(), read_ledger).items():
        expected = created[key].next_tick
        for run in sorted(ledger, key=lambda run: run.tick):
            assert run.tick == expected
            expected = (run.last_tick or run.tick) + SECOND
            verdicts[run.status] += (expected - run.tick) // SECOND
            if run.status != "interrupted":
                assert ((key, run.tick.timestamp()) in starts) == (run.status == "succeeded")
        assert expected == schedule.next_tick
    # Only the killed worker's runs may end badly, and outages are all that keeps a tick from running.
    assert verdicts.keys() <= {"succeeded", "interrupted", "skipped", "missed", "queued"}
    assert 1 <= verdicts["interrupted"] <= site.settings["concurrency"] * 2
    assert verdicts["queued"] <= len(KEYS)
    assert verdicts["succeeded"] >= 5 * len(KEYS)
    assert 0 <= len(starts) - verdicts["succeeded"] <= verdicts["interrupted"]
