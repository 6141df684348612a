"""Running past ticks on request."""

from datetime import timedelta

import pytest

from scheduler import (
    InvalidArgument,
)
from scheduler.testing import crash
from tests.support.ledger import (
    HOURLY,
    MINUTELY,
    MONDAY,
    QUIET,
    YEARLY,
    Probe,
    at,
    ledger,
    problems,
    short,
    statuses,
)


@pytest.mark.stages("sqlite", "postgres")
async def test_it_runs_what_has_not_succeeded_oldest_first_and_once(start, clock):
    scheduler = await start(tidy := Probe(cron=HOURLY, takes=1))
    await clock.advance_to(at("01:30"))
    tidy.raises = KeyError()
    await clock.advance_to(at("02:30"))
    tidy.raises = None
    await scheduler.stop()
    await clock.advance_to(at("05:30"))
    scheduler = await start(tidy)
    tidy.runs.clear()
    assert [await scheduler.backfill("tidy", at("01:00"), at("09:00")) for _ in range(2)] == [3, 0]
    await clock.advance(60)
    assert tidy.ticks == ["02:00", "03:00", "04:00"]
    assert await scheduler.backfill("tidy", at("01:00"), at("09:00")) == 0
    assert [await scheduler.backfill("tidy", at("01:00"), at("03:00"), again=True) for _ in range(2)] == [
        2,
        0,
    ]
    await clock.advance_to(at("06:01"))
    assert tidy.ticks[3:] == ["01:00", "02:00", "06:00"]
    assert (await scheduler.history("tidy", limit=2))[1].origin == "backfill"


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_it_holds_up_neither_its_schedule_nor_the_pool(start, clock):
    scheduler = await start(report := Probe("report", None, takes=50), concurrency=1)
    await scheduler.put_schedule("r", job="report", cron=MINUTELY, args={"user": 7})
    assert await scheduler.backfill("r", MONDAY - timedelta(hours=1), MONDAY) == 60
    await clock.advance(minutes=3)
    live = [
        (short(run.tick), short(began))
        for run, began in zip(report.runs, report.started_at, strict=True)
        if run.tick > MONDAY
    ]
    assert live == [(time, time) for time in ("00:01", "00:02", "00:03")]
    assert (len(report.runs), report.most_active, report.runs[0].args) == (7, 2, {"user": 7})
    assert await problems(scheduler) == {}
    assert await scheduler.cancel("r")
    await clock.advance(1)
    assert (await statuses(scheduler, "report")).count("cancelled") == 58


@pytest.mark.stages("sqlite", "postgres")
async def test_a_backfilled_tick_is_retried_survives_a_crash_and_is_not_pruned_for_being_old(start, clock):
    scheduler = await start(tidy := Probe(cron=YEARLY, takes=5, raises=KeyError(), retries=1))
    await scheduler.backfill("tidy", MONDAY.replace(year=2024), MONDAY)
    await clock.advance(10)
    await crash(scheduler)
    tidy.raises = None
    scheduler = await start(tidy)
    await clock.advance(minutes=3)
    assert await scheduler.prune_history() == 0
    assert [(run.tick.year, run.attempt) for run in tidy.runs] == [(2025, 1), (2025, 2), (2026, 1)]


@pytest.mark.stages("sqlite", "postgres")
async def test_ticks_whose_history_is_pruned_run_only_if_asked_again(start, clock):
    scheduler = await start(Probe(cron=HOURLY), crons=QUIET, history_days=1)
    await clock.advance_to(at("03:30"))
    await scheduler.pause("tidy")
    await clock.advance(days=2)
    await scheduler.prune_history()
    assert await scheduler.backfill("tidy", at("01:00"), at("05:00")) == 1
    assert await scheduler.backfill("tidy", at("01:00"), at("04:00"), again=True) == 3


@pytest.mark.parametrize(
    ("start_at", "says"),
    [
        (MONDAY - timedelta(days=3650), "over 10,000 ticks of 'tidy'"),
        (MONDAY + timedelta(days=1), "before the start"),
        (MONDAY.replace(tzinfo=None), "start is .* naive"),
    ],
)
async def test_a_bad_range_is_refused_and_stores_nothing(make_scheduler, start_at, says):
    scheduler = make_scheduler(Probe())
    with pytest.raises(InvalidArgument, match=says):
        await scheduler.backfill("tidy", start_at, MONDAY)
    assert await scheduler.history() == []


@pytest.mark.stages("sqlite", "postgres")
async def test_a_backfilled_tick_that_fails_is_a_problem_until_it_is_run_again(start, clock):
    scheduler = await start(tidy := Probe(cron=YEARLY, raises=KeyError()))
    for standing in (["runs-failed:tidy"], []):
        assert await scheduler.backfill("tidy", MONDAY.replace(day=1), MONDAY) == 1
        await clock.advance(1)
        assert list(await problems(scheduler)) == standing
        tidy.raises = None


@pytest.mark.stages("sqlite", "postgres")
async def test_pruning_turns_neither_what_never_ran_nor_what_failed_into_a_success(start, clock):
    scheduler = await start(tidy := Probe(cron=HOURLY), crons=QUIET, history_days=1)
    await scheduler.backfill("tidy", year_ago := MONDAY - timedelta(days=365), year_ago + timedelta(hours=2))
    await clock.advance_to(at("02:30"))
    await scheduler.stop()
    await clock.advance_to(at("06:30"))
    scheduler = await start(tidy, crons=QUIET, history_days=1)
    for raises in (KeyError(), None, KeyError(), None):
        tidy.raises = raises
        await clock.advance(hours=1)
    await scheduler.pause("tidy")
    await clock.advance(days=2)
    await scheduler.prune_history()
    await scheduler.resume("tidy")
    tidy.runs.clear()
    assert await scheduler.backfill("tidy", year_ago, year_ago + timedelta(hours=5)) == 3
    await scheduler.backfill("tidy", at("00:00"), at("11:00"))
    await clock.advance()
    assert tidy.ticks[3:] == ["00:00", "03:00", "04:00", "05:00", "07:00", "09:00"]

    await scheduler.reschedule("tidy", cron="*/30 * * * *")
    assert await scheduler.backfill("tidy", at("01:00"), at("02:15")) == 1


@pytest.mark.parametrize("mended_by", ["a retry", "a backfill"])
async def test_a_failure_that_outlasts_its_mending_in_history_is_not_run_again(start, clock, mended_by):
    tidy = Probe(cron=HOURLY, raises=KeyError(), retries=int(mended_by == "a retry"))
    scheduler = await start(tidy, crons=QUIET, history_days=1)
    await clock.advance_to(at("01:00"))
    tidy.raises = None
    await clock.advance_to(at("03:30"))
    if mended_by == "a backfill":
        await scheduler.backfill("tidy", at("01:00"), at("03:00"), again=True)
    await clock.advance(days=2)
    await scheduler.prune_history()
    assert [line for line in await ledger(scheduler) if line.startswith("01:00")] == ["01:00 failed"]
    assert await scheduler.backfill("tidy", at("01:00"), at("04:00")) == 0
