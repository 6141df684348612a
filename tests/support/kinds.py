"""Every kind of run in real processes that get killed, and the audit of what came of it."""

from collections import Counter
from datetime import timedelta
from itertools import pairwise

SECOND = timedelta(seconds=1)
JOBS = """
import asyncio, os

from scheduler import job


class RolledBack(Exception):
    pass


def note(run):
    with open(f"{os.getpid()}.starts", "a") as file:
        print(run.id, run.args.get("fate", "tick"), file=file)


async def work(run):
    note(run)
    run.progress(1, 2)
    await asyncio.sleep(0.2)


once, again = job("once")(work), job("again", idempotent=True)(work)
queues = job("queues", every=1, overlap="queue")(work)
replaces = job("replaces", every=1, overlap="replace", jitter=0.1)(work)


@job("feeder", every=1, catch_up="all", idempotent=True)
async def feeder(run):
    # It keeps its own record of what it has committed, in the same transaction.
    note(run)
    scheduler = run.scheduler
    for fate in ("rolled-back", "committed"):
        try:
            async with scheduler.database.write() as on:
                await on.exec_driver_sql("CREATE TABLE IF NOT EXISTS fed (run BIGINT)")
                for name, key in (("once", None), ("again", None), ("once", "key")):
                    queued = await scheduler.enqueue(name, {"fate": fate}, key=key, connection=on)
                    await on.exec_driver_sql(f"INSERT INTO fed VALUES ({queued.id})")
                unwanted = await scheduler.enqueue("once", {"fate": "cancelled"}, connection=on)
                await scheduler.cancel(unwanted.id, connection=on)
                if run.tick.second % 5 == 0:
                    await scheduler.backfill("replaces", run.tick.replace(second=0), run.tick, connection=on)
                if fate == "rolled-back":
                    raise RolledBack
        except RolledBack:
            pass
"""


async def unfinished(scheduler):
    """The feeder's runs and those that it has queued. A run may start between two queries."""
    runs = [
        run
        for status in ("running", "queued", "running")
        for run in await scheduler.history(status=status, limit=10**6)
    ]
    return [run for run in runs if run.origin == "enqueued" or run.job == "feeder"]


async def audit(scheduler, folder):
    """With the feeder paused, and every one-off run ended."""
    starts = [line.split() for file in folder.glob("*.starts") for line in file.read_text().split("\n")[:-1]]
    assert {fate for _, fate in starts} == {"tick", "committed"}
    started = Counter(int(run) for run, _ in starts)
    assert max(started.values()) == 1

    runs = [
        run
        for name in ("once", "again", "feeder", "queues", "replaces")
        for run in await scheduler.history(name, limit=10**6)
    ]
    async with scheduler.reading() as connection:
        committed = set((await connection.exec_driver_sql("SELECT run FROM fed")).scalars())
    one_offs = [run for run in runs if run.args.get("fate") == "committed"]
    assert {run.run_id for run in one_offs} == committed
    assert {run.status for run in one_offs} <= {"succeeded", "interrupted"}
    assert all(run.attempt <= (4 if run.job == "again" else 1) for run in one_offs)
    assert {run.id for run in runs if run.status == "succeeded"} <= started.keys() <= {run.id for run in runs}
    assert (
        max(
            Counter(
                (run.schedule, run.tick, run.job, run.origin == "enqueued" and run.run_id)
                for run in runs
                if run.status == "succeeded"
            ).values()
        )
        == 1
    )

    for name in ("feeder", "queues", "replaces"):
        ticks = [run for run in runs if run.job == name and run.origin == "tick" and run.attempt < 2]
        spans = sorted((run.tick, run.last_tick or run.tick) for run in ticks)
        assert spans[1:] and all(later[0] - earlier[1] == SECOND for earlier, later in pairwise(spans))
        if name == "feeder":
            last = max(run.tick for run in ticks if run.started_at)
            assert all(run.started_at for run in ticks if run.tick < last)
    return Counter(run.status for run in one_offs)
