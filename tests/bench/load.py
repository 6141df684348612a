"""How a real server's API answers, and what memory it takes, while a job works off a large backlog."""

import itertools
import sys
import time
from datetime import UTC, datetime, timedelta
from statistics import quantiles

from tests.bench.sites import fill, megabytes, print_table, scratch_site, sql

FLAT = 20
"""Megabytes of growth that caches explain. Holding either backlog whole would take several times that."""


def add_tokens(site, count):
    sql(site, "INSERT INTO tokens (hash, kind, user_id, expires_at) VALUES ('', 'magic_link', 1, 0)")
    fill(site, "tokens", count - 1, hash="lower(hex(randomblob(32)))", expires_at="i")


def add_mentors(site, count):
    fill(site, "users", count - 1, email="'mentor' || i || '@example.com'")


def requests(server):
    """Seconds that each answer takes: a read, then a write, fifty a second at most."""
    for number in itertools.count():
        began = time.perf_counter()
        if number % 2:
            server.api.patch("/api/users/1", json={"name": f"Mentor {number}"}).raise_for_status()
        else:
            server.api.get("/api/users/1").raise_for_status()
        yield time.perf_counter() - began
        time.sleep(0.02)


def has_ended(site, job):
    return sql(site, "SELECT 1 FROM scheduler_runs WHERE job = ? AND duration_ms IS NOT NULL", job)


def measure(work, job, add_backlog, count):
    with scratch_site() as site:
        server = site.serve(crons_enabled=False)
        server.post("users", email="mentor@example.com", name="Mentor", role="mentor", hourly_rate=0)
        server.stop()
        add_backlog(site, count)

        tick = (datetime.now(UTC) + timedelta(seconds=10)).replace(microsecond=0)
        server = site.serve(**{f"cron_{job.replace('-', '_')}": f"{tick:%S %M %H} * * *"})
        answers = requests(server)
        while datetime.now(UTC) < tick:
            next(answers)
        memory, seconds = [megabytes(server)], []
        while len(seconds) < 2 or not has_ended(site, job):
            seconds += itertools.islice(answers, 10)
            memory.append(megabytes(server))
        (run,) = site.listing("history", job)
    assert (run["status"], *run["metrics"].values()) == ("succeeded", count), run

    work = f"{work.format(count)}, in {run['duration_ms'] / 1000:.0f} s"
    p99, growth = 1000 * quantiles(seconds, n=100, method="inclusive")[-1], max(memory) - memory[0]
    yield f"{work}: API p99, half of it writes", f"{p99:.0f} ms", "under 100 ms", p99 < 100
    yield f"{work}: memory", f"{growth:+.0f} MB on {memory[0]:.0f}", f"flat: under +{FLAT} MB", growth < FLAT


if __name__ == "__main__":
    scale = 50 if "--quick" in sys.argv else 1
    print_table(
        [
            *measure("purging {:,} tokens", "purge-tokens", add_tokens, 1_000_000 // scale),
            *measure("weekly reports for {:,} mentors", "weekly-reports", add_mentors, 10_000 // scale),
        ]
    )
