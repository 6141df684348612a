"""Pause and resume."""

import pytest

from tests.support.ledger import HOURLY, MINUTELY, Probe, at, ledger


@pytest.mark.stages("sqlite", "postgres")
async def test_paused_ticks_take_one_row_and_a_resumed_schedule_starts_from_now(start, clock):
    scheduler = await start(tidy := Probe())
    await clock.advance(90)
    paused = await scheduler.pause("tidy")
    assert (paused.paused, paused.next_tick) == (True, None)
    await clock.advance(minutes=10)
    assert (await scheduler.resume("tidy")).next_tick == at("00:12")
    await clock.advance(30)
    assert tidy.starts == ["00:01", "00:12"]
    assert await ledger(scheduler) == ["00:01 succeeded", "00:02..00:11 paused", "00:12 succeeded"]


async def test_a_pause_survives_a_restart_and_a_new_cron(start, clock):
    scheduler = await start(Probe(cron=HOURLY))
    await scheduler.pause("tidy")
    await scheduler.stop()
    await clock.advance_to(at("02:10"))
    scheduler = await start(Probe(cron="30 * * * *"))
    await clock.advance_to(at("03:30"))
    assert await ledger(scheduler) == ["01:00..02:00 paused", "02:30..03:30 paused"]


async def test_pausing_and_resuming_need_no_server(make_scheduler, start, clock):
    command = make_scheduler(tidy := Probe(cron=HOURLY))
    await command.pause("tidy")
    await clock.advance_to(at("03:30"))
    await command.resume("tidy")
    scheduler = await start(tidy)
    await clock.advance_to(at("04:00"))
    assert await ledger(scheduler) == ["01:00..03:00 paused", "04:00 succeeded"]


async def test_pausing_or_resuming_twice_changes_nothing(start, clock):
    await (scheduler := await start(Probe(cron=HOURLY))).stop()
    await clock.advance_to(at("01:30"))
    assert (await scheduler.resume("tidy")).next_tick == at("01:00")
    assert await scheduler.pause("tidy") == await scheduler.pause("tidy")
    assert await ledger(scheduler) == ["01:00 paused"]


async def test_separate_pauses_take_separate_rows(start, clock):
    scheduler = await start(Probe())
    for change in (scheduler.pause, scheduler.resume, scheduler.pause):
        await change("tidy")
        await clock.advance(120)
    assert await ledger(scheduler) == [
        "00:01..00:02 paused",
        "00:03 succeeded",
        "00:04 succeeded",
        "00:05..00:06 paused",
    ]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_pause_lets_the_running_attempt_end_and_calls_off_its_retry(start, clock):
    scheduler = await start(Probe(cron=HOURLY, takes=30, raises=ValueError(), retries=3))
    await clock.advance_to(at("01:00"))
    await scheduler.pause("tidy")
    await clock.advance(minutes=30)
    assert await ledger(scheduler) == ["01:00 failed"]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_pause_calls_off_a_retry_that_waits(start, clock):
    scheduler = await start(Probe(cron=HOURLY, raises=ValueError(), retries=3))
    await clock.advance_to(at("01:00"))
    await scheduler.pause("tidy")
    await scheduler.resume("tidy")
    await clock.advance(minutes=30)
    assert await ledger(scheduler) == ["01:00 failed", "01:00 #2 paused"]


async def test_a_paused_job_can_be_run_by_hand_and_stays_paused(start, clock):
    scheduler = await start(Probe())
    await scheduler.pause("tidy")
    await scheduler.run_now("tidy")
    await clock.advance(120)
    assert await ledger(scheduler) == ["manual succeeded", "00:01..00:02 paused"]


async def test_putting_a_schedule_leaves_its_pause_alone_unless_told(start, clock):
    scheduler = await start(report := Probe("report", None))
    await scheduler.put_schedule("r", job="report", cron=HOURLY, paused=True)
    assert (await scheduler.put_schedule("r", job="report", cron=MINUTELY)).paused
    await clock.advance(120)
    await scheduler.put_schedule("r", job="report", cron=MINUTELY, paused=False)
    await clock.advance(60)
    assert report.ticks == ["00:03"]
