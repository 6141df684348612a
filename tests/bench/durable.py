"""Schedules beside the peers that store them too, on SQLite. Those are slow, so each runs once."""

import sys

from tests.bench.contender import DBOS, measure
from tests.bench.sites import beside, print_table


def rows(count):
    wide, narrow = (measure("ours.burst", count=count, concurrency=each)["seconds"] for each in (500, 3))
    for peer, found in (
        ("APScheduler's SQL store", measure("peers.apscheduler_burst", count=count, store="sql")),
        ("DBOS", measure("peers.dbos_burst", python=DBOS, count=count, concurrency=500)),
    ):
        yield beside(f"{count:,} due in one second, concurrency 500", count, wide, peer, found["seconds"], 20)
        yield beside("the same with ours at concurrency 3", count, narrow, peer, found["seconds"], 1)


if __name__ == "__main__":
    print_table(rows(500 if "--quick" in sys.argv else 10_000))
