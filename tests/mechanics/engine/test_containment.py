"""Nothing that a job raises or returns reaches the server."""

import asyncio
import sys
from contextvars import ContextVar

import pytest
import sqlalchemy as sa

from scheduler import job
from scheduler.monitoring.alerts import Alerter
from tests.support.ledger import HOURLY, MINUTELY, Probe, at, events, ledger, logging_through, problems


class Unprintable(Exception):
    def __str__(self):
        raise SystemExit

    __repr__ = __str__


class Untrue(Exception):
    def __len__(self):
        return 0


ERRORS = {
    "ValueError: bad": lambda: ValueError("bad"),
    "SystemExit: 3": lambda: SystemExit(3),
    "KeyboardInterrupt": KeyboardInterrupt,
    "CancelledError": asyncio.CancelledError,
    "GeneratorExit": GeneratorExit,
    "TimeoutError: its own": lambda: TimeoutError("its own"),
    "BaseExceptionGroup: several": lambda: BaseExceptionGroup("several", [SystemExit(), ValueError()]),
    "Unprintable: (its message cannot be printed)": Unprintable,
    "Untrue: empty": lambda: Untrue("empty"),
    "ValueError: \\0 \\udc80": lambda: ValueError("\0 \udc80"),
    "ValueError: xxx": lambda: ValueError("x" * 1_000_000),
}


@pytest.mark.parametrize("recorded", ERRORS)
async def test_a_failure_is_logged_and_recorded_and_the_schedule_goes_on(
    start, clock, scheduler_log, recorded
):
    async def on_the_loop(run):
        raise ERRORS[recorded]()

    def in_a_thread(run):
        raise ERRORS[recorded]()

    jobs = [job(function.__name__, MINUTELY)(function) for function in (on_the_loop, in_a_thread)]
    scheduler = await start(*jobs)
    await clock.advance(120)
    for name in ("on_the_loop", "in_a_thread"):
        assert await ledger(scheduler, name) == ["00:01 failed", "00:02 failed"]
        record = (await scheduler.history(name))[-1]
        assert record.error.startswith(recorded)
        assert name in record.stack
        assert len(record.error + record.stack) < 30_000
        entry = next(entry for entry in events(scheduler_log, "run.failed") if entry["job"] == name)
        assert (entry["tick"], entry["run"]) == (at("00:01").isoformat(), record.id)
        assert (entry["log_level"], entry["error"], entry["exception"]) == (
            "error",
            record.error,
            record.stack,
        )
        assert recorded in (await problems(scheduler))[f"job-failed:{name}"].summary


async def exits():
    sys.exit(1)


async def exits_in_a_child_task(run):
    await asyncio.gather(exits())


async def exits_in_a_task_group(run):
    async with asyncio.TaskGroup() as group:
        group.create_task(exits())


async def exits_in_a_borrowed_thread(run):
    await asyncio.to_thread(sys.exit, 1)


async def cancels_itself(run):
    asyncio.current_task().cancel()
    await asyncio.Event().wait()


async def recurses(run):
    await recurses(run)


def stops_iterating(run):
    next(iter(()))


async def fails_inside_a_transaction(run):
    async with run.scheduler.database.write() as connection:
        await connection.execute(sa.text("SELECT * FROM no_such_table"))


@pytest.mark.parametrize(
    "function",
    [
        exits_in_a_child_task,
        exits_in_a_task_group,
        exits_in_a_borrowed_thread,
        cancels_itself,
        recurses,
        stops_iterating,
        fails_inside_a_transaction,
    ],
)
async def test_other_ways_to_fail(start, clock, function):
    scheduler = await start(job("tidy", MINUTELY)(function))
    await clock.advance(120)
    assert await ledger(scheduler) == ["00:01 failed", "00:02 failed"]


def circular():
    value = {}
    value["self"] = value
    return value


@pytest.mark.parametrize(
    "value",
    [object(), {"ratio": float("nan")}, circular(), {"text": "x" * 1_100_000}],
    ids=["object", "nan", "circular", "huge"],
)
async def test_work_whose_result_cannot_be_kept_has_succeeded_with_a_note(start, clock, value):
    scheduler = await start(job("tidy", MINUTELY, retries=1, retry_delay=1)(lambda run: value))
    await clock.advance(120)
    assert await ledger(scheduler) == ["00:01 succeeded", "00:02 succeeded"]
    assert "Its result was not kept" in (await scheduler.history("tidy"))[0].note


@pytest.mark.parametrize(
    ("value", "metrics"),
    [(None, {}), (0, {"result": 0}), ({"odd": "\0\udc80"}, {"odd": "\0\udc80"})],
    ids=ascii,
)
async def test_a_result_becomes_the_runs_metrics(start, value, metrics):
    run = await (await start(job("tidy")(lambda run: value))).run_now("tidy", wait=True)
    assert (run.status, run.metrics) == ("succeeded", metrics)


async def test_an_error_in_the_error_handler_costs_no_verdict(start, clock, monkeypatch):
    monkeypatch.setattr(Alerter, "job_failed", lambda *_: sys.exit(1))
    scheduler = await start(Probe(raises=ValueError()))
    await clock.advance(120)
    assert await ledger(scheduler) == ["00:01 failed", "00:02 failed"]


async def test_a_log_that_cannot_be_written_costs_no_tick(start, clock):
    def broken(*_, **__):
        raise BrokenPipeError

    scheduler = await start(Probe(takes=90, raises=ValueError()))
    with logging_through(broken):
        await clock.advance(190)
    assert await ledger(scheduler) == ["00:01 failed", "00:02 skipped", "00:03 running"]


async def test_one_runs_context_variables_do_not_reach_the_next(start, clock):
    member, seen = ContextVar("member", default=None), []

    @job("tidy", MINUTELY)
    async def tidy(run):
        seen.append(member.get())
        member.set(run.id)

    await start(tidy)
    await clock.advance(120)
    assert seen == [None, None]


async def test_a_bad_row_degrades_health_until_a_clean_run(start, clock):
    @job("tidy", HOURLY)
    async def tidy(run):
        for row in range(30 if run.tick == at("01:00") else 0):
            run.pass_over(f"session {row}", KeyError("zone"))

    scheduler = await start(tidy)
    await clock.advance(hours=1)
    (record,) = await scheduler.history("tidy")
    assert (record.status, record.bad_rows) == ("succeeded", 30)
    assert "session 0: KeyError" in (await problems(scheduler))["job-bad-rows:tidy"].summary
    await clock.advance(hours=1)
    assert await problems(scheduler) == {}


async def test_an_outage_is_no_bad_row(start):
    outage = sa.exc.OperationalError("UPDATE", {}, Exception("disk full"))
    scheduler = await start(job("tidy")(lambda run: run.pass_over("session 1", outage)))
    record = await scheduler.run_now("tidy", wait=True)
    assert (record.status, record.bad_rows) == ("failed", 0)
