"""The clock is far past the last heartbeat."""

import pytest

from tests.support.ledger import HOURLY, Probe, at, ledger, problems

YEARS = 3 * 365
TWICE_A_DAY = {"heartbeat": "2 */12 * * *"}


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("restart", [False, True])
async def test_pruning_waits_through_heartbeats_and_restarts_until_a_day_has_passed(start, clock, restart):
    scheduler = await start(tidy := Probe(cron="0 1,2 * * *"), crons=TWICE_A_DAY)
    await clock.advance_to(at("02:30"))
    if restart:
        await scheduler.stop()
    clock.step(days=YEARS)
    if restart:
        scheduler = await start(tidy, crons=TWICE_A_DAY)
    await clock.advance(hours=23)
    await scheduler.stop()
    scheduler = await start(tidy, crons=TWICE_A_DAY)
    assert (await problems(scheduler))["clock-ahead"].critical
    assert (await scheduler.history("prune-history"))[0].metrics["waiting"] == "the date is in doubt"
    assert (await scheduler.prune_history(), (await ledger(scheduler))[0]) == (0, "01:00 succeeded")
    await clock.advance(hours=1)
    assert "clock-ahead" not in await problems(scheduler)
    assert await scheduler.prune_history()


@pytest.mark.stages("sqlite", "postgres")
async def test_a_confirmation_holds_for_every_process_and_for_that_leap_alone(start, make_scheduler, clock):
    scheduler = await start()
    await clock.advance(minutes=3)
    assert not await scheduler.confirm_date()
    for _ in range(2):
        clock.step(days=31)
        await clock.advance(60)
        assert await scheduler.date_in_doubt()
        assert await make_scheduler().confirm_date()
        assert await problems(scheduler) == {}


async def test_a_second_leap_is_not_the_day_that_has_to_pass(start, clock):
    scheduler = await start()
    for days in (YEARS, YEARS, -YEARS):
        clock.step(days=days)
        await clock.advance(minutes=5)
        assert await scheduler.date_in_doubt()


@pytest.mark.parametrize("confirmed", [False, True])
async def test_once_the_clock_is_right_health_is_ok_at_once_and_stays_so(start, clock, confirmed):
    scheduler = await start(tidy := Probe(cron=HOURLY))
    await clock.advance_to(at("01:30"))
    await scheduler.stop()
    clock.step(days=YEARS)
    scheduler = await start(tidy)
    await clock.advance(minutes=20)
    if confirmed:
        await scheduler.confirm_date()
    await scheduler.stop()
    clock.step(days=-YEARS)
    scheduler = await start(tidy)
    assert await problems(scheduler) == {}
    for _ in range(3):
        clock.step(days=20)
        await clock.advance(minutes=5)
    assert await problems(scheduler) == {}


async def test_neither_29_days_nor_the_return_from_1970_is_a_leap(start, clock):
    scheduler = await start()
    for days in (0, 29, -20_000, 20_000):
        clock.step(days=days)
        await clock.advance(minutes=5)
        assert not await scheduler.date_in_doubt()


@pytest.mark.parametrize("days", [YEARS, 20])
async def test_a_wrong_clock_that_outstays_the_history_costs_no_tick_once_it_is_right(start, clock, days):
    scheduler = await start(tidy := Probe(cron="0 */12 * * *"), history_days=1, crons=TWICE_A_DAY)
    await clock.advance(hours=13)
    clock.step(days=days)
    await clock.advance(days=4)
    assert "12:00 succeeded" not in await ledger(scheduler)
    clock.step(days=-days)
    await clock.advance(days=1)
    assert tidy.ticks[-2:] == ["2026-01-10 00:00", "2026-01-10 12:00"]
    assert tidy.ticks.count("12:00") == 1


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("right", [True, False], ids=["confirmed", "taken back"])
async def test_what_only_the_leap_made_due_waits(start, clock, right):
    once, report = Probe("once", None), Probe("report", None)
    scheduler = await start(once, report, each := Probe("each", "0 6 1 * *", catch_up="all"))
    await scheduler.put_schedule("r", job="report", cron="0 6 * * *")
    await scheduler.enqueue("once", {"when": "tomorrow"}, delay=86_400)
    await clock.advance(minutes=3)
    clock.step(days=70)
    await scheduler.enqueue("once", {"when": "now"})
    await clock.advance(minutes=20)
    assert ([run.args["when"] for run in once.runs], report.runs, each.runs) == (["now"], [], [])
    assert list(await problems(scheduler)) == ["clock-ahead"]
    if right:
        await scheduler.confirm_date()
        await clock.advance()
        assert (len(once.runs), report.ticks, len(each.runs)) == (2, ["2026-03-15 06:00"], 2)
    else:
        clock.step(days=-70)
        await clock.advance(days=1)
        assert (once.starts[1], report.ticks, each.runs) == ("2026-01-06 00:00", ["06:00"], [])
