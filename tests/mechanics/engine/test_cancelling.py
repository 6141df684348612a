"""Cancelling, from this process or another."""

import asyncio
import threading

import pytest

from scheduler import (
    Clock,
    job,
)
from scheduler.testing import crash
from tests.support.ledger import (
    Probe,
    ledger,
    problems,
    statuses,
    stubborn,
)


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("by", ["id", "key"])
@pytest.mark.parametrize("delay", [0, 60], ids=["running", "waiting"])
async def test_a_cancelled_run_has_no_retry_and_is_no_problem(start, make_scheduler, clock, by, delay):
    scheduler = await start(convert := Probe("convert", None, takes=100, retries=3, critical=True))
    run = await scheduler.enqueue("convert", key="k", delay=delay)
    await clock.advance(10)
    target = run.id if by == "id" else "k"
    assert await make_scheduler().cancel(target)
    await clock.advance(2)
    assert convert.active == 0
    await clock.advance(minutes=10)
    assert (await statuses(scheduler, "convert"), convert.finished) == (["cancelled"], [])
    assert [each.cancelled for each in convert.runs] == ([] if delay else [True])
    assert await problems(scheduler) == {}
    assert [await scheduler.cancel(each) for each in (target, "nothing", 10**30)] == [False] * 3


async def test_a_schedules_key_cancels_its_run_and_the_schedule_goes_on(start, clock):
    scheduler = await start(Probe(takes=50))
    await clock.advance(70)
    assert await scheduler.cancel("tidy")
    await clock.advance(105)
    assert await ledger(scheduler) == ["00:01 cancelled", "00:02 succeeded"]


@pytest.mark.stages("sqlite", "postgres")
async def test_the_first_id_cancels_a_retry_that_waits(start, clock):
    scheduler = await start(Probe("convert", None, raises=KeyError(), retries=1))
    run = await scheduler.enqueue("convert")
    await clock.advance(1)
    assert await scheduler.cancel(run.id)
    assert await statuses(scheduler, "convert") == ["failed", "cancelled"]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_run_whose_process_dies_before_it_sees_the_request_is_not_repeated(start, clock):
    scheduler = await start(convert := Probe("convert", None, takes=100, idempotent=True))
    run = await scheduler.enqueue("convert")
    await clock.advance(1)
    await crash(scheduler)
    await scheduler.cancel(run.id)
    await start(convert)
    await clock.advance(minutes=5)
    assert await statuses(scheduler, "convert") == ["cancelled"]


async def test_a_plain_job_sees_it(make_scheduler):
    began = threading.Event()

    @job("convert")
    def convert(run):
        while not run.cancelled:
            began.set()
            threading.Event().wait(0.01)

    async with make_scheduler(convert, clock=Clock()) as scheduler:
        run = await scheduler.enqueue("convert")
        await asyncio.to_thread(began.wait, 30)
        await make_scheduler(clock=Clock()).cancel(run.id)
        ended = await scheduler.wait(run.id, 30)
    assert (ended.status, ended.stuck) == ("cancelled", False)


@pytest.mark.stages("sqlite", "postgres")
async def test_work_that_will_not_stop_keeps_its_key_and_gives_its_slot_back(start, clock):
    release = asyncio.Event()
    scheduler = await start(stubborn(clock, release), other := Probe("other", None), concurrency=1)
    await scheduler.enqueue("tidy", key="k")
    await clock.advance(1)
    await scheduler.cancel("k")
    await scheduler.enqueue("tidy", key="k")
    await scheduler.enqueue("other", key="free")
    await clock.advance(30)
    assert (len(other.runs), await statuses(scheduler, "tidy")) == (1, ["cancelled", "queued"])
    assert list(await problems(scheduler)) == ["job-stuck:tidy"]
    release.set()
    await clock.advance(1)
    assert await statuses(scheduler, "tidy") == ["cancelled", "succeeded"]
    assert await problems(scheduler) == {}


async def test_only_so_many_stuck_runs_give_their_slots_back(start, clock, monkeypatch):
    monkeypatch.setattr("scheduler.engine.seats.MOST_STUCK", 4)
    scheduler = await start(stubborn(clock, release := asyncio.Event(), timeout=1))
    await scheduler.enqueue_many("tidy", [{}] * 9)
    await clock.advance(60)
    assert await statuses(scheduler, "tidy") == ["timed_out"] * 7 + ["queued"] * 2
    release.set()
    await clock.advance(1)
    assert (await statuses(scheduler, "tidy"))[7:] == ["succeeded"] * 2


@pytest.mark.stages("postgres")
async def test_an_open_transaction_that_cancels_holds_up_no_other_run(start, clock):
    scheduler = await start(Probe("convert", None, takes=10, raises=KeyError(), retries=1), tidy := Probe())
    run = await scheduler.enqueue("convert")
    await clock.advance(1)
    async with scheduler.database.write() as connection:
        await scheduler.cancel(run.id, connection=connection)
        await clock.advance(60)
        assert len(tidy.finished) == 1
    await clock.advance(minutes=5)
    assert await statuses(scheduler, "convert") == ["cancelled"]
