"""Redis holds nothing that the database cannot rebuild."""

from dataclasses import astuple

import pytest

from scheduler import Scheduler, SchedulerError, job

pytestmark = pytest.mark.stages("bullmq")

QUEUE = "bull:report~~stored"


@job("report")
async def report(run):
    if run.args.get("fail"):
        raise ValueError("no data")


@pytest.fixture
def scheduler(database, queue_url, clock):
    return Scheduler(database, [report], clock=clock, queue_url=queue_url)


async def queue_runs(scheduler, *keys):
    for key in keys:
        await scheduler.put_schedule(key, job="report", cron="0 6 1 1 *")
    return [f"run-{(await scheduler.run_now(key)).id}" for key in keys]


async def test_sync_adds_updates_and_removes_and_then_has_nothing_to_do(scheduler, redis_server):
    kept, ended, orphan = await queue_runs(scheduler, "kept", "ended", "orphan")
    assert astuple(await scheduler.sync_queue()) == (3, 0, 0, 0)

    await scheduler.delete_schedule("orphan")
    redis_server.call("ZREM", f"{QUEUE}:prioritized", ended)
    redis_server.call("ZADD", f"{QUEUE}:failed", 1, ended)
    (new,) = await queue_runs(scheduler, "new")
    assert astuple(await scheduler.sync_queue()) == (1, 1, 1, 1)
    assert astuple(await scheduler.sync_queue()) == (0, 0, 3, 0)
    assert set(redis_server.call("ZRANGE", f"{QUEUE}:prioritized", 0, -1)) == {kept, ended, new}
    assert not redis_server.call("EXISTS", f"{QUEUE}:{orphan}")


async def test_runs_that_redis_has_lost_are_announced_again_without_a_person(
    database, queue_url, clock, redis_server
):
    @job("report")
    async def slow(run):
        await clock.sleep(60)

    async with Scheduler(database, [slow], clock=clock, queue_url=queue_url, concurrency=1) as scheduler:
        await queue_runs(scheduler, "a", "b", "c")
        await clock.advance(1)
        assert redis_server.call("ZCARD", f"{QUEUE}:prioritized") == 2
        redis_server.call("FLUSHALL")
        await clock.advance(10)
        await clock.advance(minutes=4)
        assert [run.status for run in await scheduler.history("report")] == ["succeeded"] * 3


async def test_redis_keeps_the_last_50_completed_and_25_failed(scheduler, clock, redis_server):
    for number in range(90):
        await scheduler.put_schedule(
            f"{number}", job="report", cron="1 0 * * *", args={"fail": number % 3 == 0}
        )
    async with scheduler:
        await clock.advance(minutes=1)
    assert len(await scheduler.history("report", status="failed")) == 30
    assert len(await scheduler.history("report", limit=200)) == 90
    assert [redis_server.call("ZCARD", f"{QUEUE}:{state}") for state in ("completed", "failed")] == [50, 25]
    (last,) = redis_server.call("ZRANGE", f"{QUEUE}:failed", -1, -1)
    assert redis_server.call("HGET", f"{QUEUE}:{last}", "failedReason") == "ValueError: no data"


async def test_runs_left_in_the_queue_still_run_once_the_queue_is_switched_off(database, queue_url, clock):
    @job("report")
    async def slow(run):
        await clock.sleep(10)

    async with Scheduler(database, [slow], clock=clock, queue_url=queue_url, concurrency=1) as scheduler:
        await queue_runs(scheduler, "a", "b")
        await clock.advance(1)
    assert [run.status for run in await scheduler.history("report")] == ["queued", "succeeded"]
    async with Scheduler(database, [slow], clock=clock) as scheduler:
        await clock.advance(20)
    assert [run.status for run in await scheduler.history("report")] == ["succeeded"] * 2


async def test_the_queues_password_stays_out_of_problems(database, queue_url):
    scheduler = Scheduler(database, queue_url=queue_url.replace("//", "//nobody:hunter2@"))
    (problem,) = (await scheduler.health()).problems
    assert problem.key == "queue" and "hunter2" not in repr(problem)


@pytest.mark.parametrize("options", [{"queue_url": "amqp://host"}, {"worker": True}])
def test_a_missing_or_foreign_queue_url_is_refused(database_url, options):
    with pytest.raises(SchedulerError, match="redis://host:6379"):
        Scheduler(database_url, **options)
