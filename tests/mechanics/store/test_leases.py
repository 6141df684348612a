"""Processes that die or freeze."""

from functools import partial

import pytest

from scheduler.engine.cycle import Cycles, Request
from scheduler.engine.turns import Slots
from scheduler.store.cluster.leases import Lease, LeaseLost
from scheduler.testing import crash
from tests.support.ledger import HOURLY, OwnClock, Probe, at, events, ledger, problems

ONCE = "1 0 * * *"


@pytest.mark.stages("sqlite", "postgres", "bullmq")
@pytest.mark.parametrize("lease", [60, 12])
async def test_a_dead_processes_run_is_interrupted_after_a_lease_and_not_repeated(start, clock, lease):
    first = await start(tidy := Probe(cron=ONCE, takes=200), lease=lease)
    await clock.advance(70)
    await crash(first)
    second = await start(tidy)
    await clock.advance(lease - 1)
    assert await ledger(second) == ["00:01 running"]
    await clock.advance(7)
    assert await ledger(second) == ["00:01 interrupted"]
    await clock.advance(minutes=10)
    assert len(tidy.runs) == 1
    assert "was interrupted" in (await problems(second))["job-failed:tidy"].summary


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("says_so", [{"idempotent": True}, {"retries": 1}])
async def test_a_job_that_may_be_repeated_is_run_again_after_three_crashes_and_no_more(start, clock, says_so):
    scheduler = await start(tidy := Probe(cron=ONCE, takes=200, **says_so))
    await clock.advance(70)
    for _ in range(5):
        await crash(scheduler)
        scheduler = await start(tidy)
        await clock.advance(70)
    assert await ledger(scheduler) == ["00:01 interrupted", *(f"00:01 #{n} interrupted" for n in (2, 3, 4))]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_tick_that_meets_a_dead_processes_flag_stays_due_and_then_runs(start, clock):
    first = await start(tidy := Probe(cron=HOURLY, takes=200))
    await clock.advance_to(at("01:01"))
    await crash(first)
    await clock.advance_to(at("02:10"))
    second = await start(tidy)
    await clock.advance(minutes=5)
    assert await ledger(second) == ["01:00 interrupted", "02:00 succeeded"]


async def test_so_does_one_that_meets_the_flag_of_a_peer_that_has_missed_a_renewal(start, clock):
    first = await start(tidy := Probe(cron="*/2 * * * *", takes=110))
    await clock.advance(120)
    second = await start(tidy)
    await clock.advance(100)
    await crash(first)
    await clock.advance(80)
    assert await ledger(second) == ["00:02 interrupted", "00:04 running"]


async def test_a_live_process_keeps_a_run_that_outlasts_many_leases(start, clock):
    await start(tidy := Probe(cron="*/5 * * * *", takes=650, timeout=None))
    await clock.advance(300)
    second = await start(tidy)
    await clock.advance(660)
    assert await ledger(second) == ["00:05 succeeded", "00:10..00:15 skipped"]


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_a_process_that_froze_stops_its_run_keeps_off_the_verdict_and_goes_on(
    start, clock, scheduler_log
):
    frozen = await start(tidy := Probe(cron="1,30 * * * *", takes=280), clock=(own := OwnClock(clock)))
    await clock.advance(70)
    own.freeze()
    other = await start(tidy)
    await clock.advance(70)
    assert await ledger(other) == ["00:01 interrupted"]
    await other.stop()

    own.thaw()
    await clock.advance()
    assert (tidy.active, tidy.finished, len(events(scheduler_log, "lease.lost"))) == (0, [], 1)
    await clock.advance_to(at("00:40"))
    assert await ledger(frozen) == ["00:01 interrupted", "00:30 succeeded"]
    assert not frozen.stuck


@pytest.mark.stages("sqlite", "postgres")
async def test_a_result_that_comes_after_the_verdict_does_not_overwrite_it(start, clock):
    await start(tidy := Probe(cron=ONCE, takes=30), clock=(own := OwnClock(clock)))
    await clock.advance(70)
    own.freeze()
    other = await start(tidy)
    await clock.advance(70)
    own.thaw()
    await clock.advance(10)
    assert len(tidy.finished) == 1
    assert await ledger(other) == ["00:01 interrupted"]


async def test_processes_that_froze_together_do_not_take_each_other_for_dead(start, clock, scheduler_log):
    tidy, own = Probe(cron=ONCE, takes=280), OwnClock(clock)
    scheduler, _ = await start(tidy, clock=own), await start(tidy, clock=own)
    await clock.advance(70)
    own.freeze()
    await clock.advance(200)
    own.thaw()
    await clock.advance(100)
    assert await ledger(scheduler) == ["00:01 succeeded"]
    assert events(scheduler_log, "process.dead") == []


@pytest.mark.stages("sqlite", "postgres")
async def test_several_survivors_give_one_verdict_and_one_repeat(start, clock):
    first = await start(tidy := Probe(cron=ONCE, takes=30, idempotent=True))
    await clock.advance(70)
    await crash(first)
    survivors = [await start(tidy) for _ in range(3)]
    await clock.advance(120)
    assert await ledger(survivors[0]) == ["00:01 interrupted", "00:01 #2 succeeded"]
    assert len(tidy.runs) == 2


@pytest.mark.stages("sqlite", "postgres")
async def test_a_cycle_of_a_process_without_a_lease_claims_nothing(make_scheduler, clock):
    """Its own renewal may not have told it yet."""
    scheduler = make_scheduler(Probe())
    await scheduler.run_now("tidy")
    lease = Lease(clock, scheduler.jobs, "server", 60)
    request = Request((), Slots(default=1), look=True, dispatches=True)
    cycle = partial(Cycles(clock, lease, scheduler.jobs).run, request=request)
    with pytest.raises(LeaseLost):
        await scheduler.database.transact(cycle)
    await scheduler.database.transact(lease.take)
    assert len((await scheduler.database.transact(cycle)).claims) == 1


async def test_a_successor_on_the_same_host_takes_over_at_once(start, clock):
    async def service(shift):
        shifts.append(clock.now())
        await shift.rest(3600)

    shifts = []
    first = await start(tidy := Probe(cron=ONCE, takes=200, idempotent=True), services=[service])
    await clock.advance(120)
    await crash(first, same_host=True)
    second = await start(tidy, services=[service])
    assert await ledger(second) == ["00:01 interrupted", "00:01 #2 running"]
    assert shifts == [at("00:00"), at("00:02")]


@pytest.mark.stages("sqlite", "postgres")
async def test_where_no_death_can_be_proved_short_lives_add_up_to_a_lease(start, clock):
    scheduler = await start(tidy := Probe(cron=ONCE, takes=200))
    await clock.advance(70)
    for found in ("running", "running", "interrupted"):
        await crash(scheduler)
        scheduler = await start(tidy)
        await clock.advance(21)
        assert await ledger(scheduler) == [f"00:01 {found}"]
