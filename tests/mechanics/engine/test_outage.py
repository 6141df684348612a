"""The database goes away and comes back."""

import asyncio
import sqlite3
from contextlib import AsyncExitStack, closing, contextmanager

import pytest
import sqlalchemy as sa

from scheduler import Database, job
from scheduler.testing import crash
from tests.support.ledger import Probe, events, ledger

ONCE = "1 0 * * *"


@pytest.fixture
def outage(database_url, monkeypatch):
    """SQLite is locked by another writer, and PostgreSQL drops its connections and refuses new ones."""
    monkeypatch.setattr("scheduler.database.sqlite.BUSY_TIMEOUT", 0)
    url = sa.make_url(database_url)

    @contextmanager
    def locked():
        with closing(sqlite3.connect(url.database, isolation_level=None)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def refusing():
        import psycopg

        with psycopg.connect(str(url.set(database="postgres")), autocommit=True) as admin:
            admin.execute(f"ALTER DATABASE {url.database} ALLOW_CONNECTIONS false")
            admin.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [url.database]
            )
            yield
            admin.execute(f"ALTER DATABASE {url.database} ALLOW_CONNECTIONS true")

    return locked if url.drivername == "sqlite" else refusing


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_nothing_starts_and_afterwards_the_latest_tick_runs(outage, start, clock, scheduler_log):
    scheduler = await start(tidy := Probe())
    await clock.advance(110)
    with outage():
        await clock.advance(80)
        assert tidy.ticks == ["00:01"]
    await clock.advance(50)
    assert await ledger(scheduler) == [
        "00:01 succeeded",
        "00:02 missed",
        "00:03 succeeded",
        "00:04 succeeded",
    ]
    assert len(events(scheduler_log, "database.unavailable")) == 1
    assert len(events(scheduler_log, "database.available")) == 1


@pytest.mark.stages("sqlite", "postgres")
async def test_results_are_held_and_written_when_it_returns(outage, start, clock):
    scheduler = await start(
        Probe(cron=ONCE, takes=5), Probe("bad", ONCE, takes=5, raises=KeyError(), retries=1)
    )
    await clock.advance(61)
    with outage():
        await clock.advance(10)
    await clock.advance(90)
    (record,) = await scheduler.history("tidy")
    assert (record.status, record.duration_ms) == ("succeeded", 5000)
    assert await ledger(scheduler, "bad") == ["00:01 failed", "00:01 #2 failed"]


async def test_an_outage_longer_than_the_lease_kills_nobody(outage, start, database, clock, scheduler_log):
    tidy = Probe(cron=ONCE, takes=100)
    scheduler, _ = [await start(tidy, database=database, lease=24) for _ in range(2)]
    await clock.advance(61)
    with outage():
        await clock.advance(40)
    await clock.advance(60)
    assert await ledger(scheduler) == ["00:01 succeeded"]
    assert events(scheduler_log, "process.dead") == []


@pytest.mark.stages("sqlite", "postgres")
async def test_only_time_with_a_writable_database_counts_against_the_dead(outage, start, clock):
    first = await start(tidy := Probe(cron=ONCE, takes=200), lease=24)
    await clock.advance(61)
    await crash(first)
    second = await start(tidy, lease=24)
    with outage():
        await clock.advance(30)
    await clock.advance(20)
    assert await ledger(second) == ["00:01 running"]
    await clock.advance(10)
    assert await ledger(second) == ["00:01 interrupted"]


async def test_a_shutdown_ends_all_the_same_and_says_what_it_could_not_write(
    outage, start, clock, scheduler_log
):
    scheduler = await start(Probe(cron=ONCE, takes=2), shutdown_timeout=5)
    await clock.advance(61)
    with outage():
        await scheduler.stop()
    assert [entry["results"] for entry in events(scheduler_log, "shutdown.not_recorded")] == [1]


@pytest.mark.stages("sqlite", "postgres", "bullmq")
@pytest.mark.parametrize("every", [2, 3, 5])
async def test_a_commit_whose_answer_is_lost_neither_loses_nor_repeats_a_run(
    start, database_url, clock, every
):
    class Flaky(Database):
        commits = None

        async def transact(self, work):
            result = await super().transact(work)
            if self.commits is not None and asyncio.current_task() is not test:
                self.commits += 1
                if self.commits % every == 0:
                    raise ConnectionResetError
            return result

    test, database = asyncio.current_task(), Flaky(database_url, synced=False)
    report = Probe("report", None, takes=2, raises=KeyError(), retries=1, retry_delay=1)
    scheduler = await start(report, database=database, concurrency=2)
    for key in "abcde":
        await scheduler.put_schedule(key, job="report", cron=ONCE)
    database.commits = 0
    await clock.advance(115)
    database.commits = None
    await clock.advance(30)
    for key in "abcde":
        assert await ledger(scheduler, key) == ["00:01 failed", "00:01 #2 failed"]
    assert (len(report.runs), report.most_active) == (10, 2)
    await scheduler.stop()
    await database.close()


async def test_health_is_down_while_the_database_cannot_be_read(make_scheduler, outage, database):
    scheduler = make_scheduler(database=database)
    assert (await scheduler.health()).status == "ok"
    if database.path:
        await database.close()
        database.path.write_bytes(b"not a database" * 100)
        health = await scheduler.health()
    else:
        with outage():
            health = await scheduler.health()
    assert (health.status, health.heartbeat_age, health.database_id) == ("down", None, None)
    assert [(problem.key, problem.critical) for problem in health.problems] == [("database", True)]


async def test_a_fault_of_ours_in_the_loop_shows_as_ours(start, clock, scheduler_log, monkeypatch):
    await start(tidy := Probe())
    with monkeypatch.context() as patch:
        patch.setattr("scheduler.store.schedules.due.outlook", None)
        await clock.advance(70)
    await clock.advance(5)
    (entry,) = events(scheduler_log, "loop.failed")
    assert isinstance(entry["exc_info"], TypeError)
    assert (events(scheduler_log, "database.unavailable"), tidy.ticks) == ([], ["00:01"])


async def test_a_jobs_own_files_and_sockets_are_no_outage(start, tmp_path):
    @job("load")
    def load(run):
        for read in ((tmp_path / "a.csv").read_text, lambda: sqlite3.connect(tmp_path / "no" / "b.db")):
            try:
                read()
            except Exception as error:
                run.pass_over("file", error)
        run.pass_over("host", ConnectionRefusedError())

    run = await (await start(load)).run_now("load", wait=True)
    assert (run.status, run.bad_rows) == ("succeeded", 3)


@pytest.mark.stages("sqlite", "postgres")
async def test_jobs_that_hold_every_connection_starve_neither_the_lease_nor_the_loop(
    start, clock, scheduler_log
):
    scheduler = await start(tidy := Probe(), lease=12)
    # The alerter does wait for a connection, and the clock would wait ten seconds for that.
    clock._patience = 2
    async with AsyncExitStack() as stack:
        for _ in range(30 if scheduler.database.path else 15):
            await stack.enter_async_context(scheduler.database.read())
        await clock.advance(70)
        assert tidy.ticks == ["00:01"]
    assert events(scheduler_log, "lease.not_renewed") == []


async def test_the_lease_and_the_loop_wait_for_one_writer_and_not_for_the_crowd(database):
    async def write(name):
        if name == "urgent":
            database.put_first()
        await database.transact(lambda _: order.append(name))

    order = []
    await asyncio.gather(*map(write, [*["job"] * 20, "urgent"]))
    assert order.index("urgent") == 1
