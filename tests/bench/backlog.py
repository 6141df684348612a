"""What a great many other rows add to a claim, and to health, the metrics and the overview."""

import asyncio
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import httpx
import psutil

from scheduler import Scheduler, job
from scheduler.dashboard import Dashboard
from tests.bench.contender import measure, medians
from tests.bench.sites import add_runs, connect, print_table, scratch_database, within
from tests.bench.watch import Watch
from tests.support.daemons import Postgres

DAY = 86_400 * 10**6
TOKEN = "token-of-the-benchmark"


def store(url, kind, count):
    """Rows as the scheduler writes them, which would take it minutes."""
    measure("backlog.migrate", database_url=url)
    now = int(time.time() * 10**6)
    tick = f"{now + 400 * DAY if kind == 'delayed' else now - DAY // 24} + i"
    common = {"job": "'report'", "origin": "'enqueued'", "queue": "'default'", "owed": "true"}
    common |= {"args": """'{"user": ' || i || '}'""", "created_at": now - DAY, "tick": tick, "ready_at": tick}
    failed = {"started_at": tick, "duration_ms": 9, "process": "'gone'", "error": "'KeyError: ' || i"}
    its = {
        "blocked": {"job": "'export'", "blocked_by": "'limit export '"},
        "failed": {"status": "'failed'", "ended_at": tick, **failed},
        "cancelled": {"status": "'cancelled'", "ended_at": tick, "owed": "false"},
    }
    add_runs(url, count, **common | its.get(kind, {}))


def cpu_clock(url):
    """Reads the CPU seconds of this process, and of PostgreSQL's that now serve it."""
    pids = []
    if url.startswith("postgresql"):
        with connect(url) as connection:
            query = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend'"
            pids = connection.exec_driver_sql(f"{query} AND pid <> pg_backend_pid()").scalars().all()

    def seconds():
        files = [file for pid in pids if (file := Path(f"/proc/{pid}/schedstat")).exists()]
        return time.process_time() + sum(int(file.read_text().split()[0]) for file in files) / 1e9

    return seconds


def _scheduler(url, watch=None, **options):
    @job("report")
    async def report(run):
        watch.started()
        return {"user": run.args["user"], "rows": run.id}

    @job("export", limit=1, idempotent=True)
    async def export(run):
        await asyncio.Event().wait()

    return Scheduler(url, [report, export], **options)


async def migrate(folder, database_url):
    await (scheduler := _scheduler(database_url)).migrate()
    await scheduler.stop()
    return {}


async def claims(folder, count, database_url):
    """Milliseconds to start, megabytes in use, and the median from asking for a run to its start."""
    began, delays = time.perf_counter(), []
    async with _scheduler(database_url, watch := Watch(count), shutdown_timeout=0) as scheduler:
        ready = time.perf_counter() - began
        for user in range(count):
            asked = time.time()
            await scheduler.wait((await scheduler.enqueue("report", {"user": user})).id)
            delays.append(watch.starts[user] - asked)
        memory = psutil.Process().memory_info().rss / 1e6
    return {"start": 1000 * ready, "memory": memory, "claim": 1000 * median(delays)}


async def first_runs(folder, count, database_url):
    """CPU milliseconds for each of the first runs of those that are due, but for a tenth that warm up."""
    warm, watch = Watch(count // 10), Watch(count)

    class Both:
        def started(self):
            warm.started(), watch.started()

    async with _scheduler(database_url, Both()):
        await warm.lateness()
        before, done = (cpu := cpu_clock(database_url))(), len(watch.starts)
        await watch.lateness()
        return {"cpu": 1000 * (cpu() - before) / (len(watch.starts) - done)}


async def pages(folder, repeats, database_url):
    """CPU milliseconds for each, as a median."""
    found = {}
    async with _scheduler(database_url) as scheduler:
        client = httpx.AsyncClient(
            transport=httpx.ASGITransport(Dashboard(scheduler, TOKEN)),
            base_url="http://127.0.0.1",
            headers={"Authorization": f"Bearer {TOKEN}"},
        )
        await client.post("/sign-in", data={"token": TOKEN})
        for name, path in (("health", "/health"), ("metrics", "/metrics"), ("the overview", "/")):
            (await client.get(path)).raise_for_status()
            cpu, costs = cpu_clock(database_url), []
            for _ in range(repeats):
                before = cpu()
                (await client.get(path)).raise_for_status()
                costs.append(1000 * (cpu() - before))
            found[name] = median(costs)
    return found


def beside_waiting(name, postgres, count, rounds):
    with ExitStack() as stack:
        urls = [stack.enter_context(scratch_database(postgres)) for _ in range(3)]
        for url, kind, rows in zip(urls, ("none", "delayed", "blocked"), (0, count, count), strict=True):
            store(url, kind, rows)
        none, *others = medians(
            rounds, *(("backlog.claims", {"count": 100, "database_url": url}) for url in urls)
        )
    for kind, full in zip(("delayed", "blocked"), others, strict=True):
        for figure, unit, times in (("claim", "ms", 1.3), ("start", "ms", 1.1), ("memory", "MB", 1.1)):
            work = f"{count:,} {kind}, {name}: {figure}"
            yield within(work, full[figure], "with none", none[figure], unit, times)


def small_and_large(postgres, kind, count, name, /, **options):
    for rows in (count // 100, count):
        with scratch_database(postgres) as url:
            store(url, kind, rows)
            yield measure(name, database_url=url, **options)


def rows(postgres, count, rounds):
    for name, server in (("SQLite", None), ("PostgreSQL", postgres)):
        yield from beside_waiting(name, server, 5 * count, rounds)
        for kind in ("delayed", "failed", "cancelled"):
            few, many = small_and_large(server, kind, count, "backlog.pages", repeats=3 * rounds)
            for page in few:
                work = f"CPU of {page} with {count:,} {kind}, {name}"
                yield within(work, many[page], f"with {count // 100:,}", few[page], "ms", 2)
    few, many = small_and_large(postgres, "due", count, "backlog.first_runs", count=count // 100)
    work = f"CPU for one run with {count:,} due, PostgreSQL"
    yield within(work, many["cpu"], f"with {count // 100:,}", few["cpu"], "ms", 1.3)


if __name__ == "__main__":
    with Postgres(synced=True) as postgres:
        print_table(rows(postgres, *((20_000, 1) if "--quick" in sys.argv else (200_000, 3))))
