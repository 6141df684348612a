"""One-off runs beside huey and PgQueuer. Each has its own arguments and result; every commit is synced."""

import sys
from statistics import median
from tempfile import TemporaryDirectory

from tests.bench.contender import measure, medians
from tests.bench.sites import print_table
from tests.support.daemons import Postgres

PEERS = ".venv-peers/bin/python"


def beside(work, count, ours, peer, theirs, times):
    measured = f"{count / ours:,.0f} a second; {peer} {count / theirs:,.0f}: {theirs / ours:.2f} times"
    return work, measured, f"{times:g} times", theirs / ours >= times


def on_sqlite(count, rounds):
    huey, keeping, wide, narrow, one, fifty, many, puts = medians(
        rounds,
        *(
            ("peers.huey_work_off", {"count": count, "results": each, "python": PEERS})
            for each in (False, True)
        ),
        *(("ours.work_off", {"count": count, "concurrency": each}) for each in (500, 3)),
        *(("ours.enqueues", {"count": count, "callers": each}) for each in (1, 50, 0)),
        ("ours.puts", {"count": count}),
    )
    for work, ours, times in (("500 at once", wide, 5), ("3 at once", narrow, 1)):
        for peer, theirs in (("huey", huey), ("huey keeping results", keeping)):
            yield beside(
                f"{count:,} worked off, {work}", count, ours["seconds"], peer, theirs["seconds"], times
            )
    for work, ours, times in (
        ("`enqueue`, one caller", one, 0.5),
        ("50 callers", fifty, 2),
        ("`enqueue_many`", many, 10),
    ):
        yield beside(work, count, ours["seconds"], "huey", huey["enqueue"], times)
    most = 3 * count / 10_000
    yield (
        f"{count:,} `put_schedule` in one transaction",
        f"{puts['seconds']:.2f} s",
        f"{most:g} s",
        puts["seconds"] <= most,
    )


def on_postgres(postgres, count, rounds):
    def seconds(name, **options):
        return measure(name, count=count, database_url=postgres.create_database(), **options)["seconds"]

    pairs = [
        (seconds("ours.work_off", concurrency=500), seconds("peers.pgqueuer_work_off", python=PEERS))
        for _ in range(rounds)
    ]
    ours, theirs = map(median, zip(*pairs, strict=True))
    yield beside(f"{count:,} worked off on PostgreSQL, 500 at once", count, ours, "PgQueuer", theirs, 1.5)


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


def beside_waiting(waiting, rounds):
    with TemporaryDirectory() as folder:
        urls = [f"sqlite:///{folder}/{count}.db" for count in (0, waiting)]
        for count, url in zip((0, waiting), urls, strict=True):
            measure("ours.fill", count=count, database_url=url)
        none, full = medians(
            rounds, *(("ours.beside_waiting", {"count": 200, "database_url": url}) for url in urls)
        )
    for name, scale, unit in (("ready", 1000, "ms"), ("memory", 1, "MB"), ("claim", 1000, "ms")):
        measured = f"{full[name] * scale:.2f} {unit}; with none {none[name] * scale:.2f} {unit}"
        yield f"{waiting:,} waiting: {name}", measured, "within 10%", full[name] <= 1.1 * none[name]


if __name__ == "__main__":
    count, rounds, idle, waiting = (500, 1, 1, 5_000) if "--quick" in sys.argv else (10_000, 5, 20, 1_000_000)
    with Postgres(synced=True) as postgres:
        print_table(
            [
                *on_sqlite(count, rounds),
                *on_postgres(postgres, count, rounds),
                *wake_ups(postgres, 4 * rounds, idle),
                *beside_waiting(waiting, 3 * rounds),
            ]
        )
