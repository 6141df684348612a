"""Stopping. Signals to a real process are in tests/integration/server/test_shutdown.py."""

import asyncio
import threading
from contextlib import suppress

import pytest

from scheduler import Clock, job
from tests.support.ledger import MINUTELY, Probe, events, ledger, short

ONCE = "1 0 * * *"


async def test_an_idle_scheduler_stops_at_once(start, clock):
    await (await start(Probe())).stop()
    assert short(clock.now()) == "00:00"


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_a_running_job_finishes_and_nothing_else_starts(start, clock):
    ticker, report = Probe(cron="* * * * * *"), Probe("report", None, takes=20)
    scheduler = await start(ticker, report, concurrency=1)
    for key in "ab":
        await scheduler.put_schedule(key, job="report", cron="2 * * * * *")
    await clock.advance(2)
    await scheduler.stop()
    assert (short(clock.now()), len(ticker.runs), scheduler.stuck) == ("00:00:22", 2, False)
    assert sorted(run.status for run in await scheduler.history("report")) == ["queued", "succeeded"]


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(("options", "end"), [({}, "00:01:20"), ({"shutdown_timeout": 0}, "00:01")])
async def test_a_job_that_outlasts_the_timeout_is_named_and_recorded(
    start, clock, scheduler_log, options, end
):
    scheduler = await start(tidy := Probe(takes=200), **options)
    await clock.advance(60)
    await scheduler.stop()
    assert (short(clock.now()), tidy.active, scheduler.stuck) == (end, 0, False)
    assert await ledger(scheduler) == ["00:01 interrupted"]
    assert [entry["job"] for entry in events(scheduler_log, "shutdown.stuck")] == ["tidy"]


async def test_the_timeout_counts_from_the_signal(start, clock):
    scheduler = await start(Probe(takes=200), other := Probe("other", "10 1 * * * *"))
    await clock.advance(60)
    scheduler.begin_shutdown()
    await clock.advance(15)
    scheduler.begin_shutdown()
    await scheduler.stop()
    assert (short(clock.now()), other.runs) == ("00:01:20", [])


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_the_next_process_repeats_an_idempotent_run_without_waiting_for_a_lease(start, clock):
    scheduler = await start(tidy := Probe(cron=ONCE, takes=200, idempotent=True))
    await clock.advance(60)
    await scheduler.stop()
    assert await ledger(await start(tidy)) == ["00:01 running"]
    assert len(tidy.runs) == 2


async def test_a_failure_during_shutdown_leaves_its_retry_to_the_next_process(start, clock):
    scheduler = await start(tidy := Probe(cron=ONCE, takes=5, raises=ValueError(), retries=1, retry_delay=0))
    await clock.advance(60)
    await scheduler.stop()
    assert await ledger(scheduler) == ["00:01 failed", "00:01 #2 queued"]
    await start(tidy)
    assert len(tidy.runs) == 2


@pytest.mark.parametrize(("timeout", "verdict"), [(300, "interrupted"), (5, "timed_out")])
async def test_a_job_that_swallows_cancellation_does_not_hold_up_the_end(start, clock, timeout, verdict):
    @job("tidy", MINUTELY, timeout=timeout)
    async def tidy(run):
        while True:
            with suppress(asyncio.CancelledError):
                await clock.sleep(1000)

    scheduler = await start(tidy)
    await clock.advance(60)
    await scheduler.stop()
    assert scheduler.stuck
    assert await ledger(await start(Probe())) == [f"00:01 {verdict}"]
    assert not (await scheduler.history("tidy"))[0].stuck


async def test_nor_does_a_thread(make_scheduler):
    loop, began, release = asyncio.get_running_loop(), asyncio.Event(), threading.Event()

    @job("tidy")
    def tidy(run):
        loop.call_soon_threadsafe(began.set)
        release.wait(60)

    async with make_scheduler(tidy, clock=Clock(), shutdown_timeout=0.05) as scheduler:
        await scheduler.run_now("tidy")
        await began.wait()
    assert scheduler.stuck
    assert await ledger(scheduler) == ["manual interrupted"]
    release.set()


async def test_whoever_waits_for_a_run_that_never_starts_is_let_go(make_scheduler):
    scheduler = make_scheduler(
        Probe("report", None, takes=60), clock=Clock(), concurrency=1, shutdown_timeout=0
    )
    async with scheduler:
        await scheduler.put_schedule("r", job="report", cron="@yearly")
        await scheduler.run_now("report")
        waiting = asyncio.create_task(scheduler.run_now("r", wait=True))
        while not await ledger(scheduler, "r"):
            assert not waiting.done()
    assert (await asyncio.wait_for(waiting, 5)).status == "queued"


async def test_the_last_scheduler_to_stop_gives_the_loop_its_task_factory_back(start):
    loop = asyncio.get_running_loop()
    loop.set_task_factory(own := lambda loop, work, **options: asyncio.Task(work, loop=loop, **options))
    first, second = await start(), await start()
    await first.stop()
    assert loop.get_task_factory() is not own
    await second.stop()
    assert loop.get_task_factory() is own
