"""How long the statement of a large month takes, by command and from a server, and in what memory."""

import csv
import sys
import time
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from tests.bench.sites import fill, megabytes, print_table, scratch_site, sql

TARGET = 5
FLAT = 20
"""Megabytes of growth that caches explain. Holding the month whole would take several times that."""


def add_month(site, count):
    """Each session has a mentee of its own, and a mentor has a hundred. Returns the month."""
    server = site.serve(crons_enabled=False)
    server.post("users", email="first@example.com", name="Mentor", role="mentor", hourly_rate=9000)
    mentors = count // 100
    fill(site, "users", mentors - 1, email="'mentor' || i || '@example.com'")
    mentee = server.post("users", email="pupil@example.com", name="Pupil", role="mentee")
    fill(site, "users", count - 1, "role = 'mentee'", email="'pupil' || i || '@example.com'")
    now = datetime.now(UTC)
    starts_at = (now - timedelta(hours=1)).isoformat()
    server.post("sessions", mentor_id=1, mentee_id=mentee["id"], starts_at=starts_at, topic="Careers, again")
    server.stop()
    others = {"mentor_id": f"i % {mentors} + 1", "mentee_id": "mentee_id + i", "starts_at": "starts_at - i"}
    fill(site, "sessions", count - 1, **others)
    bill = "status = 'completed', billed_at = created_at + id, billed_minutes = 60, billed_amount = 9000"
    sql(site, f"UPDATE sessions SET {bill}")
    return f"{now:%Y-%m}"


def check(text, count):
    assert sum(Decimal(row["amount"]) for row in csv.DictReader(text.splitlines())) == 90 * count


def measure(count):
    with scratch_site() as site:
        month = add_month(site, count)
        server = site.serve(crons_enabled=False)
        server.api.get("/api/statement", params={"month": "2000-01"}).raise_for_status()
        memory = [megabytes(server)]
        for by in ("session", "mentor", "mentee"):
            began = time.perf_counter()
            printed = site.run("statement", month, "--by", by).stdout
            command, began, pieces = time.perf_counter() - began, time.perf_counter(), []
            with server.api.stream("GET", "/api/statement", params={"month": month, "by": by}) as answer:
                for piece in answer.iter_text():
                    pieces.append(piece)
                    memory.append(megabytes(server))
            api = time.perf_counter() - began
            check(printed, count)
            check("".join(pieces), count)
            measured = f"{command:.1f} s by command, {api:.1f} s by API"
            work = f"a month of {count:,} sessions, by {by}"
            yield work, measured, f"under {TARGET} s", max(command, api) < TARGET
    growth = max(memory) - memory[0]
    measured = f"{growth:+.0f} MB on {memory[0]:.0f}"
    yield "the server's memory meanwhile", measured, f"flat: under +{FLAT} MB", growth < FLAT


if __name__ == "__main__":
    print_table(list(measure(2_000 if "--quick" in sys.argv else 100_000)))
