"""Intervals, bounds, jitter and `reschedule`."""

from datetime import timedelta

import pytest

from tests.support.ledger import (
    HOURLY,
    MONDAY,
    QUIET,
    Probe,
    at,
    ledger,
    problems,
    short,
)


@pytest.mark.stages("sqlite", "postgres")
async def test_an_interval_keeps_its_beat_through_restarts_slow_runs_and_downtime(start, clock):
    tidy = Probe(cron=None, every=timedelta(minutes=90), takes=200)
    for until in ("01:00", "02:00", "03:10"):
        scheduler = await start(tidy, crons=QUIET)
        await clock.advance_to(at(until))
        await scheduler.stop()
    await clock.advance_to(at("08:00"))
    scheduler = await start(tidy, crons=QUIET)
    assert await ledger(scheduler) == [
        "01:30 succeeded",
        "03:00 succeeded",
        "04:30..06:00 missed",
        "07:30 running",
    ]
    assert (await scheduler.schedule("tidy")).description == "Every 90 minutes"


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("trigger", [{"every": 600}, {"cron": "*/10 * * * *"}], ids=str)
async def test_start_and_end_are_both_ticks_and_then_there_is_none(start, clock, trigger):
    scheduler = await start(report := Probe("report", None))
    made = await scheduler.put_schedule("r", job="report", start=at("00:20"), end=at("00:40"), **trigger)
    assert made == await scheduler.schedule("r")
    await clock.advance(hours=1, minutes=30)
    assert report.ticks == report.starts == ["00:20", "00:30", "00:40"]
    assert ((await scheduler.schedule("r")).next_tick, await problems(scheduler)) == (None, {})


@pytest.mark.stages("sqlite", "postgres")
async def test_storing_an_interval_again_moves_it_only_if_its_length_or_start_changes(make_scheduler, clock):
    async def next_after(**timing):
        await clock.advance(60)
        return short((await scheduler.put_schedule("r", job="report", **timing)).next_tick)

    scheduler = make_scheduler(Probe("report", None))
    assert await next_after(every=600) == "00:11"
    assert await next_after(every=600, jitter=5, args={"a": 1}) == "00:11"
    assert await next_after(every=900) == "00:18"
    assert await next_after(every=900, start=MONDAY) == "00:15"
    assert await next_after(every=900, start=at("00:05")) == "00:05"
    assert await next_after(cron=HOURLY) == "01:00"


@pytest.mark.stages("sqlite", "bullmq")
async def test_jitter_delays_the_start_and_not_the_tick(start, clock):
    scheduler = await start(report := Probe("report", None, catch_up=False, jitter=600), concurrency=20)
    for key in range(20):
        await scheduler.put_schedule(str(key), job="report", cron=HOURLY)
    await clock.advance_to(at("01:30"))
    assert report.ticks == ["01:00"] * 20
    assert len(set(report.started_at)) == 20
    assert at("01:00") <= min(report.started_at) < at("01:05") < max(report.started_at) < at("01:10")


@pytest.mark.stages("sqlite", "postgres")
async def test_an_interval_stored_while_the_clock_was_far_ahead_goes_on_once_it_is_right(start, clock):
    clock.step(days=3650)
    await start(tidy := Probe(cron=None, every=3600), crons=QUIET)
    clock.step(days=-3650)
    await clock.advance(hours=2)
    assert tidy.ticks == ["01:00", "02:00"]


async def test_a_manual_run_takes_no_tick_of_an_interval(make_scheduler, start, clock):
    await (await start(tidy := Probe(cron=None, every=1.5))).stop()
    await clock.advance(1.5)
    await make_scheduler(tidy).run_now("tidy", wait=True)
    await start(tidy)
    assert [run.manual for run in tidy.runs] == [True, False]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_reschedule_holds_in_every_process_and_across_deploys_until_it_is_reset(
    start, make_scheduler, clock
):
    server = await start(tidy := Probe(cron=HOURLY))
    changed = await make_scheduler(tidy).reschedule("tidy", every=900)
    assert (changed.rescheduled, changed.cron, changed.every) == (True, None, 900)
    await clock.advance_to(at("00:20"))
    await server.stop()
    server = await start(deployed := Probe(cron="50 * * * *"))
    await clock.advance_to(at("00:40"))
    assert not (await server.reschedule("tidy")).rescheduled
    await clock.advance_to(at("01:10"))
    assert (tidy.ticks, deployed.ticks) == (["00:15"], ["00:30", "00:50"])


async def test_the_jobs_zone_is_the_default_for_every_cron_that_it_is_given(start):
    paris = Probe("x", None, timezone="Europe/Paris")
    stored = await (await start(paris)).put_schedule("r", job="x", cron="0 6 * * *")
    scheduler = await start(paris, crons={"x": "0 6 * * *"})
    assert stored.next_tick == (await scheduler.schedule("x")).next_tick == at("05:00")
    assert (await scheduler.reschedule("x", cron="0 7 * * *")).next_tick == at("06:00")
