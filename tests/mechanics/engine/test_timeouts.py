"""Timeouts, and work that will not stop."""

import asyncio
import threading
import time
from contextlib import suppress

import pytest

from scheduler import AlreadyRunning, Clock, job
from tests.support.ledger import HOURLY, MINUTELY, Probe, at, eventually, ledger, problems


async def test_a_run_is_stopped_after_five_minutes_and_says_where_it_stood(start, clock):
    scheduler = await start(tidy := Probe(cron=HOURLY, takes=301))
    await clock.advance_to(at("02:00"))
    assert await ledger(scheduler) == ["01:00 timed_out", "02:00 running"]
    record = (await scheduler.history("tidy"))[-1]
    assert (record.duration_ms, record.stuck, tidy.finished) == (300_000, False, [])
    assert "300 s" in record.error
    assert "clock.sleep(self.takes)" in record.stack
    assert list(await problems(scheduler)) == ["job-failed:tidy"]


@pytest.mark.parametrize("timeout", [None, 4 * 3600])
async def test_a_job_may_run_for_hours(start, clock, timeout):
    scheduler = await start(Probe(cron="1 0 * * *", takes=3 * 3600, timeout=timeout))
    await clock.advance(hours=5)
    assert await ledger(scheduler) == ["00:01 succeeded"]


async def test_waiting_for_a_slot_does_not_count_against_the_timeout(start, clock):
    scheduler = await start(report := Probe("report", None, takes=9, timeout=10), concurrency=1)
    for key in "abc":
        await scheduler.put_schedule(key, job="report", cron="1 0 * * *")
    await clock.advance(120)
    assert len(report.finished) == 3


async def test_a_run_that_timed_out_is_retried(start, clock):
    scheduler = await start(Probe(cron=HOURLY, takes=20, timeout=10, retries=1))
    await clock.advance_to(at("01:30"))
    assert await ledger(scheduler) == ["01:00 timed_out", "01:00 #2 timed_out"]


@pytest.mark.stages("sqlite", "postgres")
async def test_work_that_will_not_stop_keeps_its_lock_and_shows_as_stuck(start, clock):
    release = asyncio.Event()

    @job("tidy", MINUTELY, timeout=10)
    async def tidy(run):
        while not release.is_set():
            with suppress(asyncio.CancelledError):
                await clock.wait(release)
        return {"late": 1}

    scheduler = await start(tidy)
    await clock.advance(190)
    assert await ledger(scheduler) == ["00:01 timed_out", "00:02..00:03 skipped"]
    assert (await scheduler.history("tidy", status="timed_out"))[0].stuck
    assert "job-stuck:tidy" in await problems(scheduler)
    with pytest.raises(AlreadyRunning):
        await scheduler.run_now("tidy")

    release.set()
    await clock.advance(50)
    assert await ledger(scheduler) == ["00:01 timed_out", "00:02..00:03 skipped", "00:04 succeeded"]
    assert await problems(scheduler) == {}


async def test_a_plain_function_runs_in_a_thread_and_the_loop_goes_on(start):
    loop = asyncio.get_running_loop()

    @job("tidy")
    def tidy(run):
        return asyncio.run_coroutine_threadsafe(asyncio.sleep(0, {"from the loop": 1}), loop).result(10)

    assert (await (await start(tidy)).run_now("tidy", wait=True)).metrics == {"from the loop": 1}


async def test_a_stuck_thread_keeps_its_lock_and_its_retry_waits_for_it(make_scheduler):
    release, attempts = threading.Event(), []

    @job("tidy", timeout=0.2, retries=1, retry_delay=0)
    def tidy(run):
        attempts.append(run.attempt)
        release.wait(60)
        return run.cancelled

    async def stuck():
        return [record for record in await scheduler.history("tidy") if record.stuck]

    async def retried():
        return [
            record for record in await scheduler.history("tidy") if record.attempt == 2 and record.finished_at
        ]

    async with make_scheduler(tidy, Probe("other", None), clock=Clock()) as scheduler:
        await scheduler.run_now("tidy")
        (record,) = await eventually(stuck)
        assert "release.wait(60)" in record.stack
        assert (await scheduler.run_now("other", wait=True)).status == "succeeded"
        assert attempts == [1]
        release.set()
        await eventually(retried)
        assert (attempts, await stuck()) == ([1, 2], [])


@pytest.mark.parametrize(("told", "note"), [("timeout", "after its timeout"), ("cancel", "asked to stop")])
async def test_a_thread_that_runs_to_its_end_has_succeeded_and_is_not_repeated(
    make_scheduler, monkeypatch, told, note
):
    monkeypatch.setattr("scheduler.engine.attempt.GRACE", 0.05)
    monkeypatch.setattr("scheduler.engine.attempt.CANCEL_GRACE", 0.05)
    began, release = threading.Event(), threading.Event()

    @job("tidy", timeout=0.1 if told == "timeout" else None, retries=2, retry_delay=0)
    def tidy(run):
        began.set()
        release.wait(60)
        return {"done": 1}

    async def stuck():
        return [record for record in await scheduler.history("tidy") if record.stuck]

    async with make_scheduler(tidy, clock=Clock()) as scheduler:
        run = await scheduler.enqueue("tidy")
        await asyncio.to_thread(began.wait, 30)
        if told == "cancel":
            await scheduler.cancel(run.id)
        (overdue,) = await eventually(stuck)
        release.set()
        ended = await scheduler.wait(run.id, 30)
        assert (ended.status, ended.attempt, ended.metrics, ended.error) == (
            "succeeded",
            1,
            {"done": 1},
            None,
        )
        assert note in ended.note and ended.duration_ms > overdue.duration_ms
        assert await problems(scheduler) == {}


async def test_async_work_that_blocks_past_its_timeout_has_a_note_too(make_scheduler):
    @job("tidy", timeout=0.01)
    async def tidy(run):
        time.sleep(0.02)

    record = await make_scheduler(tidy, clock=Clock()).run_now("tidy", wait=True)
    assert (record.status, record.note) == ("succeeded", "It ran to its end after its timeout.")
