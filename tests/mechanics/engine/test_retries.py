"""Retries."""

import pytest

from scheduler import Unrecoverable
from scheduler.testing import crash
from tests.support.ledger import HOURLY, Probe, at, ledger, problems


async def test_retries_are_off_unless_declared(start, clock):
    scheduler = await start(Probe(cron=HOURLY, raises=ValueError()))
    await clock.advance(hours=2)
    assert await ledger(scheduler) == ["01:00 failed", "02:00 failed"]


@pytest.mark.stages("sqlite", "bullmq")
async def test_retries_keep_their_tick_and_back_off_from_the_end_of_each_attempt(start, clock):
    tidy = Probe(cron=HOURLY, takes=1, raises=ValueError(), retries=3, retry_delay=5, backoff=3)
    scheduler = await start(tidy)
    await clock.advance_to(at("01:59"))
    assert tidy.starts == ["01:00", "01:00:06", "01:00:22", "01:01:08"]
    assert [(run.tick, run.attempt) for run in tidy.runs] == [(at("01:00"), n) for n in (1, 2, 3, 4)]
    assert await ledger(scheduler) == [
        "01:00 failed",
        "01:00 #2 failed",
        "01:00 #3 failed",
        "01:00 #4 failed",
    ]


async def test_a_success_ends_the_retries_and_they_keep_the_arguments(start, clock):
    scheduler = await start(report := Probe("report", None, raises=ValueError(), retries=5))
    await scheduler.put_schedule("r", job="report", cron=HOURLY, args={"user": 7})
    await clock.advance_to(at("01:00"))
    assert await ledger(scheduler, "r") == ["01:00 failed", "01:00 #2 queued"]
    report.raises = None
    await clock.advance_to(at("01:59"))
    assert await ledger(scheduler, "r") == ["01:00 failed", "01:00 #2 succeeded"]
    assert (report.starts[1], report.runs[1].args) == ("01:01", {"user": 7})


async def test_a_retry_without_a_delay_follows_at_once(start, clock):
    await start(tidy := Probe(raises=ValueError(), retries=2, retry_delay=0))
    await clock.advance(60)
    assert tidy.starts == ["00:01"] * 3


async def test_unrecoverable_ends_the_retries_and_not_the_schedule(start, clock):
    scheduler = await start(Probe(cron=HOURLY, raises=Unrecoverable("no such member"), retries=3))
    await clock.advance_to(at("02:30"))
    assert await ledger(scheduler) == ["01:00 failed", "02:00 failed"]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_waiting_retry_gives_way_to_the_next_tick(start, clock):
    scheduler = await start(Probe(raises=ValueError(), retries=1, retry_delay=90))
    await clock.advance(170)
    assert await ledger(scheduler) == ["00:01 failed", "00:01 #2 skipped", "00:02 failed", "00:02 #2 queued"]


async def test_a_running_retry_does_not_give_way(start, clock):
    scheduler = await start(Probe(takes=40, raises=ValueError(), retries=1, retry_delay=1))
    await clock.advance(170)
    assert await ledger(scheduler) == ["00:01 failed", "00:01 #2 failed", "00:02 skipped"]


async def test_a_waiting_retry_gives_way_to_a_manual_run(start, clock):
    scheduler = await start(tidy := Probe(cron=HOURLY, raises=ValueError(), retries=1))
    await clock.advance_to(at("01:00"))
    tidy.raises = None
    await scheduler.run_now("tidy")
    await clock.advance(minutes=5)
    assert await ledger(scheduler) == ["01:00 failed", "01:00 #2 skipped", "manual succeeded"]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_waiting_retry_survives_a_crash(start, clock):
    scheduler = await start(tidy := Probe(cron=HOURLY, raises=ValueError(), retries=1, retry_delay=600))
    await clock.advance_to(at("01:01"))
    await crash(scheduler)
    await start(tidy)
    await clock.advance(minutes=30)
    assert tidy.starts == ["01:00", "01:10"]


async def test_a_waiting_retry_holds_no_slot(start, clock):
    scheduler = await start(report := Probe("report", None, raises=ValueError(), retries=1), concurrency=1)
    for key in "ab":
        await scheduler.put_schedule(key, job="report", cron=HOURLY)
    await clock.advance_to(at("01:30"))
    assert report.starts == ["01:00", "01:00", "01:01", "01:01"]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_schedule_deleted_during_a_run_is_not_retried(start, clock):
    scheduler = await start(Probe("report", None, takes=30, raises=ValueError(), retries=1))
    await scheduler.put_schedule("r", job="report", cron=HOURLY)
    await clock.advance_to(at("01:00"))
    await scheduler.delete_schedule("r")
    await clock.advance(minutes=30)
    assert await ledger(scheduler, "r") == ["01:00 failed"]


@pytest.mark.parametrize(("key", "attempts"), [("deleted", 1), ("paused", 2), ("report", 2)])
async def test_a_manual_run_is_retried_unless_its_schedule_is_deleted(start, clock, key, attempts):
    scheduler = await start(Probe("report", None, takes=30, raises=ValueError(), retries=1))
    for stored in ("deleted", "paused"):
        await scheduler.put_schedule(stored, job="report", cron=HOURLY, paused=True)
    await scheduler.run_now(key)
    await clock.advance(1)
    await scheduler.delete_schedule("deleted")
    await clock.advance(minutes=30)
    assert [run.status for run in await scheduler.history(schedule=key)] == ["failed"] * attempts


async def test_only_the_last_failure_of_a_critical_job_is_critical(start, clock):
    async def criticality():
        return {key: problem.critical for key, problem in (await problems(scheduler)).items()}

    jobs = [
        Probe(name, HOURLY, raises=ValueError(), retries=1, critical=name == "vital")
        for name in ("vital", "tidy")
    ]
    scheduler = await start(*jobs)
    await clock.advance_to(at("01:00"))
    assert await criticality() == {"job-failed:vital": False, "job-failed:tidy": False}
    await clock.advance(60)
    assert await criticality() == {"job-failed:vital": True, "job-failed:tidy": False}


async def test_an_interruption_uses_up_no_retry(start, clock):
    tidy = Probe(cron=HOURLY, takes=30, raises=ValueError(), retries=1, idempotent=True)
    scheduler = await start(tidy, shutdown_timeout=0)
    await clock.advance_to(at("01:00"))
    await scheduler.stop()
    await start(tidy)
    await clock.advance(minutes=30)
    assert await ledger(scheduler) == ["01:00 failed", "01:00 #2 failed"]
    assert len(tidy.runs) == 3


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("when", [10, 40], ids=["running", "retry waits"])
@pytest.mark.parametrize("change", [{"job": "other"}, {"args": {"a": 1}}, "made again"], ids=str)
async def test_a_run_of_a_schedule_that_has_been_replaced_is_not_retried(start, clock, change, when):
    report = Probe("report", None, takes=30, raises=ValueError(), retries=1)
    scheduler = await start(report, Probe("other", None))
    await scheduler.put_schedule("r", job="report", cron="0 1 * * *")
    await clock.advance(3600 + when)
    if change == "made again":
        await scheduler.delete_schedule("r")
        change = {}
    await scheduler.put_schedule("r", **{"job": "report", "cron": "0 1 * * *"} | change)
    await clock.advance(minutes=30)
    assert len(report.runs) == 1


@pytest.mark.stages("postgres")
@pytest.mark.parametrize("edit", ["delete_schedule", "pause"])
async def test_an_edit_in_an_open_transaction_does_not_lose_the_race_with_a_retry(start, clock, edit):
    scheduler = await start(report := Probe("report", None, takes=30, raises=ValueError(), retries=1))
    await scheduler.put_schedule("r", job="report", cron="0 1 * * *")
    await clock.advance(3610)
    async with scheduler.database.write() as connection:
        await getattr(scheduler, edit)("r", connection=connection)
        await clock.advance(30)
    await clock.advance(minutes=30)
    assert len(report.runs) == 1
