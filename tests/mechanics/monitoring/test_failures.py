"""Failures that no single run shows, and how loudly each is logged."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from scheduler import Scheduler, job
from tests.mechanics.monitoring.test_outages import Heard, recorded
from tests.support.ledger import HOURLY, MINUTELY, Probe, at, events, problems

everywhere = pytest.mark.stages("sqlite", "postgres")


async def reports(start, count, failing, **options):
    """So many hourly schedules, of which those whose numbers are in `failing` fail."""

    @job("report", **options)
    async def report(run):
        if int(run.schedule) in failing:
            raise ValueError("no template")

    scheduler = await start(report, concurrency=50)
    for number in range(count):
        await scheduler.put_schedule(str(number), job="report", cron=HOURLY)
    return scheduler


@everywhere
async def test_a_hundred_failing_schedules_are_one_problem_until_they_succeed(start, clock):
    scheduler = await reports(start, 100, failing := set(range(100)), retries=1)
    await clock.advance_to(at("01:05"))
    (problem,) = (await scheduler.health()).problems
    assert (problem.key, problem.job) == ("schedules-failed:report", "report")
    assert "100 stored schedules" in problem.summary and "no template" in problem.summary
    assert problem.run == (await scheduler.history("report"))[0].id
    failing.clear()
    await clock.advance_to(at("02:00"))
    assert await problems(scheduler) == {}


@pytest.mark.parametrize(
    ("count", "failing", "widespread"),
    [(1, [0], False), (3, [0, 1, 2], True), (20, [17, 18, 19], False), (120, range(50), True)],
)
async def test_it_takes_half_of_them_or_very_many(start, clock, count, failing, widespread):
    scheduler = await reports(start, count, failing)
    await clock.advance_to(at("03:00"))
    assert bool(await problems(scheduler)) == widespread


async def test_earlier_successes_do_not_hide_it_and_deleting_ends_it(start, clock):
    scheduler = await reports(start, 20, {20, 21, 22})
    for key in ("20", "21", "22"):
        await scheduler.put_schedule(key, job="report", cron="30 1 * * *")
    await clock.advance_to(at("01:30"))
    assert list(await problems(scheduler)) == ["schedules-failed:report"]
    await scheduler.delete_schedule("20")
    assert await problems(scheduler) == {}


@everywhere
async def test_runs_that_are_always_replaced_are_a_problem_and_some_are_not(start, clock):
    slow = {"takes": 90, "overlap": "replace"}
    scheduler = await start(tidy := Probe(**slow), report := Probe("report", None, **slow), concurrency=6)
    for key in "abc":
        await scheduler.put_schedule(key, job="report", cron=MINUTELY)
    await clock.advance(185)
    assert "job-never-finishes:tidy" not in await problems(scheduler)
    await clock.advance(60)
    assert list(await problems(scheduler)) == ["job-never-finishes:tidy", "schedules-failed:report"]
    tidy.takes = report.takes = 1
    await clock.advance(60)
    assert await problems(scheduler) == {}


async def test_a_critical_jobs_last_attempt_and_its_alert_are_critical(start, clock, scheduler_log):
    failing, heard = {"cron": "1 0 * * *", "raises": ValueError(), "retries": 1}, Heard()
    await start(Probe("vital", critical=True, **failing), Probe(**failing), alert_channels=[heard])
    for _ in range(4):
        await clock.advance(70)

    def levels(event, **about):
        return [each["log_level"] for each in events(scheduler_log, event) if about.items() <= each.items()]

    assert levels("run.failed", job="vital") == ["error", "critical"]
    assert levels("run.failed", job="tidy") == ["error", "error"]
    assert levels("alert.started", key="job-failed:vital") == ["error", "critical"]
    assert levels("alert.started", key="job-failed:tidy") == ["error"]
    assert [each.label for each in heard.alerts if each.problem.job == "vital"] == ["PROBLEM", "CRITICAL"]


async def test_a_foreign_write_lock_is_told_while_it_is_held(start, database, clock, monkeypatch):
    monkeypatch.setattr("scheduler.database.sqlite.BUSY_TIMEOUT", 0)
    scheduler = await start(alert_channels=[heard := Heard()])
    with closing(sqlite3.connect(database.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        await clock.advance(9)
        assert await problems(scheduler) == {}
        await clock.advance(1)
        (alert,) = heard.alerts
        assert (alert.problem.key, alert.label) == ("database-unwritable", "CRITICAL")
        assert "database is locked" in alert.problem.summary
        await clock.advance(110)
    for _ in range(2):
        await clock.advance(60)
    assert [each.label for each in heard.alerts] == ["CRITICAL", "RESOLVED"]
    assert await recorded(scheduler) == ["00:00..00:02:05 database"]


@pytest.mark.parametrize("accident", ["file gone", "folder gone", "replaced"])
async def test_a_file_that_is_taken_away_takes_no_write_and_is_told(clock, tmp_path, accident):
    file, heard = tmp_path / "data/app.db", Heard()
    scheduler = Scheduler(
        f"sqlite:///{file}", [Probe("nudge", None).job], clock=clock, alert_channels=[heard]
    )
    async with scheduler:
        await clock.advance(20)
        taken = file.parent if accident == "folder gone" else file
        away = taken.rename(tmp_path / "away")
        if accident == "replaced":
            file.touch()
        with pytest.raises(sa.exc.OperationalError, match="deleted, moved or replaced"):
            await scheduler.enqueue("nudge")
        await clock.advance(15)
        (alert,) = heard.alerts
        assert (alert.problem.key, alert.label) == ("database", "CRITICAL")
        assert "app.db was deleted" in alert.problem.summary and taken.exists() == (accident == "replaced")
        away.replace(taken)
        await clock.advance(5)
        assert await problems(scheduler) == {}


async def test_a_closed_database_opens_whatever_file_is_there(database):
    await database.transact(lambda connection: connection.exec_driver_sql("CREATE TABLE old (x)").close())
    await database.close()
    database.path.rename(database.path.with_name("away"))
    assert await database.transact(lambda connection: sa.inspect(connection).get_table_names()) == []


async def test_a_full_disk_is_a_problem_though_small_writes_still_fit(start, clock):
    def limit(pages):
        return lambda connection: connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}").close()

    scheduler = await start(Probe("nudge", None))
    await scheduler.database.transact(limit(1))
    with pytest.raises(sa.exc.OperationalError):
        await scheduler.enqueue_many("nudge", [{"text": "x" * 5000}] * 100)
    await clock.advance(5)
    assert "disk is full" in (await problems(scheduler))["database-unwritable"].summary
    await clock.advance(20)
    assert await problems(scheduler) == {}


@pytest.mark.stages("postgres")
async def test_a_read_only_postgresql_is_a_problem(start, database_url, clock):
    import psycopg

    scheduler, url = await start(), sa.make_url(database_url)
    with psycopg.connect(str(url.set(database="postgres")), autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {url.database} SET default_transaction_read_only = on")
        admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [url.database]
        )
    await clock.advance(10)
    assert "read-only" in (await problems(scheduler))["database-unwritable"].summary


async def test_writers_in_line_give_up_with_the_one_that_was_locked_out(database, monkeypatch):
    monkeypatch.setattr("scheduler.database.sqlite.BUSY_TIMEOUT", 0)
    tries, transact = [], database._writer.transact
    monkeypatch.setattr(
        database._writer, "transact", lambda work, **how: tries.append(1) or transact(work, **how)
    )
    await database.transact(lambda _: None)
    with closing(sqlite3.connect(database.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        crowd = await asyncio.gather(*(database.transact(id) for _ in range(20)), return_exceptions=True)
    assert {str(error.orig) for error in crowd} == {"database is locked"} and len(tries) == 2
    assert await database.transact(lambda _: 7) == 7
