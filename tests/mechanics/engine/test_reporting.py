"""Progress, and `on_run`."""

import asyncio

import pytest

from scheduler import (
    Progress,
    job,
)
from scheduler.testing import crash
from tests.support.ledger import (
    QUIET,
    Probe,
    events,
    ledger,
)


@pytest.mark.stages("sqlite", "postgres")
async def test_the_latest_progress_is_seen_elsewhere_and_kept(start, make_scheduler, clock):
    @job("convert")
    async def convert(run):
        for done in range(10_000):
            run.progress(done, 20_000, "b.mov \0")
        await clock.sleep(4)
        run.progress(20_000, 20_000)

    scheduler = await start(convert)
    run = await scheduler.enqueue("convert")
    assert run.progress is None
    await clock.advance(2)
    assert (await make_scheduler().history("convert"))[0].progress == Progress(9_999, 20_000, "b.mov \\0")
    assert (await scheduler.wait(run.id)).progress == Progress(20_000, 20_000, "")


@pytest.mark.parametrize("bad", [("3", 9), (-1, 9), (1, float("inf")), (float("nan"), None)], ids=str)
async def test_progress_that_is_no_number_is_named(start, bad):
    scheduler = await start(job("convert")(lambda run: run.progress(*bad)))
    assert "use numbers from 0" in (await scheduler.run_now("convert", wait=True)).error


@pytest.mark.stages("sqlite", "postgres")
async def test_on_run_hears_of_each_ended_attempt_once_and_after_its_commit(start, clock):
    heard = []

    async def on_run(record):
        if record.job == "work":
            heard.append((record, await scheduler.history("work")))

    work = Probe("work", None, takes=10, raises=KeyError(), retries=1)
    scheduler = await start(work, on_run=on_run, shutdown_timeout=0)
    await scheduler.enqueue("work")
    await clock.advance(minutes=2)
    for end in (crash, type(scheduler).stop):
        await scheduler.enqueue("work")
        await clock.advance(1)
        await end(scheduler)
        await scheduler.start()
        await clock.advance(minutes=2)
    assert [record.status for record, _ in heard] == ["failed"] * 2 + ["interrupted"] + ["failed"] * 4
    assert all(record in committed for record, committed in heard)


@pytest.mark.parametrize("fault", [KeyError, SystemExit, asyncio.CancelledError, "hangs", "plain"])
async def test_a_failing_on_run_harms_nothing(start, clock, scheduler_log, fault):
    async def on_run(record):
        if fault != "hangs":
            raise fault
        await clock.wait(asyncio.Event())

    scheduler = await start(
        Probe(), on_run=(lambda record: 1 / 0) if fault == "plain" else on_run, crons=QUIET
    )
    await clock.advance(170)
    assert await ledger(scheduler) == ["00:01 succeeded", "00:02 succeeded"]
    assert len(events(scheduler_log, "on_run.failed")) == 2
