"""Schedules beside APScheduler in memory and the floor, on SQLite, and in virtual time."""

import sys

from tests.bench.contender import medians
from tests.bench.sites import print_table


def bursts(count, rounds):
    ours, floor, memory, tenfold = medians(
        rounds,
        ("ours.burst", {"count": count, "concurrency": 500}),
        ("peers.floor_burst", {"count": count}),
        ("peers.apscheduler_burst", {"count": count, "store": "memory"}),
        ("ours.burst", {"count": 10 * count, "concurrency": 500}),
    )
    took = ours["seconds"]
    ratio = memory["seconds"] / took
    yield (
        f"{count:,} due in one second, concurrency 500",
        f"{took:.2f} s; APScheduler in memory {memory['seconds']:.2f} s: {ratio:.1f} times faster",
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
    ratio = tenfold["seconds"] / took
    yield (
        f"{10 * count:,} due at once",
        f"{tenfold['seconds']:.1f} s: {ratio:.1f} times as long",
        "12 times",
        ratio <= 12,
    )


def virtual_time(days, rounds):
    usual, daily = medians(
        rounds,
        *(("ours.virtual_days", {"count": days, "crons": each}) for each in ({}, {"heartbeat": "@daily"})),
    )
    for work, found, most in (
        ("a virtual day of an hourly job", usual, 200),
        ("the same with a daily heartbeat", daily, 100),
    ):
        took = 1000 * found["seconds"] / days
        yield work, f"{took:.0f} ms", f"under {most} ms", took < most


if __name__ == "__main__":
    count, days, rounds = (500, 1, 1) if "--quick" in sys.argv else (10_000, 7, 3)
    print_table([*bursts(count, rounds), *virtual_time(days, rounds)])
