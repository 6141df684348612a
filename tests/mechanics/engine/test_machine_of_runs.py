"""Whatever comes, nothing committed is lost, nothing rolled back runs, and nothing runs twice unasked.

For a longer hunt, raise SCHEDULER_EXAMPLES or vary SCHEDULER_SEED.
"""

import os
import random
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import timedelta

import pytest
import sqlalchemy as sa

from scheduler import AlreadyRunning, InvalidArgument, Run, job
from scheduler.store.tables import permits
from scheduler.testing import crash
from tests.support.ledger import MONDAY, QUIET, execute

pytestmark = pytest.mark.usefixtures("seldom_renewed")

SEED = int(os.environ.get("SCHEDULER_SEED", 1))
EVERY = timedelta(minutes=7)
TICKING = {
    "all": {"catch_up": "all", "jitter": 60},
    "queue": {"overlap": "queue"},
    "replace": {"overlap": "replace"},
}


class RolledBack(Exception):
    pass


class Walk:
    def __init__(self, make_scheduler, clock, chance):
        self.clock, self.chance = clock, chance
        self.jobs = [
            job(name, every=EVERY, timeout=None, **options)(self.work) for name, options in TICKING.items()
        ]
        self.jobs += [job("once", limit=2)(self.work), job("again", idempotent=True, retries=1)(self.work)]
        self.jobs += [
            job("flow", idempotent=True, timeout=None)(self.flow),
            job("part", idempotent=True, limit=2, rate="3/m", per="customer")(self.part),
        ]
        self.flows, self.parts, self.parts_at_work, self.too_many = [], defaultdict(list), Counter(), []
        self.make = lambda: make_scheduler(*self.jobs, crons=QUIET, lease=240, shutdown_timeout=0)
        self.client, self.servers = self.make(), []
        self.numbers, self.committed, self.keyed = iter(range(10**6)), {}, {}
        self.started, self.overlaps, self.at_work = [], [], Counter()
        self.cancelled, self.retried, self.backfilled = set(), set(), 0

    async def work(self, run):
        self.started.append(run)
        live = run.job in TICKING and run.tick >= self.clock.now() - timedelta(days=1)
        line = (run.job, run.schedule, live) if run.job in TICKING or run.schedule != run.job else run.id
        self.at_work[line] += 1
        self.overlaps += [line] * (self.at_work[line] > 1)
        try:
            await self.clock.sleep(600 if live and run.job != "all" else 90)
        finally:
            self.at_work[line] -= 1
        if run.args.get("n", 1) % 4 == 0:
            raise KeyError

    async def flow(self, run: Run, number: int) -> list[int]:
        async def pay(connection, step):
            await connection.execute(
                sa.text("INSERT INTO paid VALUES (:number, :step)"), {"number": number, "step": step}
            )

        await run.transaction("first", pay, 1)
        await run.step("work", self.clock.sleep, 40)
        await run.sleep("rest", 100)
        results = await run.gather("parts", [self.jobs[-1].with_args(number % 2, n) for n in range(4)])
        await run.transaction("last", pay, 2)
        return results

    async def part(self, customer: int, n: int) -> int:
        (starts := self.parts[customer]).append(now := self.clock.now())
        self.parts_at_work[customer] += 1
        if self.parts_at_work[customer] > 2 or (starts[3:] and now - starts[-4] < timedelta(minutes=1)):
            self.too_many.append((customer, now))
        try:
            await self.clock.sleep(20)
        finally:
            self.parts_at_work[customer] -= 1
        return n

    async def begin_a_flow(self):
        self.flows.append(await self.client.enqueue("flow", {"number": len(self.flows)}))

    async def audit_flows(self):
        assert self.too_many == []
        for flow in self.flows:
            assert await self.client.result(flow.id, timeout=0) == [0, 1, 2, 3]
        assert await self.client.count("part", status="succeeded") == 4 * len(self.flows)
        paid = await execute(self.client, sa.text("SELECT * FROM paid ORDER BY 1, 2"))
        assert paid == [(number, step) for number in range(len(self.flows)) for step in (1, 2)]
        held = await execute(self.client, sa.select(permits.c.run))
        assert {run for (run,) in held} <= {each.id for each in await self.client.history(status="running")}

    async def deploy(self):
        if len(self.servers) == 2:
            await self.end_a_server()
        self.servers.append(server := self.make())
        await server.start()

    async def end_a_server(self):
        if self.servers:
            server = self.servers.pop(self.chance.randrange(len(self.servers)))
            await (crash(server) if self.chance.random() < 0.6 else server.stop())

    async def let_time_pass(self):
        await self.clock.advance(self.chance.choice([1, 45, 200, 700]))

    async def enqueue(self):
        name, key = self.chance.choice(["once", "again"]), self.chance.choice([None, None, "a", "b"])
        delay, numbers = self.chance.choice([0, 0, 300]), [next(self.numbers) for _ in range(3)]
        with suppress(RolledBack):
            async with self.client.database.write() as connection:
                run = await self.client.enqueue(
                    name, {"n": numbers[0]}, key=key, delay=delay, connection=connection
                )
                await self.client.enqueue_many(name, [{"n": n} for n in numbers[1:]], connection=connection)
                if self.chance.random() < 0.3:
                    raise RolledBack
            # A run that still waited under its key has been replaced.
            self.committed.pop(self.keyed.get(run.id), None)
            self.keyed[run.id] = numbers[0]
            self.committed |= dict.fromkeys(numbers, name)

    async def cancel(self):
        if self.keyed and await self.client.cancel(run := self.chance.choice([*self.keyed][-4:])):
            self.cancelled.add(self.keyed[run])

    async def retry(self):
        with suppress(AlreadyRunning, InvalidArgument):
            if self.keyed:
                self.retried.add((await self.client.retry(self.chance.choice([*self.keyed]))).args["n"])

    async def backfill(self):
        first = MONDAY - timedelta(days=2, hours=self.chance.randrange(6))
        await self.client.reschedule("queue", start=MONDAY - EVERY * 1000)
        self.backfilled += await self.client.backfill("queue", first, first + 3 * EVERY)

    async def audit(self):
        await self.deploy()
        await self.clock.advance(hours=3)
        await self.audit_flows()
        rows = [row for row in await self.client.history(limit=10**6) if row.job not in ("flow", "part")]
        assert self.overlaps == []
        whole = [run.id for run in self.started if not run._cancelled]
        assert len({*whole}) == len(whole)

        attempts, ran = defaultdict(list), Counter(run.args["n"] for run in self.started if run.args)
        ended = Counter(run.args["n"] for run in self.started if run.args and not run._cancelled)
        for row in reversed(rows):
            if row.origin == "enqueued":
                attempts[row.args["n"]].append(row.status)
        assert ran.keys() <= attempts.keys() == self.committed.keys()
        for number, ends in attempts.items():
            assert not {"queued", "running", "missed"} & {*ends} and "succeeded" not in ends[:-1], (
                number,
                ends,
            )
            assert ran[number] or {"cancelled", "interrupted"} & {*ends}, (number, ends)
            assert "cancelled" not in ends or number in self.cancelled
            if number not in self.retried:
                assert ran[number] <= 1 if self.committed[number] == "once" else ended[number] <= 2, (
                    number,
                    ends,
                )

        past = [row for row in rows if row.origin == "backfill"]
        assert len(past) == self.backfilled and {row.status for row in past} <= {"succeeded", "interrupted"}
        assert max(Counter(row.tick for row in past if row.status == "succeeded").values(), default=1) == 1
        for name in TICKING:
            expected = MONDAY + EVERY
            for row in sorted(
                (row for row in rows if row.job == name and row.origin == "tick"), key=lambda row: row.tick
            ):
                assert row.tick == expected and (name != "all" or row.status not in ("missed", "skipped"))
                expected = (row.last_tick or row.tick) + EVERY
            assert expected == (await self.client.schedule(name)).next_tick > self.clock.now()
        in_order = [run.tick for run in self.started if run.job == "all"]
        assert in_order == sorted(in_order) and in_order[-1] > self.clock.now() - 2 * EVERY


@pytest.mark.stages("sqlite", "postgres", "bullmq")
async def test_every_kind_of_run_keeps_the_promises(make_scheduler, clock, stage):
    await wander(make_scheduler, clock, SEED, 10 if stage == "sqlite" else 4)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEED + 1, SEED + 1 + int(os.environ.get("SCHEDULER_EXAMPLES", 4))))
async def test_also_on_other_walks(make_scheduler, clock, seed):
    await wander(make_scheduler, clock, seed, 10)


async def wander(make_scheduler, clock, seed, rounds):
    walk = Walk(make_scheduler, clock, chance := random.Random(seed))
    await walk.deploy()
    await execute(walk.client, sa.text("CREATE TABLE paid (number integer, step integer)"))
    moves = [walk.begin_a_flow, walk.deploy, walk.end_a_server, walk.cancel, walk.retry, walk.backfill] + [
        walk.enqueue,
        walk.let_time_pass,
    ] * 2
    for move in chance.sample(moves * rounds, len(moves) * rounds):
        await move()
        await clock.advance()
    await walk.audit()
