"""The migration of a database of format 2 with a million runs, beside one with a tenth of them."""

import sys
import time
from pathlib import Path

from scheduler import Scheduler
from tests.bench.contender import measure
from tests.bench.sites import add_runs, connect, print_table, scratch_database
from tests.bench.watch import peak_megabytes
from tests.support.daemons import Postgres

DUMPS = Path(__file__).parents[1] / "released" / "format_2"
FLAT = 20
"""Megabytes of growth that caches explain. Holding the ledger whole would take many times that."""


def store(url, count):
    """Three in five are ticks of 10,000 schedules.

    One in 25 waits, and one in 100 has failed in its own way.
    """
    with connect(url) as connection:
        driver = connection.connection.driver_connection
        if connection.dialect.name == "sqlite":
            driver.executescript((DUMPS / "sqlite.sql").read_text())
        else:
            driver.execute((DUMPS / "postgres.sql").read_text())
    tick, ticked, waits, failed = "1764000000000000 + i * 2500000", "i % 5 < 3", "i % 25 = 4", "i % 100 = 1"
    frame = '  File "/app/jobs/report.py", line 17, in report\n    await send(user)\n'
    add_runs(
        url,
        count,
        job="'once'",
        origin=f"CASE WHEN {ticked} THEN 'schedule' ELSE 'enqueued' END",
        schedule=f"CASE WHEN {ticked} THEN 'report-' || (i / 5 % 10000) ELSE '~' || (663000000000 + i) END",
        status=f"CASE WHEN {waits} THEN 'queued' WHEN {failed} THEN 'failed' ELSE 'succeeded' END",
        tick=tick,
        attempt=1,
        pooled="true",
        start_at=f"CASE WHEN {ticked} THEN {tick} END",
        ready_at=f"CASE WHEN NOT {ticked} THEN {tick} END",
        started_at=f"CASE WHEN NOT {waits} THEN {tick} + i % 9000 END",
        duration_ms=f"CASE WHEN NOT {waits} THEN 5 + i % 40 END",
        process=f"CASE WHEN NOT {waits} THEN 'b48cb2ebc795' END",
        args="""'{"user": ' || i || '}'""",
        metrics=f"""CASE WHEN NOT ({waits} OR {failed}) THEN '{{"rows": ' || i || '}}' END""",
        error=f"CASE WHEN {failed} THEN 'KeyError: ' || i END",
        stack=f"CASE WHEN {failed} THEN '{frame * 8}KeyError: ' || i END",
    )


async def migrate(folder, count, database_url):
    scheduler, began = Scheduler(database_url, []), time.perf_counter()
    await scheduler.migrate()
    found = {"seconds": time.perf_counter() - began, "peak": peak_megabytes()}
    assert await scheduler.count("once") >= count
    await scheduler.stop()
    return found


def rows(postgres, count):
    for name, server in (("SQLite", None), ("PostgreSQL", postgres)):
        found = []
        for runs in (count // 10, count):
            with scratch_database(server) as url:
                store(url, runs)
                found.append(measure("upgrade.migrate", count=runs, database_url=url))
        (few, many), most = found, 60 * count / 1_000_000
        yield (
            f"migrating {count:,} runs, {name}",
            f"{many['seconds']:.1f} s",
            f"under {most:g} s",
            many["seconds"] < most,
        )
        measured = f"{many['peak']:.0f} MB; with a tenth of them {few['peak']:.0f} MB"
        yield "its peak memory", measured, f"flat: under +{FLAT} MB", many["peak"] - few["peak"] < FLAT


if __name__ == "__main__":
    with Postgres(synced=True) as postgres:
        print_table(rows(postgres, 50_000 if "--quick" in sys.argv else 1_000_000))
