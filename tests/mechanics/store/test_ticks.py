"""When ticks fall, and what becomes of those that nobody was there for."""

from datetime import timedelta

import pytest
import sqlalchemy as sa

from scheduler.store.tables import schedules
from scheduler.testing import crash
from tests.support.ledger import HOURLY, MINUTELY, Probe, at, events, execute, ledger, problems


@pytest.mark.stages("sqlite", "postgres")
async def test_each_tick_runs_once_at_its_time_and_not_before(start, clock):
    scheduler = await start(tidy := Probe(cron="*/10 * * * *"), context="the host's")
    await clock.advance(599.999)
    assert tidy.runs == []
    await clock.advance_to(at("00:30"))
    assert tidy.ticks == tidy.starts == ["00:10", "00:20", "00:30"]
    assert await ledger(scheduler) == ["00:10 succeeded", "00:20 succeeded", "00:30 succeeded"]
    run = tidy.runs[0]
    assert (run.job, run.schedule, run.attempt, run.manual, run.args) == ("tidy", "tidy", 1, False, {})
    assert (run.context, run.latest_tick, run.tick.utcoffset()) == ("the host's", run.tick, timedelta())


async def test_six_fields_put_seconds_first(start, clock):
    await start(tidy := Probe(cron="*/20 * * * * *"))
    await clock.advance(60)
    assert tidy.starts == ["00:00:20", "00:00:40", "00:01"]


async def test_the_next_tick_follows_from_the_intended_time_and_not_from_the_end_of_a_run(start, clock):
    await start(tidy := Probe(takes=59))
    await clock.advance(minutes=30)
    assert tidy.starts == [f"00:{minute:02}" for minute in range(1, 31)]


@pytest.mark.parametrize(
    ("cron", "eve", "ticks"),
    [
        ("30 2 * * *", "2026-03-07", ["2026-03-07 07:30", "2026-03-08 07:00", "2026-03-09 06:30"]),
        ("30 1 * * *", "2026-10-31", ["2026-10-31 05:30", "2026-11-01 05:30", "2026-11-02 06:30"]),
    ],
)
async def test_a_daily_job_runs_once_on_the_day_the_clocks_change(start, clock, cron, eve, ticks):
    await clock.advance_to(f"{eve}T00:00Z")
    await start(tidy := Probe(cron=cron, timezone="America/New_York"), crons={"heartbeat": "@daily"})
    await clock.advance(days=3)
    assert tidy.ticks == tidy.starts == ticks


async def test_a_restart_at_the_instant_of_a_tick_does_not_repeat_it(start, clock):
    tidy = Probe()
    for _ in range(3):
        scheduler = await start(tidy)
        await clock.advance(60)
        await scheduler.stop()
    assert tidy.ticks == ["00:01", "00:02", "00:03"]


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("end", [crash, lambda scheduler: scheduler.stop()], ids=["crash", "stop"])
async def test_after_downtime_the_latest_tick_runs_once_under_its_own_time(start, clock, scheduler_log, end):
    scheduler = await start(tidy := Probe(cron=HOURLY))
    await clock.advance_to(at("01:30"))
    await end(scheduler)
    await clock.advance_to(at("05:40"))
    scheduler = await start(tidy)
    assert (tidy.ticks, tidy.starts) == (["01:00", "05:00"], ["01:00", "05:40"])
    await clock.advance_to(at("06:00"))
    assert await ledger(scheduler) == [
        "01:00 succeeded",
        "02:00..04:00 missed",
        "05:00 succeeded",
        "06:00 succeeded",
    ]
    (warning,) = [entry for entry in events(scheduler_log, "tick.missed") if entry["job"] == "tidy"]
    assert (warning["log_level"], warning["tick"]) == ("warning", at("02:00").isoformat())


async def test_a_first_tick_that_falls_into_downtime_is_not_lost(start, clock):
    await (await start(tidy := Probe(cron="0 6 * * *"))).stop()
    await clock.advance_to(at("06:30"))
    assert await ledger(await start(tidy)) == ["06:00 succeeded"]


@pytest.mark.stages("sqlite", "postgres")
async def test_ten_years_of_seconds_take_one_row(start, clock):
    await (await start(tidy := Probe(cron="* * * * * *"))).stop()
    await clock.advance_to("2036-01-05T00:00Z")
    assert await ledger(await start(tidy)) == [
        "00:00:01..2036-01-04 23:59:59 missed",
        "2036-01-05 00:00 succeeded",
    ]


@pytest.mark.parametrize(
    ("catch_up", "back_at", "rows"),
    [
        (600, "03:10", ["01:00..02:00 missed", "03:00 succeeded"]),
        (timedelta(minutes=10), "03:11", ["01:00..03:00 missed"]),
        (False, "03:01", ["01:00..03:00 missed"]),
        (0, "03:00", ["01:00..02:00 missed", "03:00 succeeded"]),
        (True, "03:59", ["01:00..02:00 missed", "03:00 succeeded"]),
    ],
)
async def test_catch_up_limits_how_late_a_tick_may_run(start, clock, catch_up, back_at, rows):
    await (await start(tidy := Probe(cron=HOURLY, catch_up=catch_up))).stop()
    await clock.advance_to(at(back_at))
    scheduler = await start(tidy)
    await clock.advance_to(at("04:00"))
    assert await ledger(scheduler) == [*rows, "04:00 succeeded"]


async def test_stored_schedules_catch_up_as_their_job_says(make_scheduler, start, clock):
    jobs = Probe("eager", None), Probe("punctual", None, catch_up=60)
    for name in ("eager", "punctual"):
        await make_scheduler(*jobs).put_schedule(f"{name}-1", job=name, cron=HOURLY)
    await clock.advance_to(at("02:30"))
    scheduler = await start(*jobs)
    assert await ledger(scheduler, "eager-1") == ["01:00 missed", "02:00 succeeded"]
    assert await ledger(scheduler, "punctual-1") == ["01:00..02:00 missed"]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_cron_changed_in_the_code_starts_from_now_after_what_was_due(start, clock):
    await (await start(Probe(cron=HOURLY))).stop()
    await clock.advance_to(at("02:45"))
    scheduler = await start(Probe(cron="30 * * * *"))
    await clock.advance_to(at("04:00"))
    assert await ledger(scheduler) == ["01:00 missed", "02:00 succeeded", "03:30 succeeded"]


async def test_crons_overrides_a_declared_cron_in_the_jobs_own_zone(start, clock):
    await start(tidy := Probe(cron="0 9 * * *", timezone="Asia/Kolkata"), crons={"tidy": "0 6 * * *"})
    await clock.advance(hours=4)
    assert tidy.ticks == ["00:30"]


async def test_a_job_that_nobody_declares_is_retired_and_keeps_its_history(start, clock):
    report = Probe("report", None)
    scheduler = await start(Probe(raises=ValueError()), report)
    await scheduler.put_schedule("report-7", job="report", cron=HOURLY)
    await clock.advance(60)
    await scheduler.stop()
    scheduler = await start(report)
    await clock.advance(hours=1)
    assert await ledger(scheduler) == ["00:01 failed"]
    assert "tidy" not in [declared.name for declared in await scheduler.declared()]
    assert await problems(scheduler) == {}
    assert report.ticks == ["01:00"]


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(
    "damage", [{"cron": "61 * * * *"}, {"timezone": "Mars/Olympus"}, {"args": "{"}, {"args": "7"}], ids=str
)
async def test_an_unreadable_schedule_is_a_problem_and_stops_no_other(start, clock, damage):
    scheduler = await start(report := Probe("report", None))
    for key in "abc":
        await scheduler.put_schedule(key, job="report", cron=MINUTELY)
    await execute(scheduler, sa.update(schedules).where(schedules.c.key == "b").values(damage))
    await clock.advance(120)
    assert sorted(run.schedule for run in report.runs) == ["a", "a", "c", "c"]
    assert "first b" in (await problems(scheduler))["schedules-unreadable"].summary
    assert [each.next_tick for each in await scheduler.schedules()] == [at("00:03"), None, at("00:03")]

    await scheduler.put_schedule("b", job="report", cron=MINUTELY)
    await clock.advance(60)
    assert await ledger(scheduler, "b") == ["00:01..00:02 missed", "00:03 succeeded"]
    assert await problems(scheduler) == {}


async def test_with_crons_disabled_nothing_is_scheduled_unscheduled_run_or_served(start, clock):
    async def service(shift):
        served.append(shift)

    served, tidy, new = [], Probe(), Probe("new")
    await (await start(tidy)).stop()
    disabled = await start(tidy, new, enabled=False, services=[service], crons={"tidy": HOURLY})
    await disabled.run_now("tidy")
    await clock.advance(minutes=10)
    assert (tidy.runs, new.runs, served) == ([], [], [])
    assert await disabled.schedule("new") is None
    assert (await disabled.schedule("tidy")).cron == MINUTELY
    assert await ledger(disabled) == ["manual queued"]
