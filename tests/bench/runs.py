"""One-off runs beside huey and PgQueuer. Each has its own arguments and result; every commit is synced."""

import sys
from itertools import chain

from tests.bench.contender import PEERS, medians
from tests.bench.sites import beside, print_table
from tests.support.daemons import Postgres


def on_sqlite(count, rounds):
    narrow, huey, wide, one, fifty, many, floor, puts = medians(
        rounds,
        ("ours.work_off", {"count": count, "concurrency": 3}),
        ("peers.huey_work_off", {"count": count, "python": PEERS}),
        ("ours.work_off", {"count": count, "concurrency": 500}),
        *(("ours.enqueues", {"count": count, "callers": each}) for each in (1, 50, 0)),
        ("peers.floor_commits", {"count": count}),
        ("ours.puts", {"count": count}),
    )
    for work, ours, theirs, times in (
        (f"{count:,} worked off, 500 at once", wide, "seconds", 7),
        ("the same, 3 at once", narrow, "seconds", 1.25),
        ("`enqueue`, one caller", one, "enqueue", 0.75),
        ("its floor: a bare row for each, committed in a thread", floor, "enqueue", 0.75),
        ("50 callers", fifty, "enqueue", 2),
        ("`enqueue_many`", many, "enqueue", 10),
    ):
        yield beside(work, count, ours["seconds"], "huey", huey[theirs], times)
    took, most = puts["seconds"], 2 * count / 10_000
    yield f"{count:,} `put_schedule` in one transaction", f"{took:.2f} s", f"{most:g} s", took <= most


def on_postgres(postgres, count, rounds):
    ours, theirs = medians(
        rounds,
        ("ours.work_off", {"count": count, "concurrency": 500}),
        ("peers.pgqueuer_work_off", {"count": count, "python": PEERS}),
        postgres=postgres,
    )
    work = f"{count:,} worked off on PostgreSQL, 500 at once"
    yield beside(work, count, ours["seconds"], "PgQueuer", theirs["seconds"], 1.5)


def large_arguments(postgres, count):
    """They are all checked before the transaction begins, and SQLite holds its pages until the commit."""
    for name, server in (("SQLite", None), ("PostgreSQL", postgres)):
        (found,) = medians(1, ("ours.large_arguments", {"count": count}), postgres=server)
        work, size = f"peak memory of `enqueue_many` of {count / 1000:.0f} MB, {name}", count / 1000
        measured = f"{found['peak']:.0f} MB, from {found['before']:.0f} MB"
        yield work, measured, "grows by under 2.5 times that", found["peak"] - found["before"] < 2.5 * size


if __name__ == "__main__":
    count, rounds = (500, 1) if "--quick" in sys.argv else (10_000, 5)
    with Postgres(synced=True) as postgres:
        sizes = count, rounds
        print_table(
            chain(on_sqlite(*sizes), on_postgres(postgres, *sizes), large_arguments(postgres, 12 * count))
        )
