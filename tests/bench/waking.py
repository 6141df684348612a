"""How soon a run starts after its tick or after a commit elsewhere, and what the waiting costs."""

import sys
from statistics import median

from tests.bench.contender import measure
from tests.bench.sites import print_table
from tests.support.daemons import Postgres
from tests.support.server import faketime

SPEED = 20
"""How many times faster than real the clock runs for the drift."""


def lateness(count, long_count):
    ours, theirs = (
        median(measure(name, count=count)["lateness"]) for name in ("ours.ticks", "peers.apscheduler_ticks")
    )
    measured = f"{ours * 1000:.1f} ms; APScheduler's SQL store {theirs * 1000:.1f} ms"
    yield f"a tick every second: median lateness of {count}", measured, "no later", ours <= theirs

    late = measure("ours.ticks", count=long_count, env=faketime(f"2026-03-06 06:00:00 x{SPEED}"))["lateness"]
    first, last = (
        median(part) * 1000 / SPEED for part in (late[: long_count // 10], late[-long_count // 10 :])
    )
    work = f"{long_count:,} such ticks, on a clock {SPEED} times as fast"
    measured = f"{first:.1f} ms late in the first tenth, {last:.1f} ms in the last"
    yield work, measured, "no drift: within 1 ms", last - first < 1


def wake_ups(postgres, count, idle_seconds):
    for name, url, most in (("SQLite", None, 0.5), ("PostgreSQL", postgres.create_database(), 0.1)):
        found = measure("ours.wake_ups", count=count, idle_seconds=idle_seconds, database_url=url)
        worst = max(found["lateness"])
        measured = f"median {median(found['lateness']) * 1000:.0f} ms, worst {worst * 1000:.0f} ms of {count}"
        yield (
            f"from a commit elsewhere to the start, {name}",
            measured,
            f"{most * 1000:.0f} ms",
            worst <= most,
        )
        yield f"idle CPU, {name}", f"{found['cpu']:.2%}", "under 1%", found["cpu"] < 0.01


if __name__ == "__main__":
    ticks, many_ticks, commits, idle = (5, 100, 4, 1) if "--quick" in sys.argv else (60, 10_000, 20, 20)
    with Postgres(synced=True) as postgres:
        print_table([*lateness(ticks, many_ticks), *wake_ups(postgres, commits, idle)])
