"""Work that outlives a deploy: steps, transactions, sleep and `Later`."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

import pytest
import sqlalchemy as sa

from scheduler import Later, Run, job
from scheduler.store.tables import processes, steps
from scheduler.testing import crash, make_run
from tests.support.ledger import HOURLY, MONDAY, QUIET, Probe, execute, ledger, problems, statuses

both = pytest.mark.stages("sqlite", "postgres")
PAY = sa.text("INSERT INTO paid VALUES (:n)")


class Work:
    """Steps that take ten seconds each."""

    def __init__(self, clock, names="abc", **options):
        self.clock, self.names, self.done, self.fails = clock, names, [], set()
        self.job = job("work", **options)(self._run)

    async def _run(self, run: Run) -> list[Decimal]:
        found = []
        for name in self.names:
            try:
                found.append(await run.step(name, self._one, name))
            except KeyError:
                raise
            except Exception:
                self.done.append("swallowed")
        return found

    async def _one(self, name: str) -> Decimal:
        await self.clock.sleep(10)
        if name in self.fails:
            raise KeyError(name)
        self.done.append(name)
        return Decimal(len(self.done))


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_a_deploy_waits_for_one_step_and_the_run_goes_on_as_the_same(start, clock):
    old = await start((work := Work(clock)).job)
    queued = await old.enqueue("work")
    await clock.advance(12)
    await old.stop()
    assert (clock.now() - MONDAY, work.done) == (timedelta(seconds=20), ["a", "b"])
    await clock.advance(100)
    new = await start(work.job)
    assert await new.result(queued.id) == [Decimal(1), Decimal(2), Decimal(3)]
    (record,) = await new.history("work")
    assert (record.duration_ms, record.finished_at, work.done) == (30_000, clock.now(), ["a", "b", "c"])
    assert [(each.name, each.result, (each.ended_at - each.started_at).seconds) for each in record.steps] == [
        ("a", "1", 10),
        ("b", "2", 10),
        ("c", "3", 10),
    ]


async def test_new_code_may_add_drop_and_reorder_steps(start, clock):
    old = await start(Work(clock).job)
    queued = await old.enqueue("work")
    await clock.advance(12)
    await old.stop()
    new = await start((work := Work(clock, "xcb")).job)
    assert (await new.result(queued.id), work.done) == ([1, 2, 2], ["x", "c"])


@pytest.mark.parametrize("retries", [0, 1])
async def test_a_retry_starts_at_the_step_that_failed(start, clock, retries):
    scheduler = await start((work := Work(clock, retries=retries)).job)
    work.fails, queued = {"b"}, await scheduler.enqueue("work")
    await clock.advance(25)
    work.fails = set()
    if not retries:
        await scheduler.retry(queued.id)
    assert (await scheduler.result(queued.id), work.done) == ([1, 2, 3], ["a", "b", "c"])


async def test_crashes_end_a_run_only_if_it_gets_no_further(start, clock):
    scheduler = await start((work := Work(clock, "abcdefg", idempotent=True)).job)
    queued = await scheduler.enqueue("work")
    for _ in range(6):
        await clock.advance(15)
        await crash(scheduler, same_host=True)
        scheduler = await start(work.job)
    assert (await scheduler.wait(queued.id)).status == "succeeded"
    assert work.done == [*"abcdefg"]


@pytest.mark.parametrize("options", [{"retries": 1}, {"idempotent": True}])
async def test_a_run_that_deploys_cut_short_again_and_again_is_a_problem_and_goes_on(start, clock, options):
    scheduler = await start(long := Probe("long", None, takes=100, **options))
    queued = await scheduler.enqueue("long")
    for deploys in range(5):
        await clock.advance(1)
        assert [*await problems(scheduler)] == ["job-cut-short:long"] * (deploys >= 3)
        old, scheduler = scheduler, await start(long)
        await old.stop()
    await scheduler.wait(queued.id)
    assert (await statuses(scheduler, "long"), await problems(scheduler)) == (["succeeded"], {})


async def test_stopping_is_true_from_the_start_of_a_shutdown_and_later_uses_up_nothing(start, clock):
    passes = []

    @job("poll", timeout=15)
    async def poll(run):
        passes.append((clock.now() - MONDAY).seconds)
        await clock.sleep(10)
        with suppress(Exception):
            if run.stopping or len(passes) < 4:
                raise Later(0 if run.stopping else 30)

    scheduler = await start(poll)
    queued = await scheduler.enqueue(poll)
    await clock.advance(1)
    await scheduler.stop()
    scheduler = await start(poll)
    await scheduler.wait(queued.id)
    assert (passes, await statuses(scheduler, "poll")) == ([0, 10, 50, 90], ["succeeded"])


@both
async def test_a_process_that_has_lost_its_lease_records_nothing(start, clock):
    async def be_taken_for_dead():
        done.append(await execute(scheduler, processes.update().values(id="taken over")))

    done, scheduler = [], await start()

    @scheduler.job("work")
    async def work(run):
        await run.step("first", be_taken_for_dead)
        done.append("went on")

    await scheduler.enqueue(work)
    await clock.advance()
    assert (done, await execute(scheduler, steps.select())) == ([None], [])


@pytest.mark.parametrize(
    ("name", "function", "says"),
    [
        ("a", int, "the step name 'a' is used twice in one run"),
        (7, int, "invalid step name 7"),
        ("b", object, "the result of the step 'b' cannot be kept"),
        ("b", lambda: "x" * 2**20, "over 1048576"),
    ],
)
async def test_a_step_that_cannot_be_recorded_fails_its_run_for_good(make_scheduler, name, function, says):
    @job("work", retries=1, retry_delay=0)
    def work(run):
        run.sync.step("a", int)
        run.sync.step(name, function)

    await (scheduler := make_scheduler(work)).enqueue(work)
    (failed,) = await scheduler.run_queued()
    assert says in failed.error


async def test_a_plain_job_that_forgets_sync_is_told(make_scheduler):
    await (scheduler := make_scheduler(job("work")(lambda run: run.sleep("a", 1) and None))).enqueue("work")
    assert "call run.sync.sleep() instead" in (await scheduler.run_queued())[0].error


@both
@pytest.mark.parametrize("kind", ["plain", "async", "plain job"])
async def test_a_transaction_commits_with_its_record_or_not_at_all(make_scheduler, kind):
    tries = []

    def check(n):
        tries.append(n)
        if tries == [1, 2]:
            raise KeyError

    def plain(connection, n) -> Decimal:
        connection.execute(PAY, {"n": n})
        check(n)
        return Decimal(connection.scalar(sa.text("SELECT count(*) FROM paid")))

    async def awaited(connection, n) -> Decimal:
        return await connection.run_sync(plain, n)

    async def pay(run) -> list[Decimal]:
        return [await run.transaction(f"pay {n}", plain if kind == "plain" else awaited, n) for n in (1, 2)]

    def plain_job(run) -> list[Decimal]:
        return [run.sync.transaction(f"pay {n}", plain, n) for n in (1, 2)]

    scheduler = make_scheduler(
        job("pay", retries=1, retry_delay=0)(plain_job if kind == "plain job" else pay)
    )
    await execute(scheduler, sa.text("CREATE TABLE paid (n integer)"))
    queued = await scheduler.enqueue("pay")
    await scheduler.run_queued()
    assert (await scheduler.result(queued.id), tries) == ([1, 2], [1, 2, 2])
    assert await execute(scheduler, sa.text("SELECT n FROM paid ORDER BY n")) == [(1,), (2,)]


@both
@pytest.mark.parametrize(
    ("inside", "says"),
    [
        (lambda run, connection: run.scheduler.sync.enqueue("other", connection=connection).id, None),
        (lambda run, connection: run.scheduler.sync.enqueue("other"), "pass it the connection"),
        (lambda run, connection: connection.commit(), "has committed or rolled back by itself"),
    ],
)
async def test_a_transaction_can_be_joined_but_not_ended_or_doubled(make_scheduler, inside, says):
    def pay(connection, run):
        connection.execute(PAY, {"n": 1})
        return inside(run, connection)

    scheduler = make_scheduler(
        job("pay")(lambda run: run.sync.transaction("pay", pay, run)), Probe("other", None)
    )
    await execute(scheduler, sa.text("CREATE TABLE paid (n integer)"))
    await scheduler.enqueue("pay")
    ended = await scheduler.run_queued()
    assert says in ended[0].error if says else [each.status for each in ended] == ["succeeded"] * 2
    assert await execute(scheduler, sa.text("SELECT n FROM paid")) == ([] if says else [(1,)])


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_a_sleep_holds_no_slot_uses_no_timeout_and_is_no_problem(start, clock):
    @job("nudge", timeout=25, limit=1)
    async def nudge(run):
        await run.step("before", clock.sleep, 10)
        await run.sleep("nap", timedelta(minutes=30))
        await run.step("after", clock.sleep, run.args["after"])

    scheduler = await start(nudge, concurrency=1, lease=600)
    quick, slow = [await scheduler.enqueue(nudge, {"after": after}) for after in (10, 20)]
    await clock.advance(minutes=25)
    sleeping = (await scheduler.history("nudge"))[1]
    assert (sleeping.status, sleeping.why_waiting) == ("queued", "It sleeps until 2026-01-05 00:30:10 UTC.")
    assert await problems(scheduler) == {}
    assert [(await scheduler.wait(each.id)).status for each in (quick, slow)] == ["succeeded", "timed_out"]
    assert clock.now() == MONDAY + timedelta(minutes=30, seconds=35)


async def test_a_sleeping_run_keeps_its_place_in_its_schedule_and_under_its_key(start, clock):
    ends = []

    @job("tidy", HOURLY)
    async def tidy(run):
        await run.sleep("nap", 90 * 60)
        ends.append(run.args.get("n"))

    scheduler = await start(tidy, crons=QUIET, lease=3600)
    for n in (1, 2, 3):
        await scheduler.enqueue(tidy, {"n": n}, key="k")
        await clock.advance(1)
    await clock.advance(hours=3, minutes=10)
    assert await ledger(scheduler) == ["01:00 succeeded", "02:00 skipped", "03:00 queued"]
    assert (ends, [*await problems(scheduler)]) == ([1, None, 3], ["heartbeat"])


@both
@pytest.mark.parametrize("then", ["the next tick", "a pause", "a newer run of its key"])
async def test_a_half_done_run_that_crashed_gives_way_to_nothing(start, clock, then):
    work = Work(clock, idempotent=True, **({} if "key" in then else {"cron": HOURLY}))
    old = await start(work.job)
    await (old.enqueue("work", key="k") if "key" in then else clock.advance(hours=1))
    await clock.advance(15)
    if then != "the next tick":
        await (old.enqueue("work", key="k", delay=86400) if "key" in then else old.pause("work"))
    await crash(old)
    await clock.advance(hours=1)
    await start(work.job)
    await clock.advance(minutes=10)
    assert work.done == [*"abc"]


@both
async def test_a_sleep_that_began_under_a_clock_years_ahead_begins_again(start, clock):
    @job("nap")
    async def nap(run: Run) -> None:
        await run.sleep("nap", 600)

    scheduler = await start(nap)
    clock.step(days=1000)
    queued = await scheduler.enqueue("nap")
    await clock.advance(5)
    clock.step(days=-1000)
    await clock.advance(590)
    assert await statuses(scheduler, "nap") == ["queued"]
    await clock.advance(60)
    assert await scheduler.result(queued.id, timeout=0) is None


async def test_steps_and_sleeps_may_go_side_by_side(start, clock):
    done = []

    def note(name):
        done.append(name)

    @job("work")
    async def work(run):
        await asyncio.gather(run.step("a", note, "a"), run.sleep("short", 10), run.sleep("long", 30))
        async with asyncio.TaskGroup() as group:
            group.create_task(run.step("b", note, "b"))
            group.create_task(run.sleep("last", 5))

    scheduler = await start(work)
    assert (await scheduler.wait((await scheduler.enqueue(work)).id)).status == "succeeded"
    assert (done, (clock.now() - MONDAY).seconds) == (["a", "b"], 35)


async def in_a_group(*works):
    async with asyncio.TaskGroup() as group:
        for each in works:
            group.create_task(each)


async def nap(run, asleep):
    try:
        await run.sleep("nap", 30)
    finally:
        asleep.set()


@pytest.mark.parametrize("together", [asyncio.gather, in_a_group])
async def test_a_pass_ends_only_once_the_steps_beside_it_have(start, together):
    seen, asleep = [], asyncio.Event()

    async def slow():
        seen.append("began")
        await asleep.wait()
        await scheduler.count()
        seen.append("ended")

    @job("work")
    async def work(run):
        try:
            await together(run.step("slow", slow), run.step("outer", nap, run, asleep))
        finally:
            seen.append("closed")

    scheduler = await start(work)
    assert (await scheduler.wait((await scheduler.enqueue(work)).id)).status == "succeeded"
    assert seen == ["began", "ended", "closed", "closed"]


async def test_a_step_that_the_deadline_cuts_short_beside_a_sleep_is_not_repeated(start, clock):
    @job("work")
    async def work(run):
        asleep = asyncio.Event()
        works = run.step("charge", asyncio.Event().wait), run.step("outer", nap, run, asleep)
        group = asyncio.create_task(in_a_group(*works))
        await asleep.wait()
        try:
            await clock.sleep(100)
        finally:
            group.cancel()
            await group

    await (scheduler := await start(work)).enqueue(work)
    await clock.advance(1)
    await scheduler.stop()
    assert [each.status for each in await scheduler.history("work")] == ["interrupted"]


async def test_thirty_days_pass_with_run_queued_and_not_at_all_with_make_run(make_scheduler, clock):
    sent = []

    @job("onboard")
    async def onboard(run: Run, user: int) -> int:
        for week in range(3):
            await run.step(f"mail {week}", sent.append, week)
            await run.sleep(f"wait {week}", timedelta(days=10))
        return user

    queued = await (scheduler := make_scheduler(onboard)).enqueue(onboard.with_args(7))
    for week in range(3):
        assert (await scheduler.run_queued(), len(sent)) == ([], week + 1)
        await clock.advance(days=10)
    assert [len(each.steps) for each in await scheduler.run_queued()] == [6]
    assert await scheduler.result(queued.id) == await onboard(make_run(), 7) == 7
    assert sent == [0, 1, 2] * 2


@both
async def test_steps_are_pruned_with_their_run(make_scheduler, clock):
    scheduler = make_scheduler(
        job("work")(lambda run: run.sync.sleep("nap", run.args["for"])), history_days=1
    )
    await scheduler.enqueue_many("work", [{"for": 0}, {"for": 10**6}])
    await scheduler.run_queued()
    await clock.advance(days=2)
    await scheduler.prune_history()
    assert [len(each.steps) for each in await scheduler.history("work")] == [1]
    assert len(await execute(scheduler, steps.select())) == 1
