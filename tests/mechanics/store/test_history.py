"""Reading the ledger, and pruning it."""

from collections import Counter

import pytest
import sqlalchemy as sa

from scheduler import InvalidArgument, UnknownName, job
from scheduler.store.tables import heartbeats
from tests.support.ledger import HOURLY, MINUTELY, QUIET, YEARLY, Probe, at, execute, ledger, problems, short


@pytest.mark.stages("sqlite", "postgres")
async def test_history_is_newest_first_filtered_and_paged(start, clock):
    async def ticks(*job, **filters):
        return [short(record.tick) for record in await scheduler.history(*job, **filters)]

    scheduler = await start(tidy := Probe(takes=2), Probe("other", "3 0 * * *", raises=ValueError()))
    await clock.advance(130)
    tidy.raises = ValueError()
    await clock.advance(110)
    page = await scheduler.history("tidy", limit=2)
    assert [(short(record.tick), record.status) for record in page] == [
        ("00:04", "running"),
        ("00:03", "failed"),
    ]
    assert (page[0].finished_at, short(page[1].finished_at)) == (None, "00:03:02")
    assert (
        await ticks("tidy", before=page[-1].id)
        == await ticks("tidy", status="succeeded")
        == ["00:02", "00:01"]
    )
    assert await ticks(status="failed") == ["00:03", "00:03"]
    assert await ticks(status="running") == await ticks(schedule="tidy", limit=1) == ["00:04"]
    assert await ticks("other", limit=10**30, before=10**30) == ["00:03"]
    assert await ticks("nobody\0") == []


async def test_a_bad_filter_is_refused(make_scheduler):
    scheduler = make_scheduler()
    with pytest.raises(UnknownName, match="unknown status 'Failed'; did you mean 'failed'"):
        await scheduler.history(status="Failed")
    for listing in (scheduler.history, scheduler.schedules):
        with pytest.raises(InvalidArgument, match="limit is '-1'"):
            await listing(limit=-1)


@pytest.mark.stages("sqlite", "postgres")
async def test_declared_jobs_are_listed_before_and_after_a_server_has_run(make_scheduler, clock):
    scheduler = make_scheduler(tidy := Probe(cron=HOURLY, takes=60), Probe("report", None))
    listed = {each.name: each for each in await scheduler.declared()}
    assert set(listed) == {"tidy", "heartbeat", "prune-history"}
    assert (listed["tidy"].next_tick, listed["tidy"].last_success) == (at("01:00"), None)
    async with scheduler:
        await clock.advance_to(at("01:30"))
        tidy.raises = ValueError()
        await clock.advance_to(at("02:30"))
    listed = {each.name: each for each in await scheduler.declared()}
    assert (listed["tidy"].next_tick, listed["tidy"].last_success) == (at("03:00"), at("01:01"))


@pytest.mark.stages("sqlite", "postgres")
async def test_a_stored_schedule_keeps_its_last_50_successes_and_25_failures(start, clock):
    @job("report")
    async def report(run):
        assert run.tick.minute % 3

    scheduler = await start(report, crons=QUIET)
    for key, cron in {"busy": MINUTELY, "rare": "1 0 * * *", "gone": "1 0 * * *"}.items():
        await scheduler.put_schedule(key, job="report", cron=cron)
    await clock.advance(minutes=90)
    await scheduler.stop()
    await scheduler.delete_schedule("gone")
    await clock.advance(days=29)
    assert await scheduler.prune_history() == 0
    await clock.advance(days=2)
    await scheduler.confirm_date()
    assert await scheduler.prune_history() == 15 + 1
    kept = await ledger(scheduler, "busy")
    assert Counter(line.split()[1] for line in kept) == {"succeeded": 50, "failed": 25}
    assert (kept[0], kept[-1]) == ("00:16 succeeded", "01:30 failed")
    assert (await ledger(scheduler, "rare"), await ledger(scheduler, "gone")) == (["00:01 succeeded"], [])


async def test_pruning_changes_nothing_that_health_says(start, clock):
    scheduler = await start(tidy := Probe(cron="*/10 * * * *"))
    await clock.advance(minutes=30)
    tidy.raises = ValueError()
    await clock.advance(minutes=30)
    await scheduler.stop()
    await clock.advance(days=40)
    await scheduler.confirm_date()
    before = await scheduler.health(), await scheduler.declared()
    await scheduler.prune_history()
    assert await ledger(scheduler) == ["00:30 succeeded", "01:00 failed"]
    assert len(await execute(scheduler, sa.select(heartbeats))) == 1
    assert (await scheduler.health(), await scheduler.declared()) == before
    assert "job-failed:tidy" in await problems(scheduler)


async def test_a_run_that_still_waits_is_not_pruned(make_scheduler, clock):
    scheduler = make_scheduler(Probe())
    await scheduler.run_now("tidy")
    await clock.advance(days=40)
    await scheduler.confirm_date()
    await scheduler.prune_history()
    assert await ledger(scheduler) == ["manual queued"]


async def test_the_scheduler_prunes_by_itself_every_night(start, clock):
    scheduler = await start(Probe(cron="0 */6 * * *"), history_days=1, crons={"heartbeat": YEARLY})
    await clock.advance(days=2, hours=4)
    assert (await scheduler.history("prune-history"))[0].metrics == {"pruned": 5}
    assert (await ledger(scheduler))[0] == "2026-01-06 06:00 succeeded"


@pytest.mark.stages("sqlite", "postgres")
async def test_pruning_takes_a_backlog_of_many_schedules_and_batches(start, clock, monkeypatch):
    monkeypatch.setattr("scheduler.store.pruning.BATCH", 2)
    scheduler = await start(Probe("report", None), crons=QUIET, concurrency=60)
    for number in range(60):
        await scheduler.put_schedule(f"r{number}", job="report", cron=MINUTELY)
    await clock.advance(120)
    for number in range(60):
        await scheduler.delete_schedule(f"r{number}")
    await clock.advance(days=31)
    await scheduler.confirm_date()
    assert await scheduler.prune_history() == 120
    assert await scheduler.history() == []


@pytest.mark.stages("sqlite", "postgres")
async def test_a_pruned_tick_never_runs_again(start, clock):
    scheduler = await start(tidy := Probe(cron=HOURLY), crons=QUIET)
    await clock.advance_to(at("04:30"))
    clock.step(days=40)
    await clock.advance()
    await scheduler.confirm_date()
    await scheduler.prune_history()
    assert not {"01:00 succeeded", "04:00 succeeded"} & set(await ledger(scheduler))
    await scheduler.stop()
    clock.step(days=-40, hours=-4)
    await start(tidy, crons=QUIET)
    await clock.advance_to(at("05:00"))
    assert tidy.ticks == ["01:00", "02:00", "03:00", "04:00", "2026-02-14 04:00", "05:00"]
