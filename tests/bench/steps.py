"""Steps beside DBOS's, sleeping runs and gathering. Each step has its own result; every commit is synced."""

import asyncio
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import psutil

from scheduler import Run, Scheduler, job
from tests.bench.contender import DBOS, measure, medians
from tests.bench.sites import beside, last_release, print_table, scratch_database, within
from tests.bench.watch import Watch
from tests.support.daemons import Postgres


async def charge(user, step):
    return {"user": user, "cents": step}


@job("onboard")
async def onboard(run: Run, user: int) -> None:
    await run.sleep("cool off", timedelta(days=3))


@job("resize")
async def resize(picture: int) -> int:
    return 2 * picture


@job("album")
async def album(run: Run, pictures: int) -> int:
    return sum(await run.gather("resize", [resize.with_args(each) for each in range(pictures)]))


def _scheduler(folder, database_url, *jobs, **options):
    return Scheduler(
        database_url or f"sqlite:///{folder}/ours.db", [onboard, resize, album, *jobs], **options
    )


async def bills(folder, count, steps, concurrency, database_url=None):
    """From before they are queued until the last one's result has been recorded."""
    ends = Watch(count)

    @job("bill")
    async def bill(run: Run, user: int, steps: int) -> int:
        charges = [await run.step(f"charge {step}", charge, user, step) for step in range(steps)]
        ends.started()
        return sum(each["cents"] for each in charges)

    async with _scheduler(folder, database_url, bill, concurrency=concurrency) as scheduler:
        began = time.perf_counter()
        await scheduler.enqueue_many([bill.with_args(user, steps) for user in range(count)])
        await ends.lateness()
        while await scheduler.count(bill, status="succeeded") < count:
            await asyncio.sleep(0.001)
        seconds = time.perf_counter() - began
        results = [run.metrics for run in await scheduler.history(bill, limit=count)]
    assert results == [{"result": sum(range(steps))}] * count
    return {"seconds": seconds}


async def gathering(folder, count, database_url=None):
    async with _scheduler(folder, database_url, concurrency=20) as scheduler:
        began = time.perf_counter()
        assert await scheduler.result((await scheduler.enqueue(album.with_args(count))).id) == count * (
            count - 1
        )
        return {"seconds": time.perf_counter() - began}


async def fall_asleep(folder, count, database_url):
    scheduler = _scheduler(folder, database_url, concurrency=500)
    await scheduler.enqueue_many(onboard.with_args(user) for user in range(count))
    await scheduler.run_queued()
    assert await scheduler.count(onboard, status="queued") == count
    assert all(run.steps for run in await scheduler.history(onboard))
    return {}


async def idle(folder, seconds, database_url):
    async with _scheduler(folder, database_url):
        await asyncio.sleep(3)
        began = time.process_time()
        await asyncio.sleep(seconds)
        cpu = 100 * (time.process_time() - began) / seconds
        return {"cpu": cpu, "memory": psutil.Process().memory_info().rss / 1e6}


def beside_dbos(name, postgres, count, rounds):
    """DBOS runs once, since it is slow."""
    for work, sizes, times in (
        (f"{count:,} runs of 10 steps, 20 at once", {"count": count, "steps": 10, "concurrency": 20}, 10),
        (f"one run of {count:,} steps", {"count": 1, "steps": count, "concurrency": 1}, 3),
    ):
        (theirs,) = medians(1, ("peers.dbos_steps", sizes | {"python": DBOS}), postgres=postgres)
        (ours,) = medians(rounds, ("steps.bills", sizes), postgres=postgres)
        steps = sizes["count"] * sizes["steps"]
        yield beside(f"{work}, {name}: steps", steps, ours["seconds"], "DBOS", theirs["seconds"], times)


def gathers(name, postgres, count, rounds):
    few, many = medians(
        rounds, *(("steps.gathering", {"count": each}) for each in (count, 10 * count)), postgres=postgres
    )
    work = f"a gather of {10 * count:,} children, {name}"
    yield within(work, many["seconds"], f"of {count:,}", few["seconds"], "s", 12)


def sleepers(name, postgres, count, seconds):
    """Two processes idle side by side, started after the runs have gone to sleep."""
    with (
        scratch_database(postgres) as empty,
        scratch_database(postgres) as full,
        ThreadPoolExecutor() as threads,
    ):
        for url, runs in ((empty, 0), (full, count)):
            measure("steps.fall_asleep", count=runs, database_url=url)
        none, all = threads.map(
            lambda url: measure("steps.idle", seconds=seconds, database_url=url), (empty, full)
        )
    for key, figure, unit in (("cpu", "CPU", "%"), ("memory", "memory", "MB")):
        yield within(
            f"idle {figure} with {count:,} asleep, {name}", all[key], "with none", none[key], unit, 1.1
        )


def without_steps(count, rounds):
    with last_release() as released:
        sizes = {"count": count, "concurrency": 500}
        now, before = medians(rounds, ("ours.work_off", sizes), ("ours.work_off", sizes | {"env": released}))
    other = "the last release, which had none,"
    yield within(f"{count:,} runs without steps", now["seconds"], other, before["seconds"], "s", 1)


def rows(postgres, count, rounds, idle_seconds):
    for name, server in (("SQLite", None), ("PostgreSQL", postgres)):
        yield from beside_dbos(name, server, count, rounds)
        yield from gathers(name, server, count, rounds)
        yield from sleepers(name, server, 100 * count, idle_seconds)
    yield from without_steps(10 * count, rounds)


if __name__ == "__main__":
    with Postgres(synced=True) as postgres:
        print_table(rows(postgres, *((50, 1, 1) if "--quick" in sys.argv else (1_000, 3, 20))))
