"""The overlap lock, manual runs and the two queues."""

import asyncio
from itertools import groupby

import pytest
import sqlalchemy as sa

from scheduler import AlreadyRunning, UnknownName, job
from scheduler.store.tables import permits, runs, schedules
from scheduler.testing import crash
from tests.support.ledger import HOURLY, MINUTELY, YEARLY, Probe, at, events, execute, ledger


async def store_reports(scheduler, count):
    """All due at 00:01. Copies of one row, because a call for each would take most of the test's time."""
    await scheduler.put_schedule("r", job="report", cron="1 0 * * *")
    (row,) = await execute(scheduler, schedules.select().where(schedules.c.key == "r"))
    async with scheduler.database.write() as connection:
        await connection.execute(
            schedules.insert(), [{**row._mapping, "key": f"r{n}"} for n in range(1, count)]
        )


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_ticks_that_meet_a_running_run_are_skipped_with_a_warning(start, clock, scheduler_log):
    scheduler = await start(tidy := Probe(takes=200))
    await clock.advance(minutes=5)
    assert await ledger(scheduler) == ["00:01 succeeded", "00:02..00:04 skipped", "00:05 running"]
    assert tidy.most_active == 1
    first = events(scheduler_log, "tick.skipped")[0]
    assert (first["log_level"], first["job"], first["tick"]) == ("warning", "tidy", at("00:02").isoformat())


@pytest.mark.stages("sqlite", "postgres")
async def test_the_database_itself_refuses_what_cannot_be(start, clock):
    scheduler = await start(Probe(takes=30))
    await clock.advance(60)
    (row,) = await execute(scheduler, runs.select())
    impossible = [
        runs.insert().values({**row._mapping, "id": 99}),
        permits.insert().values(name=row.lock, slot=0, run=99),
        *(runs.update().values(status=status) for status in ("queued", "succeeded", "dozing")),
        *(runs.update().values({name: None}) for name in ("process", "started_at")),
        *(runs.update().values({name: "x"}) for name in ("blocked_by", "key", "origin")),
        runs.update().values(attempt=0),
        runs.update().values(status="failed", ended_at=at("00:02"), stuck=True),
    ]
    for statement in impossible:
        with pytest.raises(sa.exc.IntegrityError, match=r"(?i)unique|check"):
            await execute(scheduler, statement)


@pytest.mark.stages("sqlite", "postgres")
async def test_a_manual_run_takes_the_lock_and_leaves_the_schedule_alone(start, make_scheduler, clock):
    scheduler = await start(tidy := Probe(cron=HOURLY, takes=120))
    await clock.advance_to(at("01:59"))
    await scheduler.run_now("tidy")
    await clock.advance(30)
    for anyone in (scheduler, make_scheduler(tidy)):
        with pytest.raises(AlreadyRunning, match="'tidy' is already running"):
            await anyone.run_now("tidy")
    await clock.advance_to(at("03:00"))
    assert await ledger(scheduler) == [
        "01:00 succeeded",
        "manual succeeded",
        "02:00 skipped",
        "03:00 running",
    ]
    assert (tidy.runs[1].manual, tidy.runs[1].latest_tick) == (True, at("01:00"))


@pytest.mark.stages("sqlite", "postgres")
async def test_of_many_who_ask_at_once_one_gets_a_run(make_scheduler):
    schedulers = [make_scheduler(Probe()) for _ in range(4)]
    answers = await asyncio.gather(*(each.run_now("tidy") for each in schedulers), return_exceptions=True)
    assert sorted(type(answer).__name__ for answer in answers) == ["AlreadyRunning"] * 3 + ["RunRecord"]


async def test_manual_runs_at_the_instant_of_a_tick_do_not_take_its_place(make_scheduler, start, clock):
    await (await start(tidy := Probe(cron=HOURLY))).stop()
    await clock.advance_to(at("01:00"))
    for _ in range(2):
        await make_scheduler(tidy).run_now("tidy", wait=True)
    assert await ledger(await start(tidy)) == ["01:00 succeeded", "manual succeeded", "manual succeeded"]


@pytest.mark.parametrize("serving", [True, False])
async def test_waiting_for_a_manual_run_gives_its_verdict(make_scheduler, serving):
    scheduler = make_scheduler(
        Probe(cron=YEARLY, takes=3, raises=KeyError("x")), other := Probe("other", "* * * * * *")
    )
    if serving:
        await scheduler.start()
    run = await scheduler.run_now("tidy", wait=True)
    assert (run.status, run.error, run.duration_ms) == ("failed", "KeyError: 'x'", 3000)
    assert bool(other.runs) == serving


async def test_a_stored_schedule_or_a_job_without_a_cron_can_be_run_by_hand(start):
    scheduler = await start(report := Probe("report", None))
    await scheduler.put_schedule("r", job="report", cron=YEARLY, args={"user": 7})
    for key in ("r", "report"):
        assert (await scheduler.run_now(key, wait=True)).status == "succeeded"
    assert [run.args for run in report.runs] == [{"user": 7}, {}]


@pytest.mark.parametrize("key", ["r", "tidy"])
async def test_a_manual_run_of_a_job_that_this_code_lacks_is_refused(start, key):
    earlier = await start(Probe(), Probe("report", None))
    await earlier.put_schedule("r", job="report", cron=YEARLY)
    await earlier.stop()
    scheduler = await start()
    with pytest.raises(UnknownName, match=r"unknown job '(report|tidy)'"):
        await scheduler.run_now(key)
    assert await ledger(scheduler, key) == []


@pytest.mark.stages("sqlite", "bullmq")
async def test_declared_jobs_wait_neither_for_each_other_nor_for_the_pool(start, clock):
    declared = [Probe(f"job-{number}", "2 * * * *", takes=100) for number in range(5)]
    scheduler = await start(report := Probe("report", None, takes=250), *declared)
    await store_reports(scheduler, 600)
    await clock.advance(120)
    assert [probe.starts for probe in declared] == [["00:02"]] * 5
    assert await ledger(scheduler, "heartbeat") == ["00:02 succeeded"]
    assert report.active == len(await scheduler.history("report", status="running")) == 3
    assert len(await scheduler.history("report", status="queued", limit=1000)) == 597


async def test_the_pool_takes_the_oldest_first(start, clock):
    scheduler = await start(report := Probe("report", None, takes=250), concurrency=1)
    for key, minute in {"a": 4, "b": 2, "c": 1, "d": 3}.items():
        await scheduler.put_schedule(key, job="report", cron=f"{minute} 0 * * *")
    await clock.advance(minutes=20)
    assert [run.schedule for run in report.finished] == ["c", "b", "d", "a"]
    assert report.starts == ["00:01", "00:05:10", "00:09:20", "00:13:30"]


async def test_a_tick_that_meets_a_queued_run_is_skipped(start, clock):
    scheduler = await start(Probe("report", None, takes=200), concurrency=1)
    await scheduler.run_now("report")
    await scheduler.put_schedule("r", job="report", cron=MINUTELY)
    await clock.advance(210)
    assert await ledger(scheduler, "r") == ["00:01 running", "00:02..00:03 skipped"]


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("concurrency", [70, 600])
async def test_more_schedules_than_one_transaction_takes_all_run_once(start, clock, concurrency):
    scheduler = await start(report := Probe("report", None, takes=1), concurrency=concurrency)
    await store_reports(scheduler, 650)
    await clock.advance(80)
    assert len(report.runs) == len({run.schedule for run in report.finished}) == 650
    assert report.most_active == concurrency
    assert len(await scheduler.history("report", status="succeeded", limit=1000)) == 650


async def test_other_work_gets_the_event_loop_between_the_starts_of_a_burst(start, clock):
    order = []

    @job("report")
    async def report(run):
        order.append("run")
        asyncio.get_running_loop().call_soon(order.append, "request")

    await store_reports(await start(report, concurrency=500), 500)
    await clock.advance(60)
    streaks = [len(list(streak)) for what, streak in groupby(order) if what == "run"]
    assert (sum(streaks), max(streaks)) == (500, 25)


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_queued_runs_survive_a_crash(start, clock):
    scheduler = await start(report := Probe("report", None, takes=10), concurrency=1)
    for key in "abc":
        await scheduler.put_schedule(key, job="report", cron="1 0 * * *")
    await clock.advance(65)
    await crash(scheduler)
    scheduler = await start(report)
    await clock.advance(120)
    assert sorted(run.schedule for run in report.runs) == ["a", "b", "c"]
    statuses = sorted(run.status for run in await scheduler.history("report"))
    assert statuses == ["interrupted", "succeeded", "succeeded"]


@pytest.mark.slow
async def test_after_downtime_no_stale_run_starts_while_its_schedule_waits_for_a_later_batch(start, clock):
    scheduler = await start(report := Probe("report", None, takes=100), concurrency=1, shutdown_timeout=0)
    await store_reports(scheduler, 520)
    await clock.advance(60)
    await scheduler.stop()
    await clock.advance(days=3)
    report.runs.clear()
    await start(report, concurrency=600)
    assert report.ticks == ["2026-01-08 00:01"] * 520
