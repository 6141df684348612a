"""Runs without a schedule."""

import asyncio
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime, timedelta

import pytest

from scheduler import (
    AlreadyRunning,
    Clock,
    InvalidArgument,
    UnknownName,
    job,
)
from scheduler.store.tables import runs
from scheduler.testing import crash
from tests.support.ledger import (
    HOURLY,
    MONDAY,
    QUIET,
    YEARLY,
    Probe,
    at,
    execute,
    ledger,
    problems,
    statuses,
)


def nested(depth):
    value = {}
    for _ in range(depth - 1):
        value = {"in": value}
    return value


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_it_runs_now_after_a_delay_or_at_an_instant_also_across_a_restart(start, clock):
    scheduler = await start(nudge := Probe("nudge", None))
    queued = await scheduler.enqueue(nudge.job, args={"order": 7}, delay=timedelta(hours=2), key="order-7")
    assert await scheduler.history(schedule="order-7") == [
        replace(queued, why_waiting="It is due at 2026-01-05 02:00:00 UTC.")
    ]
    await scheduler.enqueue("nudge", at=at("01:00"))
    for past in ({}, {"at": MONDAY - timedelta(days=1)}, {"delay": -5}):
        await scheduler.enqueue("nudge", **past)
    await clock.advance()
    await crash(scheduler)
    scheduler = await start(nudge)
    done = await scheduler.wait(queued.id)
    assert nudge.ticks == nudge.starts == ["00:00"] * 3 + ["01:00", "02:00"]
    assert (nudge.runs[-1].args, nudge.runs[-1].schedule, nudge.runs[-1].manual) == (
        {"order": 7},
        "order-7",
        False,
    )
    assert (done.id, done.status, done.origin) == (queued.id, "succeeded", "enqueued")


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_a_key_replaces_the_run_that_waits_and_never_overlaps(start, clock, scheduler_log):
    scheduler = await start(nudge := Probe("nudge", None, takes=100))
    for version in range(5):
        await scheduler.enqueue("nudge", args={"v": version}, delay=60, key="k")
        await clock.advance(30 if version < 2 else 65 if version == 2 else 0)
    await clock.advance(minutes=10)
    assert [run.args["v"] for run in nudge.runs] == [2, 4]
    assert (nudge.starts, nudge.most_active) == (["00:02", "00:03:40"], 1)
    assert [entry for entry in scheduler_log if entry["log_level"] == "error"] == []


@pytest.mark.stages("sqlite", "postgres")
async def test_a_key_belongs_to_its_job_and_cancels_every_jobs(start, clock):
    scheduler = await start(
        invoice := Probe("invoice", None, takes=9), nudge := Probe("nudge", None, takes=9)
    )
    queued = [await scheduler.enqueue(each.job, key="order-7", delay=60) for each in (invoice, nudge)]
    assert [(await scheduler.wait(run.id)).job for run in queued] == ["invoice", "nudge"]
    assert invoice.starts == nudge.starts == ["00:01"]
    for each in (invoice, nudge):
        await scheduler.enqueue(each.job, key="order-7", delay=60)
    await scheduler.cancel("order-7")
    assert [run.status for run in await scheduler.history(schedule="order-7", limit=2)] == ["cancelled"] * 2


@pytest.mark.stages("postgres")
@pytest.mark.parametrize("cancels", [False, True])
async def test_no_cycle_waits_for_a_transaction_that_holds_a_key(start, clock, cancels):
    nudge = Probe("nudge", None, takes=10, raises=KeyError(), retries=1, retry_delay=3600)
    scheduler = await start(nudge, tidy := Probe())
    await scheduler.enqueue("nudge", {"v": 1}, key="k")
    await clock.advance(1)
    async with scheduler.database.write() as connection:
        await scheduler.enqueue("nudge", {"v": 2}, key="k", connection=connection)
        await clock.advance(minutes=3)
        if cancels:
            assert await scheduler.cancel("k", connection=connection)
        await clock.advance(minutes=2)
        assert len(tidy.finished) == 5
    await clock.advance(1)
    ends = ["failed", "cancelled", "cancelled"] if cancels else ["failed", "running", "skipped"]
    assert await statuses(scheduler, "nudge") == ends


@pytest.mark.stages("sqlite", "postgres")
async def test_arguments_keep_their_order(start, clock):
    scheduler = await start(nudge := Probe("nudge", None))
    await scheduler.enqueue("nudge", args := {"z": 1, "a": {"y": 2, "b": 3}})
    await scheduler.enqueue_many("nudge", [args])
    for each in (dict(sorted(args.items())), args):
        await scheduler.put_schedule("r", job="nudge", cron="1 0 * * *", args=each)
    await clock.advance(60)
    assert [str(run.args) for run in nudge.runs] == [str(args)] * 3


@pytest.mark.stages("sqlite", "postgres")
async def test_many_are_stored_in_pieces_in_their_order(start, clock, monkeypatch):
    monkeypatch.setattr("scheduler.store.runs.one_offs.PIECE", 300)
    scheduler = await start(nudge := Probe("nudge", None), concurrency=1)
    assert await scheduler.enqueue_many("nudge", ({"n": n} for n in range(10))) == 10
    await clock.advance()
    assert [run.args["n"] for run in nudge.runs] == [*range(10)]


async def test_a_crash_takes_as_long_as_its_process_was_seen_to_live(start, clock):
    scheduler = await start(nudge := Probe("nudge", None, takes=100))
    await scheduler.enqueue("nudge")
    await clock.advance(19)
    await crash(scheduler, same_host=True)
    await clock.advance(minutes=5)
    (run,) = await (await start(nudge)).history("nudge")
    assert (run.status, run.duration_ms) == ("interrupted", 19_000)


@pytest.mark.stages("sqlite", "postgres")
async def test_a_retry_gives_way_to_a_newer_run_of_its_key(start, clock):
    scheduler = await start(nudge := Probe("nudge", None, takes=10, raises=KeyError(), retries=1))
    for version, pause in enumerate((5, 20, 300)):
        await scheduler.enqueue("nudge", args={"v": version}, key="k")
        await clock.advance(pause)
    assert [(run.args["v"], run.attempt) for run in nudge.runs] == [(0, 1), (1, 1), (2, 1), (2, 2)]
    assert (await statuses(scheduler, "nudge")).count("skipped") == 2


@pytest.mark.stages("sqlite", "postgres")
async def test_of_many_who_enqueue_one_key_at_once_one_run_waits(make_scheduler):
    schedulers = [make_scheduler(Probe("nudge", None)) for _ in range(3)]
    await asyncio.gather(*(each.enqueue("nudge", key="k") for each in schedulers * 4))
    assert await statuses(schedulers[0], "nudge") == ["queued"]


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_jobs_take_turns_in_the_pool_each_oldest_first(start, clock):
    order = []

    async def work(run):
        order.append(run.args["n"])
        await clock.sleep(100)

    scheduler = await start(job("a")(work), job("b")(work), concurrency=1, queue_url=None)
    await scheduler.put_schedule("s", job="a", cron="1 0 * * *", args={"n": 3})
    for name, n, delay in (("b", 4, 70), ("a", 0, 0), ("b", 1, 10), ("a", 2, 20)):
        await scheduler.enqueue(name, args={"n": n}, delay=delay)
    await clock.advance(minutes=10)
    assert order == [0, 1, 2, 4, 3]


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("commits", [True, False])
async def test_every_call_joins_the_callers_transaction(start, clock, commits):
    scheduler = await start(nudge := Probe("nudge", None), tidy := Probe(cron=YEARLY))
    waiting = await scheduler.enqueue("nudge", args={"n": "cancelled"}, delay=60)
    with suppress(KeyError):
        async with scheduler.database.write() as connection:
            await scheduler.enqueue("nudge", args={"n": 1}, connection=connection)
            assert (
                await scheduler.enqueue_many("nudge", ({"n": n} for n in (2, 3)), connection=connection) == 2
            )
            assert await scheduler.cancel(waiting.id, connection=connection)
            await scheduler.run_now("tidy", connection=connection)
            if not commits:
                raise KeyError
    await clock.advance(60)
    assert sorted(run.args["n"] for run in nudge.runs) == ([1, 2, 3] if commits else ["cancelled"])
    assert len(tidy.runs) == commits


async def test_a_call_without_the_connection_inside_a_transaction_fails_instead_of_hanging(start):
    scheduler = await start(Probe("nudge", None))
    async with scheduler.database.write() as connection:
        with pytest.raises(RuntimeError, match="pass on its connection"):
            await scheduler.enqueue("nudge")
        with pytest.raises(InvalidArgument, match="commit, then"):
            await scheduler.run_now("nudge", wait=True, connection=connection)


@pytest.mark.stages("sqlite", "postgres")
async def test_wait_follows_the_attempts_of_one_run(start):
    scheduler = await start(Probe("nudge", None, takes=5, raises=KeyError(), retries=2))
    queued = await scheduler.enqueue("nudge")
    with pytest.raises(TimeoutError, match=f"run {queued.id} is still"):
        await scheduler.wait(queued.id, timeout=30)
    last = await scheduler.wait(queued.id, timeout=600)
    assert (last.status, last.attempt, last.run_id) == ("failed", 3, queued.id)
    with pytest.raises(UnknownName, match="unknown run '999'"):
        await scheduler.wait(999)


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("way_out", ["retry", "dismiss"])
async def test_one_that_failed_for_good_is_a_problem_until_it_is_dealt_with(start, clock, way_out):
    nudge = Probe("nudge", YEARLY, raises=KeyError(), retries=1, critical=True)
    scheduler = await start(nudge, history_days=0.001)
    failed = await scheduler.enqueue("nudge")
    await clock.advance(1)
    assert await problems(scheduler) == {}
    await clock.advance(60)
    nudge.raises = None
    await scheduler.enqueue("nudge")
    await clock.advance(minutes=5)
    await scheduler.prune_history()
    assert {key: each.critical for key, each in (await problems(scheduler)).items()} == {
        "runs-failed:nudge": True
    }
    kept, first = await scheduler.history("nudge")
    assert kept.run_id == first.id == failed.id
    await getattr(scheduler, way_out)(kept.id)
    await clock.advance(1)
    assert await problems(scheduler) == {}
    assert len(nudge.finished) == (2 if way_out == "retry" else 1)


@pytest.mark.stages("sqlite", "bullmq")
async def test_only_a_run_that_ended_without_success_is_retried(start, clock):
    scheduler = await start(tidy := Probe(cron=HOURLY, takes=10, raises=KeyError()))
    await clock.advance_to(at("01:00"))
    (run,) = await scheduler.history("tidy")
    with pytest.raises(AlreadyRunning, match="still running"):
        await scheduler.retry(run.id)
    await clock.advance(60)
    tidy.raises = None
    await scheduler.pause("tidy")
    await scheduler.wait((await scheduler.retry(run.id)).id)
    assert await ledger(scheduler) == ["01:00 failed", "01:00 #2 succeeded"]
    with pytest.raises(InvalidArgument, match="has succeeded"):
        await scheduler.retry(run.id)


@pytest.mark.stages("sqlite", "postgres", "bullmq")
@pytest.mark.parametrize(
    ("idempotent", "ends"), [(True, ["interrupted", "succeeded"]), (False, ["interrupted"])]
)
async def test_a_crash_repeats_only_an_idempotent_one(start, clock, idempotent, ends):
    scheduler = await start(nudge := Probe("nudge", None, takes=10, idempotent=idempotent))
    await scheduler.enqueue("nudge", key="k")
    await clock.advance(1)
    await crash(scheduler)
    scheduler = await start(nudge)
    await clock.advance(100)
    assert await statuses(scheduler, "nudge") == ends
    assert list(await problems(scheduler)) == ([] if idempotent else ["runs-failed:nudge"])


@pytest.mark.stages("sqlite", "postgres")
async def test_it_is_pruned_by_when_it_ended_and_never_while_it_waits(make_scheduler, clock):
    scheduler = make_scheduler(Probe("nudge", None), crons=QUIET)
    for key, days in (("far", 400), ("cancelled", 400), ("overdue", 0)):
        await scheduler.enqueue("nudge", delay=timedelta(days=days), key=key)
    await scheduler.cancel("cancelled")
    await clock.advance(days=399)
    await scheduler.confirm_date()
    assert await scheduler.prune_history() == 1
    assert "1 one-off run of nudge" in (await problems(scheduler))["runs-overdue:nudge"].summary
    async with scheduler:
        await clock.advance(days=2)
    await scheduler.prune_history()
    assert await statuses(scheduler, "nudge") == ["succeeded"] * 2
    assert "runs-overdue:nudge" not in await problems(scheduler)


async def test_one_that_waited_longer_than_catch_up_is_missed_and_a_problem(make_scheduler, start, clock):
    await make_scheduler(nudge := Probe("nudge", None, catch_up=60)).enqueue("nudge")
    await clock.advance(61)
    scheduler = await start(nudge)
    assert (await statuses(scheduler, "nudge"), nudge.runs) == (["missed"], [])
    assert list(await problems(scheduler)) == ["runs-failed:nudge"]


@pytest.mark.parametrize(
    ("bad", "says"),
    [
        ({"at": datetime.fromisoformat("2026-01-06T09:00")}, "at is 2026-01-06T09:00:00, a naive datetime"),
        ({"at": "tomorrow"}, "at is 'tomorrow': use an aware datetime"),
        ({"at": MONDAY, "delay": 5}, "give one of the two"),
        ({"delay": "2h"}, "delay is '2h': use seconds"),
        ({"delay": float("nan")}, "delay is nan"),
        ({"job": "nduge"}, "did you mean 'nudge'"),
        ({"key": ""}, "invalid key"),
        ({"args": {"text": "x" * 70_000}}, "pass an id"),
        ({"args": nested(101)}, "nested over 100 deep"),
        ({"args": nested(5000)}, "nested over 100 deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_bad_input_is_named_and_stores_nothing(make_scheduler, bad, says):
    scheduler = make_scheduler(Probe("nudge", None))
    with pytest.raises((InvalidArgument, UnknownName), match=says):
        await scheduler.enqueue(**{"job": "nudge"} | bad)
    if "args" in bad:
        with pytest.raises(InvalidArgument, match=f"item 1 .*{says}"):
            await scheduler.enqueue_many("nudge", [nested(100), bad["args"], {}])
    assert await scheduler.history() == []


async def test_a_result_too_deep_is_not_kept_and_one_stored_before_the_limit_can_be_read(start):
    scheduler = await start(job("deep")(lambda run: nested(run.args["depth"])))
    ends = [await scheduler.wait((await scheduler.enqueue("deep", {"depth": n})).id) for n in (100, 900)]
    assert [run.status for run in ends] == ["succeeded"] * 2
    assert "nested over 100 deep" in ends[1].note
    await execute(scheduler, runs.update().values(result=(text := '{"a":' * 900 + "1" + "}" * 900)))
    assert asdict((await scheduler.history("deep"))[0])["metrics"] == {"json": text}


@pytest.mark.stages("sqlite", "postgres")
async def test_a_commit_elsewhere_wakes_an_idle_process(make_scheduler, monkeypatch):
    monkeypatch.setattr("scheduler.engine.loop.POLL", 3600)
    async with make_scheduler(nudge := Probe("nudge", None), clock=Clock(), crons=QUIET, lease=3600):
        elsewhere = make_scheduler(nudge, clock=Clock())
        for _ in range(2):
            assert (await elsewhere.wait((await elsewhere.enqueue("nudge")).id, 30)).status == "succeeded"
