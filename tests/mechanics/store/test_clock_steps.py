"""The wall clock is set forward and back under a running scheduler."""

import pytest

from tests.support.ledger import HOURLY, Probe, at, events, ledger, problems

TEN_YEARS = {"days": 3652}
TEN_YEARS_BACK = {"days": -3652}


async def test_a_step_forward_is_like_downtime(start, clock):
    scheduler = await start(Probe(cron=HOURLY))
    clock.step(**TEN_YEARS, minutes=30)
    await clock.advance(minutes=30)
    assert await ledger(scheduler) == [
        "01:00..2036-01-04 23:00 missed",
        "2036-01-05 00:00 succeeded",
        "2036-01-05 01:00 succeeded",
    ]


@pytest.mark.parametrize("seconds", [1, 3600, 3 * 3600 - 1])
async def test_after_a_step_back_of_under_three_hours_schedules_wait(start, clock, scheduler_log, seconds):
    await clock.advance_to(at("04:30"))
    await start(tidy := Probe(cron=HOURLY))
    await clock.advance_to(at("05:00"))
    clock.step(-seconds)
    await clock.advance_to(at("06:00"))
    assert tidy.ticks == tidy.starts == ["05:00", "06:00"]
    assert events(scheduler_log, "clock.stepped_back") == []


@pytest.mark.stages("sqlite", "postgres")
async def test_after_a_longer_step_back_only_ticks_that_never_ran_do(start, clock, scheduler_log):
    await clock.advance_to(at("04:30"))
    await start(tidy := Probe(cron=HOURLY))
    await clock.advance_to(at("06:00"))
    clock.step(hours=-3, minutes=-30)
    await clock.advance_to(at("07:00"))
    assert tidy.ticks == tidy.starts == ["05:00", "06:00", "03:00", "04:00", "07:00"]
    assert events(scheduler_log, "clock.stepped_back")[0]["log_level"] == "warning"


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("restart", [False, True])
async def test_a_clock_that_was_ten_years_ahead_costs_no_tick_once_it_is_right(start, clock, restart):
    scheduler = await start(tidy := Probe(cron=HOURLY), history_days=4000)
    await clock.advance_to(at("01:30"))
    clock.step(**TEN_YEARS)
    await clock.advance()
    if restart:
        await scheduler.stop()
    clock.step(**TEN_YEARS_BACK)
    if restart:
        scheduler = await start(tidy, history_days=4000)
    await clock.advance_to(at("03:00"))
    assert await ledger(scheduler) == [
        "01:00 succeeded",
        "02:00 succeeded",
        "03:00 succeeded",
        "2036-01-05 01:00 succeeded",
    ]
    assert (await scheduler.health()).status == "ok"


async def test_a_clock_that_was_ten_years_behind_repeats_no_tick_once_it_is_right(start, clock):
    scheduler = await start(Probe(cron=HOURLY))
    await clock.advance_to(at("02:30"))
    clock.step(**TEN_YEARS_BACK)
    await clock.advance(minutes=30)
    clock.step(**TEN_YEARS, minutes=-20)
    await clock.advance_to(at("03:00"))
    assert await ledger(scheduler) == [
        "2016-01-06 03:00 succeeded",
        "2016-01-06 04:00..00:00 missed",
        "01:00 succeeded",
        "02:00 succeeded",
        "03:00 succeeded",
    ]


@pytest.mark.stages("sqlite", "postgres")
async def test_missed_ticks_that_lie_ahead_again_get_another_chance(start, clock):
    scheduler = await start(Probe(cron=HOURLY))
    clock.step(hours=12)
    await clock.advance()
    clock.step(hours=-8, minutes=-30)
    await clock.advance_to(at("04:00"))
    assert await ledger(scheduler) == ["01:00..03:30 missed", "04:00 succeeded", "12:00 succeeded"]


@pytest.mark.parametrize("hours", [2, 5])
@pytest.mark.parametrize("delete", [False, True])
async def test_an_edit_after_a_step_back_repeats_no_tick(start, clock, hours, delete):
    scheduler = await start(report := Probe("report", None))
    await scheduler.put_schedule("r", job="report", cron=HOURLY)
    await clock.advance_to(at("06:00"))
    clock.step(hours=-hours)
    if delete:
        await scheduler.delete_schedule("r")
    await scheduler.put_schedule("r", job="report", cron="0 0-23 * * *")
    await clock.advance_to(at("07:00"))
    assert await ledger(scheduler, "r") == [f"0{hour}:00 succeeded" for hour in range(1, 8)]
    assert len(report.runs) == 7


async def test_steps_neither_time_out_a_run_nor_change_its_duration_nor_end_a_lease(start, clock):
    tidy = Probe(cron="0 0 1 1 *", takes=200, catch_up=False)
    scheduler, _ = await start(tidy), await start(tidy)
    await scheduler.run_now("tidy")
    for step in (TEN_YEARS, TEN_YEARS_BACK, {"hours": -2}):
        await clock.advance(50)
        clock.step(**step)
    await clock.advance(50)
    (run,) = await scheduler.history("tidy")
    assert (run.status, run.duration_ms) == ("succeeded", 200_000)


async def test_a_retry_does_not_wait_ten_years(start, clock):
    scheduler = await start(tidy := Probe(cron="0 0 1 1 *", raises=ValueError(), retries=1))
    await scheduler.run_now("tidy")
    await clock.advance(10)
    clock.step(**TEN_YEARS_BACK)
    await clock.advance(60)
    assert [run.attempt for run in tidy.runs] == [1, 2]


@pytest.mark.parametrize(("then", "now"), [(ValueError(), None), (None, ValueError())])
async def test_runs_dated_in_the_future_do_not_mislead_health(start, clock, then, now):
    scheduler = await start(tidy := Probe(cron=HOURLY, raises=now))
    await clock.advance_to(at("01:00"))
    tidy.raises = then
    clock.step(**TEN_YEARS)
    await clock.advance()
    clock.step(**TEN_YEARS_BACK)
    await clock.advance(minutes=5)
    assert list(await problems(scheduler)) == (["job-failed:tidy"] if now else [])
    (declared,) = (each for each in await scheduler.declared() if each.name == "tidy")
    assert declared.last_success == (None if now else at("01:00"))


async def test_a_pause_dated_in_the_future_still_becomes_a_problem(start, clock):
    scheduler = await start(Probe(cron=HOURLY))
    clock.step(**TEN_YEARS)
    await scheduler.pause("tidy")
    clock.step(**TEN_YEARS_BACK)
    await clock.advance(minutes=61)
    assert list(await problems(scheduler)) == ["job-paused:tidy"]
