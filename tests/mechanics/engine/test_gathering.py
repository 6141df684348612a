"""A run queues children once, waits without a slot, and goes on with their results."""

from collections import Counter
from decimal import Decimal

import pytest

from scheduler import Run, RunFailed, job
from scheduler.testing import crash, make_run
from tests.support.ledger import problems, statuses


class Family:
    def __init__(self, clock, **options):
        self.clock, self.broken, self.started = clock, set(), Counter()
        self.child, self.parent = job("child", **options)(self._child), job("parent")(self._parent)

    async def _child(self, n: int) -> Decimal:
        self.started[n] += 1
        await self.clock.sleep(10 - n)
        if n in self.broken:
            raise KeyError(n)
        return Decimal(n)

    async def _parent(self, run: Run, count: int = 4) -> str:
        first = await run.gather("first", [self.child.with_args(n) for n in range(count)])
        return repr(first + await run.gather("second", [self.child.with_args(9)]))


WHOLE = repr([*map(Decimal, (0, 1, 2, 3, 9))])


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("concurrency", [1, 5])
async def test_children_are_queued_once_and_give_their_results_in_order(start, clock, concurrency):
    family = Family(clock, limit=2, idempotent=True)
    scheduler = await start(family.parent, family.child, concurrency=concurrency)
    queued = await scheduler.enqueue("parent")
    await clock.advance(12)
    (parent,) = await scheduler.history("parent")
    assert (parent.status, parent.why_waiting) == ("queued", "Its children have not all ended.")
    assert [(each.children, each.children_done) for each in parent.steps] == [(4, min(concurrency, 2))]
    await crash(scheduler, same_host=True)
    scheduler = await start(family.parent, family.child, concurrency=concurrency)
    assert await scheduler.result(queued.id, timeout=200) == WHOLE
    assert await scheduler.count("child", status="succeeded") == 5
    assert {each.parent_id for each in await scheduler.history("child")} == {queued.id}


@pytest.mark.stages("sqlite", "postgres")
async def test_a_retry_repeats_only_the_children_that_failed_for_good(start, clock):
    family = Family(clock, retries=1, retry_delay=5)
    scheduler = await start(family.parent, family.child)
    family.broken, queued = {1, 2}, await scheduler.enqueue("parent")
    with pytest.raises(RunFailed, match=r"2 of the 4 children of 'first' did not succeed.*KeyError: 1"):
        await scheduler.result(queued.id)
    assert family.started == {0: 1, 1: 2, 2: 2, 3: 1}
    family.broken = set()
    await scheduler.retry(queued.id)
    assert await scheduler.result(queued.id) == WHOLE
    assert (family.started, await problems(scheduler)) == ({0: 1, 1: 3, 2: 3, 3: 1, 9: 1}, {})


@pytest.mark.stages("sqlite", "postgres")
async def test_cancelling_the_parent_cancels_its_children_and_theirs(start, clock):
    family = Family(clock)
    top = job("top")(lambda run: run.sync.gather("all", [family.parent.with_args()]))
    scheduler = await start(top, family.parent, family.child, concurrency=2)
    queued = await scheduler.enqueue(top)
    await clock.advance(1)
    await scheduler.cancel(queued.id)
    await clock.advance(1)
    assert [await statuses(scheduler, name) for name in ("top", "parent", "child")] == [
        ["cancelled"] * count for count in (1, 1, 4)
    ]


async def test_a_child_that_is_cancelled_while_it_waits_lets_its_parent_go_on(start, clock):
    family = Family(clock)
    scheduler = await start(family.parent, family.child)
    await scheduler.pause("child")
    queued = await scheduler.enqueue("parent")
    await clock.advance(1)
    await scheduler.cancel(job="child")
    with pytest.raises(RunFailed, match=r"4 of the 4 children.*was cancelled"):
        await scheduler.result(queued.id, timeout=5)


async def test_no_children_too_many_and_children_without_a_scheduler(make_scheduler, clock, monkeypatch):
    monkeypatch.setattr("scheduler.store.runs.steps.MOST_CHILDREN", 4)
    double = job("double")(lambda run, n: 2 * n)

    @job("parent")
    async def parent(run: Run, count: int):
        return await run.gather("all", (double.with_args(n) for n in range(count)))

    scheduler = make_scheduler(parent, double)
    none, many = [await scheduler.enqueue(parent.with_args(count)) for count in (0, 5)]
    await scheduler.run_queued()
    assert await scheduler.result(none.id) == []
    assert "over 4: let each child do a batch" in (await scheduler.wait(many.id)).error
    assert await parent(make_run(), 3) == [0, 2, 4]
