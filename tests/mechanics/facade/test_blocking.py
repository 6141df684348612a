"""Calls from blocking code, from several threads and event loops, and the host's log and engine."""

import asyncio
import ctypes
import inspect
import logging
import os
import re
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import sqlalchemy as sa
import structlog
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.orm import Session

from scheduler import InvalidArgument, Scheduler, SchedulerError, job, migrations
from scheduler.hosts.background import Background
from scheduler.testing import make_run
from tests.support.ledger import MONDAY, YEARLY, Probe

echo = job("echo")(lambda run: run.args)


@pytest.fixture
def scheduler(database_url):
    scheduler = Scheduler(database_url, [echo, Probe(cron=YEARLY).job])
    yield scheduler
    scheduler.sync.stop()


def blocking_engine(url, driver="psycopg", **options):
    return sa.create_engine(
        url.replace("postgresql:", f"postgresql+{driver}:"), poolclass=sa.NullPool, **options
    )


def test_every_call_has_its_blocking_twin(scheduler):
    calls = {name for name, _ in inspect.getmembers(Scheduler, inspect.iscoroutinefunction) if name[0] != "_"}
    assert calls - {*dir(scheduler.sync)} == {"start"}


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("how", ["sync", "asyncio.run"])
def test_calls_come_from_many_threads_at_once(scheduler, how):
    async def awaited(number):
        await scheduler.put_schedule(str(number), job="echo", cron=YEARLY)
        return await scheduler.wait((await scheduler.enqueue("echo", {"n": number})).id, 60)

    def call(number):
        if how == "sync":
            return scheduler.sync.wait(scheduler.sync.enqueue("echo", {"n": number}).id, 60)
        return asyncio.run(awaited(number))

    scheduler.start_in_thread()
    with ThreadPoolExecutor(10) as threads:
        assert [run.metrics["n"] for run in threads.map(call, range(30))] == [*range(30)]


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.empty_database
@pytest.mark.parametrize("driver", ["psycopg", "psycopg2"])
@pytest.mark.parametrize("written", [False, True], ids=["first statement", "after a write"])
def test_calls_join_a_blocking_transaction_even_as_the_first_ever(database_url, tmp_path, driver, written):
    (tmp_path / "data").mkdir()
    with (engine := blocking_engine(database_url, driver)).begin() as connection:
        connection.exec_driver_sql("CREATE TABLE orders (id INTEGER)")
    scheduler = Scheduler(engine, [echo])
    for end in (Session.rollback, Session.commit):
        with Session(engine) as session:
            if written:
                session.execute(sa.text("INSERT INTO orders VALUES (1)"))
            run = scheduler.sync.enqueue(
                "echo", {"end": end.__name__}, key="k", connection=session.connection()
            )
            scheduler.sync.put_schedule(end.__name__, job="echo", every=3600, connection=session.connection())
            with pytest.raises(InvalidArgument, match=r"session\.connection"):
                scheduler.sync.cancel("k", connection=session)
            end(session)
    scheduler.start_in_thread()
    assert scheduler.sync.wait(run.id, 30).metrics == {"end": "commit"}
    assert (len(scheduler.sync.history("echo")), [each.key for each in scheduler.sync.schedules()]) == (
        1,
        ["commit"],
    )
    scheduler.sync.stop()


async def test_a_plain_job_uses_sync_and_is_told_if_it_forgets(start):
    jobs = {
        "right": lambda run: run.scheduler.sync.pause("tidy").paused,
        "own-loop": lambda run: asyncio.run(run.scheduler.resume("tidy")).paused,
        "forgets": lambda run: run.scheduler.pause("tidy") and None,
    }
    scheduler = await start(Probe(), *(job(name)(work) for name, work in jobs.items()))
    right, own_loop, forgets = [await scheduler.run_now(name, wait=True) for name in jobs]
    assert (right.metrics, own_loop.metrics) == ({"result": True}, {"result": False})
    assert "call scheduler.sync.pause() instead" in forgets.error
    with pytest.raises(RuntimeError, match="await it instead"):
        scheduler.sync.pause("tidy")


def test_a_start_whose_loop_ends_says_so_and_can_be_put_right(scheduler):
    with pytest.warns(RuntimeWarning, match="start_in_thread"):
        asyncio.run(scheduler.start())
    scheduler.start_in_thread()
    assert scheduler.sync.run_now("tidy", wait=True).status == "succeeded"


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_has_connections_of_its_own(scheduler):
    scheduler.sync.migrate()
    if not (child := os.fork()):
        with suppress(Exception):
            scheduler.sync.enqueue("echo")
            os._exit(0)
        os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert len(scheduler.sync.history("echo")) == 1


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.empty_database
@pytest.mark.filterwarnings("ignore:Skipped unsupported reflection")
async def test_a_read_on_the_hosts_connection_leaves_a_whole_schema_and_takes_no_lock(database, tmp_path):
    (tmp_path / "data").mkdir()
    engine, statements = create_async_engine(database.url), []
    sa.event.listen(engine.sync_engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    scheduler = Scheduler(engine)
    async with engine.connect() as connection:
        for _ in range(2):
            assert await scheduler.schedule("x", connection=connection) is None
    assert [
        sql for sql in statements if not re.search("FROM scheduler_(schedules|identity)|database_list", sql)
    ] == []
    async with scheduler, engine.connect() as connection:
        options = {"include_name": migrations.include_name}
        assert (
            await connection.run_sync(
                lambda on: compare_metadata(MigrationContext.configure(on, opts=options), sa.MetaData())
            )
            == []
        )
    await engine.dispose()


def test_an_old_sqlite_is_refused(database_url, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(SchedulerError, match=r"RETURNING, which came in 3\.35"):
        Scheduler(database_url)


async def test_without_structlog_the_events_obey_logging(start, caplog, monkeypatch):
    monkeypatch.setattr(structlog, "is_configured", lambda: False)
    caplog.set_level(logging.WARNING, "scheduler")
    await (await start(Probe(cron=YEARLY, raises=KeyError("a\nb")))).run_now("tidy", wait=True)
    record, *others = [each for each in caplog.records if each.name.startswith("scheduler")]
    assert all(each.levelno >= logging.WARNING for each in others)
    assert (record.name, record.levelname, record.event) == ("scheduler", "ERROR", "run.failed")
    assert record.getMessage().startswith("run.failed job='tidy'") and "Traceback" in caplog.text


async def test_a_jobs_body_runs_alone():
    await (tidy := Probe()).job(make_run(args={"a": (1,)}, tick=MONDAY, context="mine"))
    (run,) = tidy.finished
    assert (run.args, run.tick, run.context) == ({"a": [1]}, MONDAY, "mine")
    with pytest.raises(AttributeError, match=r"make_run\(scheduler="):
        await run.scheduler.pause("tidy")


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("other", ["sqlite://", "sqlite:///{folder}/other.db", "{server}/postgres"])
def test_a_connection_to_another_database_is_refused(scheduler, database_url, stage, tmp_path, other):
    if stage == "sqlite" and "server" in other:
        Scheduler(other := f"sqlite:///{tmp_path}/migrated.db").sync.migrate()
    engine = blocking_engine(other.format(folder=tmp_path, server=database_url.rpartition("/")[0]))
    with engine.connect() as connection, pytest.raises(InvalidArgument, match="the scheduler's own database"):
        scheduler.sync.enqueue("echo", connection=connection)


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="only Linux lists a process's threads")
def test_the_loops_thread_is_gone_when_gunicorns_master_goes_on_to_fork():
    async def linger():
        """In C, after Python has let go of the thread, as greenlet does."""
        libc, key = ctypes.CDLL(None), ctypes.c_uint()
        libc.pthread_key_create(ctypes.byref(key), libc.usleep)
        libc.pthread_setspecific(key, ctypes.c_void_p(100_000))
        return Path(f"/proc/self/task/{threading.get_native_id()}")

    thread = (background := Background()).run(linger())
    assert thread.exists()
    background.close()
    assert not thread.exists()
