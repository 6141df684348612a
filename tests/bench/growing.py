"""Scheduled runs on a fully synced PostgreSQL, and through BullMQ beside bare BullMQ."""

import sys
from statistics import median

from tests.bench.contender import measure
from tests.bench.sites import print_table
from tests.support.daemons import Postgres, Redis


def rows(count, rounds, wake_ups):
    def rate(name, **options):
        redis.call("FLUSHALL")
        if name == "ours.burst":
            options["database_url"] = postgres.create_database()
        return count / measure(name, count=count, concurrency=500, **options)["seconds"]

    with Postgres(synced=True) as postgres, Redis() as redis:
        queue = {"queue_url": redis.url}
        rates = [
            (rate("ours.burst"), rate("ours.burst", **queue), rate("peers.bullmq_burst", **queue))
            for _ in range(rounds)
        ]
        direct, queued, bare = map(median, zip(*rates, strict=True))
        delays = measure(
            "ours.idle_worker", count=wake_ups, database_url=postgres.create_database(), **queue
        )["lateness"]

    yield f"{count:,} runs on PostgreSQL, concurrency 500", f"{direct:,.0f} a second", "2,000", direct >= 2000
    measured = f"{queued:,.0f} a second; bare BullMQ {bare:,.0f}: {queued / bare:.0%}"
    yield "the same through BullMQ", measured, "half of bare", queued >= bare / 2
    measured = f"median {median(delays) * 1000:.0f} ms, worst {max(delays) * 1000:.0f} ms of {wake_ups}"
    yield "from `run_now` to the start in an idle worker", measured, "100 ms", max(delays) < 0.1


if __name__ == "__main__":
    print_table(list(rows(1000, 1, 3) if "--quick" in sys.argv else rows(10_000, 3, 10)))
