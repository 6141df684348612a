"""Our scheduler beside APScheduler, DBOS and the floor, on SQLite. Run `make bench` once to install DBOS."""

import sys
from statistics import median

from tests.bench.contender import measure, medians
from tests.bench.sites import print_table
from tests.support.server import faketime

SPEED = 20
"""How many times faster than real the clock runs for the drift."""


def bursts(count, rounds):
    ours, floor, memory, tenfold = medians(
        rounds,
        ("ours.burst", {"count": count, "concurrency": 500}),
        ("peers.floor_burst", {"count": count}),
        ("peers.apscheduler_burst", {"count": count, "store": "memory"}),
        ("ours.burst", {"count": 10 * count, "concurrency": 500}),
    )
    narrow = measure("ours.burst", count=count, concurrency=3)["seconds"]
    durable = {
        "APScheduler's SQL store": measure("peers.apscheduler_burst", count=count, store="sql")["seconds"],
        "DBOS": measure("peers.dbos_burst", python=".venv-dbos/bin/python", count=count, concurrency=500)[
            "seconds"
        ],
    }
    took, best = ours["seconds"], min(durable.values())

    peers = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in durable.items())
    work = f"{count:,} due in one second, concurrency 500"
    yield work, f"{took:.2f} s; {peers}: {best / took:.0f} times faster", "20 times", best / took >= 20
    ratio = memory["seconds"] / took
    yield (
        "the same, beside APScheduler in memory",
        f"{memory['seconds']:.2f} s: {ratio:.1f} times faster",
        "3 times",
        ratio >= 3,
    )
    ratio = took / floor["seconds"]
    yield (
        "the same, beside the floor",
        f"{floor['seconds']:.3f} s: {ratio:.1f} times slower",
        "within 4 times",
        ratio <= 4,
    )
    ratio = memory["stall"] / ours["stall"]
    stalls = f"{ours['stall'] * 1000:.0f} ms; APScheduler in memory {memory['stall'] * 1000:.0f} ms"
    yield (
        "longest event-loop stall meanwhile",
        f"{stalls}: {ratio:.0f} times shorter",
        "100 times",
        ratio >= 100,
    )
    yield "the same at concurrency 3", f"{narrow:.1f} s", f"under {best:.1f} s", narrow < best
    ratio = tenfold["seconds"] / took
    yield (
        f"{10 * count:,} due at once",
        f"{tenfold['seconds']:.1f} s: {ratio:.1f} times as long",
        "12 times",
        ratio <= 12,
    )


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


def virtual_time(days):
    for work, crons in (
        ("a virtual day of an hourly job", {}),
        ("the same with a daily heartbeat", {"heartbeat": "@daily"}),
    ):
        took = 1000 * measure("ours.virtual_days", count=days, crons=crons)["seconds"] / days
        yield work, f"{took:.0f} ms", "under 100 ms", took < 100


if __name__ == "__main__":
    if "--quick" in sys.argv:
        print_table([*bursts(500, 1), *lateness(5, 100), *virtual_time(1)])
    else:
        print_table([*bursts(10_000, 9), *lateness(60, 10_000), *virtual_time(7)])
