"""The verdict, and the scheduler's own problems."""

import sys

import pytest

from scheduler import Problem
from tests.support.ledger import HOURLY, MINUTELY, YEARLY, Probe, at, events, problems


async def verdict(scheduler):
    health = await scheduler.health()
    return health.status, health.heartbeat_age


async def test_a_running_scheduler_is_ok_and_beats_every_five_minutes(start, make_scheduler, clock):
    scheduler = await start(Probe(cron=HOURLY))
    await clock.advance_to(at("01:00"))
    assert await verdict(scheduler) == ("ok", 180)
    assert len(await scheduler.history("heartbeat", status="succeeded")) == 12
    assert await make_scheduler().health() == await scheduler.health()


async def test_without_a_heartbeat_the_age_counts_from_the_databases_creation(make_scheduler, clock):
    assert await verdict(make_scheduler()) == ("ok", 0)
    await clock.advance(minutes=15)
    assert await verdict(make_scheduler()) == ("ok", 900)
    await clock.advance(1)
    assert await verdict(make_scheduler()) == ("down", 901)


@pytest.mark.stages("sqlite", "postgres")
async def test_a_first_server_has_fifteen_minutes_however_old_the_database(make_scheduler, start, clock):
    await make_scheduler().migrate()
    await clock.advance(hours=1)
    scheduler = await start()
    assert await verdict(scheduler) == ("ok", 0)
    await scheduler.pause("heartbeat")
    await clock.advance(901)
    await scheduler.stop()
    assert await verdict(await start()) == ("down", 901)


@pytest.mark.stages("sqlite", "postgres")
async def test_silence_is_down_and_a_restart_ends_it_at_once(start, clock):
    scheduler = await start()
    await clock.advance(120)
    await scheduler.stop()
    await clock.advance(901)
    assert await verdict(scheduler) == ("down", 901)
    assert (await problems(scheduler))["heartbeat"].critical
    assert await verdict(await start()) == ("ok", 0)


async def test_a_heartbeat_in_the_future_is_down_until_the_clock_has_caught_up(start, clock):
    scheduler = await start()
    await clock.advance(120)
    clock.step(hours=-1)
    assert await verdict(scheduler) == ("down", -3600)
    await clock.advance(hours=1)
    assert await verdict(scheduler) == ("ok", 0)


@pytest.mark.stages("sqlite", "postgres")
async def test_a_failure_stands_for_every_process_until_a_run_succeeds(start, make_scheduler, clock):
    await start(tidy := Probe(cron="*/5 * * * *", takes=10, raises=ValueError("no luck")))
    observer = make_scheduler(tidy)
    await clock.advance_to(at("00:10"))
    tidy.raises = None
    health = await observer.health()
    (problem,) = health.problems
    assert (health.status, problem.key, problem.critical) == ("degraded", "job-failed:tidy", False)
    assert "ValueError: no luck" in problem.summary
    assert problem.advice
    await clock.advance(10)
    assert (await observer.health()).status == "ok"


@pytest.mark.stages("sqlite", "postgres")
async def test_a_stored_schedules_failure_is_a_problem_only_if_its_job_is_critical(start, clock):
    jobs = [Probe(name, None, raises=ValueError(), critical=name == "vital") for name in ("vital", "report")]
    scheduler = await start(*jobs)
    for name in ("vital", "report"):
        await scheduler.put_schedule(f"{name}-1", job=name, cron=MINUTELY)
    await clock.advance(60)
    assert [(key, each.critical) for key, each in (await problems(scheduler)).items()] == [
        ("job-failed:vital", True)
    ]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_job_is_overdue_by_its_own_schedule(start, make_scheduler, clock):
    jobs = Probe(cron=HOURLY), Probe("rare", YEARLY)
    await (await start(*jobs)).stop()
    await start()
    await clock.advance_to(at("01:01"))
    assert await problems(make_scheduler(*jobs)) == {}
    await clock.advance_to(at("01:10"))
    assert list(await problems(make_scheduler(*jobs))) == ["job-overdue:tidy"]


async def test_a_declared_job_paused_for_over_an_hour_is_a_problem(start, clock):
    scheduler = await start(Probe(cron=HOURLY), Probe("report", None))
    await scheduler.put_schedule("r", job="report", cron=HOURLY, paused=True)
    await scheduler.pause("tidy")
    await clock.advance(hours=1)
    await scheduler.pause("tidy")
    assert await problems(scheduler) == {}
    await clock.advance(1)
    assert list(await problems(scheduler)) == ["job-paused:tidy"]
    await scheduler.resume("tidy")
    assert await problems(scheduler) == {}


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(("takes", "found"), [(3600, ["pool-stalled"]), (600, [])])
async def test_a_pool_that_starts_nothing_is_a_problem_and_a_long_queue_is_not(start, clock, takes, found):
    scheduler = await start(Probe("report", None, takes=takes, timeout=None), concurrency=1)
    for key in "abcdef":
        await scheduler.put_schedule(key, job="report", cron="1 0 * * *")
    await clock.advance_to(at("00:16"))
    assert await problems(scheduler) == {}
    await clock.advance_to(at("00:35"))
    assert list(await problems(scheduler)) == found


@pytest.mark.stages("sqlite", "postgres")
async def test_stored_schedules_of_a_job_that_nobody_has_are_a_problem(make_scheduler, start, clock):
    await make_scheduler(Probe("report", None)).put_schedule("r", job="report", cron=MINUTELY)
    scheduler = await start()
    await clock.advance(minutes=17)
    assert "report" in (await problems(scheduler))["schedules-overdue"].summary
    await scheduler.delete_schedule("r")
    assert await problems(scheduler) == {}


async def test_the_hosts_checks_are_asked_each_time_and_critical_problems_come_first(make_scheduler, clock):
    async def disk(now):
        return [
            Problem("disk", f"Filling up at {now:%H:%M}.", "Clear it."),
            Problem("fire", "Hot.", "Run.", True),
        ]

    scheduler = make_scheduler(checks=[disk])
    await scheduler.health()
    await clock.advance(60)
    health = await scheduler.health()
    assert health.status == "degraded"
    assert [problem.summary for problem in health.problems] == ["Hot.", "Filling up at 00:01."]


@pytest.mark.parametrize("fault", [lambda: 1 / 0, sys.exit, lambda: None, lambda: ["text"]])
async def test_a_check_that_fails_is_a_problem_and_hides_no_other(make_scheduler, fault):
    async def broken(now):
        return fault()

    async def disk(now):
        return [Problem("disk", "Full.", "Clear it.")]

    assert set(await problems(make_scheduler(checks=[broken, disk]))) == {"check-failed:broken", "disk"}


async def test_a_problem_is_logged_once_when_it_appears_and_once_when_it_ends(start, clock, scheduler_log):
    await start(tidy := Probe(raises=ValueError()))
    for minute in range(10):
        tidy.raises = ValueError(minute) if minute < 3 else None
        await clock.advance(60)
    for event in ("alert.started", "alert.ended"):
        assert [entry["key"] for entry in events(scheduler_log, event)] == ["job-failed:tidy"]
