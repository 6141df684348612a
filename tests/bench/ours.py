"""The work in our scheduler, fully synced, with the log at its default level."""

import asyncio
import time
from datetime import UTC, datetime, timedelta
from statistics import median

from scheduler import Clock, Database, Scheduler, job
from scheduler.store.tables import schedules
from scheduler.testing import VirtualClock
from tests.bench.contender import measure
from tests.bench.watch import Watch, peak_megabytes

SIX = datetime(2026, 3, 6, 6, tzinfo=UTC)


class ShiftedClock(Clock):
    """The real clock, set to another time of day."""

    shift = timedelta()

    def now(self):
        return super().now() + self.shift

    def reach(self, instant, seconds):
        """Make it `instant` in so many seconds, and return the real time of that."""
        due = time.time() + seconds
        self.shift = instant - datetime.fromtimestamp(due, UTC)
        return due


def _scheduler(folder, watch, database_url=None, **options):
    @job("report")
    async def report(run):
        watch.started()
        return {"user": run.args.get("user"), "rows": run.id}

    return Scheduler(database_url or f"sqlite:///{folder}/ours.db", [report], **options)


async def burst(folder, count, **options):
    watch, clock = Watch(count), ShiftedClock()
    scheduler = _scheduler(folder, watch, clock=clock, **options)
    clock.reach(SIX, 30)
    await scheduler.put_schedule("report-0", job="report", cron="0 6 * * *", args={"user": 0})
    async with scheduler.database.write() as connection:
        first = (await connection.execute(schedules.select())).one()._asdict()
        for start in range(1, count, 1000):
            users = range(start, min(start + 1000, count))
            rows = [first | {"key": f"report-{user}", "args": f'{{"user": {user}}}'} for user in users]
            await connection.execute(schedules.insert(), rows)
    due = clock.reach(SIX, 2)
    async with scheduler:
        assert time.time() < due
        measured = await watch.burst(due)
    async with _scheduler(folder, watch, options.get("database_url"), enabled=False) as reader:
        assert len(await reader.history("report", status="succeeded", limit=count + 1)) == count
    return measured


async def work_off(folder, count, **options):
    """One-off runs that fall due together."""
    watch, clock = Watch(count), ShiftedClock()
    scheduler = _scheduler(folder, watch, clock=clock, **options)
    clock.reach(SIX, 30)
    await scheduler.enqueue_many("report", ({"user": user} for user in range(count)), at=SIX)
    due = clock.reach(SIX, 1)
    async with scheduler:
        assert time.time() < due
        measured = await watch.burst(due)
    assert len(await scheduler.history("report", status="succeeded", limit=count + 1)) == count
    return measured


async def enqueues(folder, count, callers):
    """With no callers, one `enqueue_many`."""

    async def call(first):
        for user in range(first, count, callers):
            await scheduler.enqueue("report", {"user": user})

    await (scheduler := _scheduler(folder, None)).migrate()
    began = time.perf_counter()
    if callers:
        await asyncio.gather(*map(call, range(callers)))
    else:
        await scheduler.enqueue_many("report", ({"user": user} for user in range(count)))
    seconds = time.perf_counter() - began
    assert len(await scheduler.history(limit=count + 1)) == count
    return {"seconds": seconds}


async def large_arguments(folder, count, database_url=None):
    """`enqueue_many` of a kilobyte each, from a generator."""
    await (scheduler := _scheduler(folder, None, database_url)).migrate()
    before, letters = peak_megabytes(), ({"user": user, "text": f"{user:07} " * 122} for user in range(count))
    assert await scheduler.enqueue_many("report", letters) == count
    return {"peak": peak_megabytes(), "before": before}


async def blocking_calls(folder, count):
    def blocked():
        began = time.perf_counter()
        scheduler.sync.enqueue("report", {"user": 1}, delay=3600)
        return time.perf_counter() - began

    async def awaited():
        began = time.perf_counter()
        await scheduler.enqueue("report", {"user": 1}, delay=3600)
        return time.perf_counter() - began

    async with _scheduler(folder, None) as scheduler:
        pairs = [(await asyncio.to_thread(blocked), await awaited()) for _ in range(count)]
    return dict(zip(("sync", "awaited"), map(median, zip(*pairs, strict=True)), strict=True))


async def puts(folder, count):
    await (scheduler := _scheduler(folder, None)).migrate()
    began = time.perf_counter()
    async with scheduler.database.write() as connection:
        for user in range(count):
            cron, args = f"{user % 60} {user % 24} * * *", {"user": user}
            await scheduler.put_schedule(
                f"report-{user}", job="report", cron=cron, args=args, connection=connection
            )
    return {"seconds": time.perf_counter() - began}


async def commit_elsewhere(folder, count, database_url):
    """Each run is told when its commit began."""
    scheduler = _scheduler(folder, None, database_url)
    for done in range(count):
        await asyncio.sleep(0.3 + done * 0.137 % 0.5)
        async with scheduler.database.write() as connection:
            await scheduler.enqueue("report", {"at": time.time()}, connection=connection)
    return {}


async def wake_ups(folder, count, idle_seconds, database_url=None):
    url, watch = database_url or f"sqlite:///{folder}/ours.db", Watch(count)
    async with _scheduler(folder, watch, url) as scheduler:
        await asyncio.sleep(2)
        began = time.process_time()
        await asyncio.sleep(idle_seconds)
        cpu = (time.process_time() - began) / idle_seconds
        await asyncio.to_thread(measure, "ours.commit_elsewhere", count=count, database_url=url)
        await watch.lateness()
        runs = reversed(await scheduler.history("report", limit=count))
    return {
        "cpu": cpu,
        "lateness": [start - run.args["at"] for start, run in zip(watch.starts, runs, strict=True)],
    }


async def ticks(folder, count, **options):
    watch = Watch(count)
    async with _scheduler(folder, watch, **options) as scheduler:
        await scheduler.put_schedule("report", job="report", cron="* * * * * *")
        return await watch.lateness()


async def virtual_days(folder, count, crons):
    """An hourly job beside the built-in ones, on a scratch database."""
    runs, clock = [], VirtualClock()

    @job("tidy", "3 * * * *")
    async def tidy(run):
        runs.append(run)

    database = Database(f"sqlite:///{folder}/ours.db", synced=False)
    async with Scheduler(database, [tidy], clock=clock, crons=crons):
        began = time.perf_counter()
        await clock.advance(days=count)
        seconds = time.perf_counter() - began
    assert len(runs) == 24 * count
    return {"seconds": seconds}


async def idle_worker(folder, count, **options):
    """Seconds from asking a server for a run to its start in a worker that has been idle."""
    watch, delays = Watch(count), []
    async with (
        _scheduler(folder, watch, worker=True, **options),
        _scheduler(folder, None, **options) as server,
    ):
        for done in range(count):
            await asyncio.sleep(1 + done % 7)
            asked = time.time()
            await server.run_now("report", wait=True)
            delays.append(watch.starts[done] - asked)
    return {"lateness": delays}
