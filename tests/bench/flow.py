"""What typed arguments and a limit for each customer cost, beside the same runs without them."""

import asyncio
import sys
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain
from uuid import UUID

from scheduler import Scheduler, job
from tests.bench.contender import medians
from tests.bench.ours import SIX
from tests.bench.sites import beside, print_table, within
from tests.bench.watch import Watch
from tests.support.daemons import Postgres


@dataclass
class Receipt:
    order: UUID
    cents: int


async def work_off(folder, count, typed=False, database_url=None, **options):
    """Either way the ledger holds the same JSON. Ten runs in a row are one customer's."""
    watch = Watch(count)

    async def plain(run):
        watch.started()
        return {"order": run.args["order"], "cents": run.args["customer"]}

    async def annotated(customer: int, order: UUID, at: datetime) -> Receipt:
        watch.started()
        return Receipt(order, customer)

    report = job("report", **options)(annotated if typed else plain)
    scheduler = Scheduler(database_url or f"sqlite:///{folder}/ours.db", [report], concurrency=500)
    calls = [(number // 10, UUID(int=number), SIX + timedelta(seconds=number)) for number in range(count)]
    # The pause leaves the scheduler's start out of the time.
    await scheduler.pause(report)
    began = time.perf_counter()
    if not typed:
        calls = [(customer, str(order), at.isoformat()) for customer, order, at in calls]
    await scheduler.enqueue_many(
        report, ({"customer": customer, "order": order, "at": at} for customer, order, at in calls)
    )
    queueing = time.perf_counter() - began
    async with scheduler:
        await asyncio.sleep(1)
        due = time.time()
        await scheduler.resume(report)
        measured = await watch.burst(due)
    assert await scheduler.count(report, status="succeeded") == count
    return measured | {"queueing": queueing}


def rows(name, postgres, count, rounds):
    plain, typed, limited = medians(
        rounds,
        *(
            ("flow.work_off", {"count": count, **options})
            for options in ({}, {"typed": True}, {"limit": 2, "per": "customer"})
        ),
        postgres=postgres,
    )
    work = f"{count:,} runs with typed arguments and results, {name}"
    yield within(f"{work}: worked off", typed["seconds"], "plain", plain["seconds"], "s", 1.15)
    both = [each["queueing"] + each["seconds"] for each in (typed, plain)]
    yield within("the same with their `enqueue_many`", both[0], "plain", both[1], "s", 1.15)
    work = f"{count:,} runs of {count // 10:,} customers with `limit=2`, {name}"
    yield beside(work, count, limited["seconds"], "plain", plain["seconds"], 0.5)


if __name__ == "__main__":
    sizes = (500, 1) if "--quick" in sys.argv else (10_000, 5)
    with Postgres(synced=True) as postgres:
        print_table(chain(rows("SQLite", None, *sizes), rows("PostgreSQL", postgres, *sizes)))
