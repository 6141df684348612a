"""Whose run starts next, and how many start, in all processes together."""

import asyncio
from collections import Counter
from unittest.mock import Mock

import pytest

from scheduler import Clock, Run, job
from scheduler.store.queries import history
from scheduler.testing import crash
from tests.support.ledger import MINUTELY, MONDAY, QUIET, Probe, ledger, problems, statuses

everywhere = pytest.mark.stages("sqlite", "postgres", "bullmq")


def seconds(probe, **args):
    return [
        (started - MONDAY).total_seconds()
        for run, started in zip(probe.runs, probe.started_at, strict=True)
        if args.items() <= run.args.items()
    ]


async def reasons(scheduler, name):
    return Counter(each.why_waiting for each in await scheduler.history(name, status="queued", limit=1000))


@everywhere
async def test_a_backlog_delays_another_job_by_one_free_slot_at_most(start, clock):
    scheduler = await start(bulk := Probe("bulk", None, takes=5), other := Probe("other", None), crons=QUIET)
    await scheduler.enqueue_many("bulk", [{}] * 90)
    await scheduler.put_schedule("stored", job="other", cron=MINUTELY)
    await clock.advance(12)
    await scheduler.enqueue("other")
    await clock.advance(113)
    assert all(0 <= start - due <= 5 for start, due in zip(seconds(other), [12, 60, 120], strict=True))
    assert bulk.most_active == 3


@everywhere
async def test_the_higher_priority_goes_first_and_equals_go_oldest_first(start, clock):
    low, plain = Probe("low", None, takes=1, priority=-10), Probe("plain", None, takes=1)
    scheduler = await start(low, plain, concurrency=1)
    await scheduler.enqueue("plain", {"n": 0})
    await clock.advance()
    await scheduler.enqueue("low")
    await scheduler.enqueue_many("plain", [{"n": 1}, {"n": 2}])
    await scheduler.enqueue("plain", {"n": 3}, priority=50)
    await clock.advance(10)
    assert [run.args["n"] for run in plain.runs] == [0, 3, 1, 2]
    assert seconds(low)[0] >= seconds(plain, n=3)[0]


@everywhere
async def test_a_queue_has_slots_of_its_own_and_zero_leaves_it_to_others(start, clock):
    jobs = [Probe(name, None, takes=10, queue=name) for name in ("crm", "video", "unnamed")]
    scheduler = await start(*jobs, concurrency=2, queues={"crm": 5, "video": 0})
    for each in jobs:
        await scheduler.enqueue_many(each.job, [{}] * 6)
    await clock.advance(30)
    assert [each.most_active for each in jobs] == [5, 0, 2]
    assert await reasons(scheduler, "video") == {"No live process has slots for the queue 'video'.": 6}
    assert [*await problems(scheduler)] == ["queue-unserved:video:video"]
    await start(*jobs, queues={"video": 1})
    await clock.advance(70)
    assert (len(jobs[1].finished), jobs[1].most_active, await problems(scheduler)) == (6, 1, {})


@pytest.mark.stages("sqlite", "bullmq")
async def test_a_limit_holds_across_processes_and_is_no_alarm(start, clock):
    sync = Probe("sync", None, takes=200, limit=2)
    scheduler, *_ = [await start(sync, lease=600) for _ in range(3)]
    await scheduler.enqueue_many("sync", [{}] * 14)
    await clock.advance(1100)
    assert await reasons(scheduler, "sync") == {"Its job's limit of runs at once is reached.": 2}
    assert await problems(scheduler) == {}
    await clock.advance(300)
    assert (len(sync.finished), sync.most_active) == (14, 2)


@everywhere
async def test_a_rate_holds_in_every_window_across_processes(start, clock):
    call = Probe("call", None, rate="3/m")
    scheduler, _ = [await start(call) for _ in range(2)]
    await scheduler.enqueue("call")
    await clock.advance(50)
    await scheduler.enqueue_many("call", [{}] * 7)
    await clock.advance(5)
    assert await reasons(scheduler, "call") == {"Its job's rate is used up.": 5}
    await clock.advance(120)
    assert seconds(call) == [0, 50, 50, 60, 110, 110, 120, 170]


async def test_a_rate_holds_if_a_process_dies_between_a_late_start_and_its_next_commit(start, clock):
    starts, began = [], asyncio.Event()

    @job("call", rate="1/m")
    async def call(run):
        if not starts:
            clock.step(seconds=2)
            began.set()
            run.scheduler.database.transact = lambda work: clock.wait(asyncio.Event())
        starts.append(clock.now())

    await (killed := await start(call)).enqueue_many("call", [{}] * 2)
    await began.wait()
    await crash(killed, same_host=True)
    await start(call)
    await clock.advance(120)
    assert 60 <= (starts[1] - starts[0]).total_seconds() <= 65


@everywhere
async def test_one_customers_full_limit_stalls_no_other(start, clock):
    sync = Probe("sync", None, takes=10, limit=1, per="customer")
    scheduler = await start(sync)
    await scheduler.enqueue_many("sync", [{"customer": 1}] * 1200)
    await scheduler.enqueue_many("sync", [{"customer": 2}] * 2)
    await scheduler.enqueue("sync", {"customer": 3}, delay=15)
    await clock.advance(25)
    assert [seconds(sync, customer=n) for n in (1, 2, 3)] == [[0, 10, 20], [0, 10], [15]]
    assert [*await reasons(scheduler, "sync")] == ["Its job's limit of runs at once is reached for 1."]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_permit_lasts_as_long_as_its_work_or_its_lease(start, clock):
    long = Probe("long", None, takes=3 * 3600, timeout=None, limit=1)
    first = await start(long, crons=QUIET, lease=600)
    await first.enqueue_many("long", [{}] * 2)
    await clock.advance()
    second = await start(long, crons=QUIET, lease=600)
    await clock.advance(minutes=15)
    assert len(long.runs) == 1
    await crash(first)
    await clock.advance(620)
    assert await statuses(second, "long") == ["interrupted", "running"]


@pytest.mark.stages("sqlite", "bullmq")
async def test_a_pause_holds_all_of_a_jobs_runs_in_every_process(start, clock):
    sync = Probe("sync", None)
    scheduler, other = [await start(sync, lease=600) for _ in range(2)]
    await scheduler.pause("sync")
    await other.enqueue_many("sync", [{}] * 3)
    await clock.advance(minutes=20)
    assert (sync.runs, await problems(other)) == ([], {})
    assert await reasons(other, "sync") == {"Its job is paused.": 3}
    await other.resume(sync.job)
    await clock.advance(1)
    assert len(sync.finished) == 3


@pytest.mark.stages("sqlite", "postgres")
async def test_all_of_a_jobs_runs_are_cancelled_counted_and_retried(start, clock):
    sync, other = Probe("sync", None, takes=10, limit=2, raises=KeyError()), Probe("other", None)
    scheduler = await start(sync, other)
    await scheduler.enqueue_many("sync", [{}] * 7)
    await scheduler.enqueue("other", delay=3600)
    await clock.advance(15)
    counts = [
        await scheduler.count("sync", status=status) for status in ("failed", "running", "queued", None)
    ]
    assert counts == [2, 2, 3, 7]
    assert await scheduler.cancel(job="sync")
    await clock.advance(1)
    assert not await scheduler.cancel(job="sync")
    assert (await scheduler.count("sync", status="cancelled"), await statuses(scheduler, "other")) == (
        5,
        ["queued"],
    )
    sync.raises = None
    assert await scheduler.retry_failed("sync") == 2
    await clock.advance(10)
    assert (len(sync.finished), await problems(scheduler)) == (2, {})


@everywhere
@pytest.mark.parametrize("plain", [False, True])
async def test_a_job_that_waits_for_another_gives_its_slot_back(start, clock, plain):
    # A clock that took the waiting job for busy would never go on.
    clock._patience = 3600

    async def parent(run: Run) -> int:
        return await run.scheduler.result((await run.scheduler.enqueue("child")).id)

    def plain_parent(run: Run) -> int:
        return run.scheduler.sync.result(run.scheduler.sync.enqueue("child").id)

    scheduler = await start(
        job("parent")(plain_parent if plain else parent), job("child")(lambda: 7), concurrency=1
    )
    queued = [await scheduler.enqueue("parent") for _ in range(4)]
    assert [await scheduler.result(each.id, timeout=60) for each in queued] == [7] * 4


async def test_a_job_that_waits_for_virtual_days_looks_seldom_and_hears_at_once(start, clock, monkeypatch):
    async def parent(run):
        await run.scheduler.wait((await run.scheduler.enqueue("child")).id)
        return (clock.now() - MONDAY).total_seconds()

    monkeypatch.setattr(history, "last_attempt", looks := Mock(wraps=history.last_attempt))
    child = Probe("child", None, takes=86_400, timeout=None)
    scheduler = await start(job("parent", timeout=None)(parent), child, crons=QUIET)
    run = await scheduler.enqueue("parent")
    await clock.advance(days=2)
    assert await scheduler.result(run.id) == 86_400 and 0 < looks.call_count < 300


async def test_more_runs_than_one_cycle_claims_start_without_waiting_for_a_look(start, clock, monkeypatch):
    monkeypatch.setattr("scheduler.engine.seats.MOST_STARTS", 2)
    monkeypatch.setattr("scheduler.engine.turns.MOST_STARTS", 2)
    scheduler = await start(slow := Probe("slow", None, takes=60), concurrency=10)
    await scheduler.enqueue_many("slow", [{}] * 7)
    await clock.settle()
    assert slow.active == 7


async def test_those_that_have_waited_take_turns_for_a_slot_again(start, clock, monkeypatch):
    monkeypatch.setattr("scheduler.engine.seats.MOST_ASIDE", 4)
    at_work, waiting, peaks = set(), set(), []

    async def parent(run):
        waiting.add(run.id)
        await run.scheduler.wait(child.id)
        peaks.append((len(at_work), len(waiting)))
        waiting.remove(run.id)
        at_work.add(run.id)
        await clock.sleep(5)
        at_work.remove(run.id)

    scheduler = await start(job("parent")(parent), Probe("child", None), concurrency=1)
    child = await scheduler.enqueue("child", delay=2)
    await scheduler.enqueue_many("parent", [{}] * 8)
    await clock.advance(60)
    assert await statuses(scheduler, "parent") == ["succeeded"] * 8
    assert [*map(max, zip(*peaks, strict=True))] == [0, 4]


async def test_a_declared_job_obeys_its_limit_beside_its_one_off_runs(start, clock):
    scheduler = await start(tidy := Probe(takes=70, limit=1))
    await scheduler.enqueue("tidy")
    await clock.advance(100)
    assert (seconds(tidy), await ledger(scheduler)) == ([0, 70], ["00:01 running"])


@pytest.mark.stages("postgres")
async def test_no_run_is_forgotten_when_a_release_meets_its_blocking(make_scheduler):
    """In real time, so that three processes' cycles overlap."""
    active, peak, done = 0, 0, asyncio.Queue()

    async def short():
        nonlocal active, peak
        peak = max(peak, active := active + 1)
        await asyncio.sleep(0)
        active -= 1
        done.put_nowait(None)

    servers = [make_scheduler(job("short", limit=1)(short), clock=Clock()) for _ in range(3)]
    for server in servers:
        await server.start()
    for _ in range(15):
        await asyncio.gather(*(server.enqueue("short") for server in servers))
        for _ in servers:
            await asyncio.wait_for(done.get(), 30)
    assert peak == 1
