"""How long each page of the back office takes with 100,000 members, and as many sessions and requests."""

import sys
import time
from datetime import UTC, datetime, timedelta

from tests.bench.pages import time_pages
from tests.bench.sites import fill, print_table, scratch_site, sql

YEAR = 365 * 86_400 * 10**6
MENTORS_ONE_IN = 100


def store(site, count):
    """One member in a hundred is a mentor. Every bill is in this month, as the worst case for its page."""
    fill(
        site,
        "users",
        count - 2,
        email="'member' || (i + 2) || '@example.com'",
        name="'Firstname' || (i % 997) || ' Lastname' || (i % 4999)",
        role=f"iif(i % {MENTORS_ONE_IN} = {MENTORS_ONE_IN - 1}, 'mentor', 'mentee')",
    )
    now, mentors = int(time.time() * 10**6), count // MENTORS_ONE_IN
    booking = {
        "mentor_id": f"i * 7919 % {mentors} * {MENTORS_ONE_IN} + 1",
        "mentee_id": f"i * 104729 % {mentors} * {MENTORS_ONE_IN} + 2 + i % {MENTORS_ONE_IN - 2}",
        "starts_at": f"{now - YEAR} + i * 15485863 % {count} * {YEAR // count}",
        "topic": "'Talking about subject number ' || i",
    }
    fill(site, "sessions", count - 1, **booking, status="iif(i % 100, 'running', 'unattended')")
    fill(site, "requests", count - 1, **booking, status="'expired'")
    bill = "status = 'completed', billed_at = ?, billed_minutes = 30, billed_amount = 4500"
    sql(site, f"UPDATE sessions SET {bill} WHERE status = 'running'", now)
    fill(site, "operations", count, subject="'member ' || i")
    fill(site, "mail_messages", count, key="'key-' || i", recipient="'member' || i || '@example.com'")


def paths(count):
    members = [
        "",
        "?q=nothing",
        "?q=émile+nothing",
        "?q=firstname+nothing",
        "?q=lastname4998",
        "?q=example.com",
    ]
    members += [f"?q=member{count - 1}@example.com", f"?q={count - 1}", "?state=deactivated", "?role=mentor"]
    members += [f"?after={count // 2}", "/1", "/2", "/1/edit", "/new", "/1/deactivate", "/1/erase"]
    sessions = [
        "",
        f"?after={count // 2}",
        "?member=nothing",
        "?member=firstname",
        "?member=1",
        "?topic=nothing",
    ]
    sessions += ["?topic=subject", "?status=completed", "?status=cancelled", "?status=unattended"]
    sessions += [f"?from={datetime.now(UTC) - timedelta(days=90):%Y-%m-%d}", "/1", "/2", "/new"]
    requests = ["", "?status=declined", "?member=nothing", "?topic=nothing", "/1"]
    month = ["", "?by=mentee", f"?by=mentee&after={count // 2}", "?month=2020-01"]
    log = ["", "?via=command", "?subject=nothing", "?subject=member+7&via=api", f"?before={count // 2}"]
    pages = {
        "members": members,
        "sessions": sessions,
        "requests": requests,
        "month": month,
        "log": log,
        "import": [""],
    }
    return [f"/scheduler/{name}{rest}" for name, rests in pages.items() for rest in rests]


def main(quick):
    count, repeats = (2_000, 3) if quick else (100_000, 20)
    with scratch_site() as site:
        server = site.serve()
        session = server.book(datetime.now(UTC) + timedelta(days=3))
        people = {name: session[name] for name in ("mentor_id", "mentee_id")}
        server.post("requests", **people, starts_at=(datetime.now(UTC) + timedelta(days=5)).isoformat())
        server.wait_for("mail.captured")
        server.stop()
        store(site, count)

        rows = time_pages(site, paths(count), repeats)
    print(f"With {count:,} each of members, sessions, requests, mails and logged actions. A page's first")
    print(f"request compiles its templates and queries, and is given apart from the {repeats} that follow.\n")
    print_table(rows)


if __name__ == "__main__":
    main("--quick" in sys.argv)
