"""`overlap`, `limit` and `catch_up="all"`, and who gives way after downtime."""

from datetime import timedelta

import pytest

from tests.support.ledger import (
    MONDAY,
    QUIET,
    Probe,
    ledger,
    problems,
    short,
    statuses,
)


@pytest.mark.stages("sqlite", "postgres")
async def test_with_queue_the_latest_tick_waits(start, clock):
    scheduler = await start(tidy := Probe(takes=200, overlap="queue"))
    await clock.advance(250)
    assert await ledger(scheduler) == ["00:01 running", "00:02 skipped", "00:03 skipped", "00:04 queued"]
    await clock.advance(20)
    assert (tidy.ticks, tidy.starts, tidy.most_active) == (["00:01", "00:04"], ["00:01", "00:04:20"], 1)


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_with_replace_a_tick_cancels_the_running_run(start, clock):
    scheduler = await start(tidy := Probe(takes=200, overlap="replace", retries=1))
    await clock.advance(190)
    assert await ledger(scheduler) == ["00:01 cancelled", "00:02 cancelled", "00:03 running"]
    assert (tidy.starts, tidy.most_active) == (tidy.ticks, 1)
    assert await problems(scheduler) == {}


@pytest.mark.stages("sqlite", "postgres")
async def test_a_retry_gives_way_to_the_tick_that_waits(start, clock):
    await start(tidy := Probe(takes=70, overlap="queue", raises=KeyError(), retries=1))
    await clock.advance(135)
    assert [(short(run.tick), run.attempt) for run in tidy.runs] == [("00:01", 1), ("00:02", 1)]


@pytest.mark.stages("sqlite", "postgres")
async def test_with_all_every_tick_runs_in_order_through_downtime_and_retries(start, clock, monkeypatch):
    monkeypatch.setattr("scheduler.store.schedules.dispatch.MOST_LINED_UP", 2)
    tidy = Probe(takes=20, catch_up="all", raises=KeyError(), retries=1, retry_delay=100)
    await (await start(tidy)).stop()
    await clock.advance(minutes=5)
    scheduler = await start(tidy)
    await clock.advance(30)
    tidy.raises = None
    await clock.advance(minutes=7)
    assert tidy.ticks == ["00:01", *(f"00:{minute:02}" for minute in range(1, 13))]
    assert (set(await statuses(scheduler, "tidy")), tidy.most_active) == ({"failed", "succeeded"}, 1)


async def test_a_pause_calls_off_the_ticks_that_wait_in_line(start, clock):
    scheduler = await start(Probe(takes=200, catch_up="all"))
    await clock.advance(190)
    await scheduler.pause("tidy")
    await clock.advance(100)
    assert await ledger(scheduler) == ["00:01 succeeded", "00:02 paused", "00:03 paused", "00:04 paused"]


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_a_limit_counts_every_kind_of_run_and_holds_up_no_other_job(start, clock):
    convert = Probe("convert", "1 0 * * *", takes=100, limit=1)
    scheduler = await start(convert, other := Probe("other", None))
    await scheduler.put_schedule("stored", job="convert", cron="1 0 * * *")
    await scheduler.enqueue_many("convert", [{}] * 4)
    await scheduler.backfill("convert", MONDAY - timedelta(days=2), MONDAY)
    await scheduler.enqueue("other")
    await clock.advance(minutes=20)
    assert (len(convert.finished), convert.most_active, other.starts) == (8, 1, ["00:00"])


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("catch_up", [False, None])
async def test_what_waited_through_downtime_does_not_run_in_place_of_the_latest_tick(start, clock, catch_up):
    report = Probe("report", None, takes=100, catch_up=catch_up)
    scheduler = await start(report, concurrency=1, shutdown_timeout=0, crons=QUIET)
    for key in "abc":
        await scheduler.put_schedule(key, job="report", cron="1 0 * * *")
    await clock.advance(60)
    await scheduler.stop()
    await clock.advance(days=3, hours=1)
    scheduler = await start(report, concurrency=1, crons=QUIET)
    await clock.advance(minutes=10)
    assert report.ticks[1:] == ([] if catch_up is False else ["2026-01-08 00:01"] * 3)
    assert set(await statuses(scheduler, "report")) - {"succeeded"} == {"interrupted", "missed"}


async def test_a_run_gives_way_only_to_a_tick_that_will_run(start, clock):
    tidy = Probe(cron="1 0 * * *", takes=100, catch_up=False, idempotent=True)
    scheduler = await start(tidy, shutdown_timeout=0, crons=QUIET)
    await clock.advance(70)
    await scheduler.stop()
    await clock.advance(hours=29)
    scheduler = await start(tidy, crons=QUIET)
    await clock.advance(200)
    assert await ledger(scheduler) == ["00:01 succeeded", "2026-01-06 00:01 missed"]
