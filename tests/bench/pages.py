"""How long each page of the dashboard takes with a million runs and 100,000 mails stored."""

import sqlite3
import statistics
import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

from tests.bench.sites import fill, print_table, scratch_site

TARGET_MS = 100
MONTH = 30 * 86_400 * 10**6
STAY_AWAY = "0 0 1 1 *"


def numbers(count):
    return f"WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {count})"


def store_runs(site, runs, members):
    """A month of ledger. Three in five runs are members' reports, and most others one busy job's.

    One in a hundred has failed and one in a hundred was missed. `expire-requests` has never succeeded.
    """
    start = int(time.time() * 10**6) - MONTH
    with closing(sqlite3.connect(site.folder / "mentoring.db")) as connection, connection:
        connection.executescript(f"""
            DELETE FROM scheduler_runs;
            DELETE FROM scheduler_tallies;
            INSERT INTO scheduler_runs (job, schedule, queue, origin, tick, created_at, ended_at,
                last_tick, started_at, attempt, status, duration_ms, result, error, process)
            {numbers(runs)}, planned AS (
                SELECT i, {start} + i * {MONTH // runs} AS tick,
                    CASE WHEN i % 5 < 3 THEN 'scheduled-report' WHEN i % 100 = 3 THEN 'heartbeat'
                        WHEN i % 1000 = 4 THEN 'expire-requests' WHEN i % 500 = 8 THEN 'auto-end-sessions'
                        ELSE 'session-reminders' END AS job,
                    CASE WHEN i % 1000 = 4 OR i % 101 = 0 THEN 'failed' WHEN i % 103 = 0 THEN 'missed'
                        ELSE 'succeeded' END AS status
                FROM n)
            SELECT job, iif(i % 5 < 3, 'report-' || (i / 5 % {members} + 1), job),
                iif(i % 5 < 3, 'default', '(declared)'), 'tick', tick, tick, tick + 50000,
                iif(status = 'missed', tick, NULL),
                iif(status = 'missed', NULL, tick + i % 9000), status <> 'missed', status,
                iif(status = 'missed', NULL, 5 + i % 40), iif(status = 'succeeded', '{{"reports": 1}}', NULL),
                iif(status = 'failed', 'ConnectionError: refused', NULL), 'process-' || (i * 12 / {runs})
            FROM planned;
            INSERT INTO scheduler_tallies
            SELECT job, tick - tick % 300000000 AS bucket, status, process, count(*), sum(duration_ms),
                sum(started_at - tick) / 1000
            FROM scheduler_runs WHERE attempt > 0 GROUP BY job, bucket, status, process;
        """)
        return connection.execute("SELECT max(id) FROM scheduler_runs WHERE status = 'failed'").fetchone()[0]


def store_the_rest(site, mails, members):
    fill(site, "users", members, email="'member' || i || '@example.com'", name="'Name' || i")
    fill(site, "report_schedules", members - 1, user_id="i + 1")
    fill(site, "scheduler_schedules", members - 1, "NOT declared", key="'report-' || (i + 1)")
    fill(
        site,
        "mail_messages",
        mails,
        key="'key-' || i",
        topic="'session-' || (i / 10 + 1)",
        recipient=f"iif(i % 100, 'member' || (i % {members}), 'mentor') || '@example.com'",
        status="CASE i % 200 WHEN 1 THEN 'failed' WHEN 2 THEN 'bounced' ELSE 'sent' END",
    )
    fill(site, "mail_attempts", mails - 10, message="i + 10")


def paths(failed_run, runs, mails):
    pages = ["", "jobs/session-reminders", "jobs/scheduled-report", "jobs/expire-requests"]
    pages += [
        "history",
        f"history?before={runs // 2}",
        "history?job=scheduled-report",
        "history?status=failed",
    ]
    pages += ["history?job=purge-tokens&status=failed", "history?job=session-reminders&status=running"]
    pages += ["history?schedule=report-7", "history?schedule=session-reminders", f"runs/{failed_run}"]
    pages += ["?zoom=hour", "?zoom=week", "jobs/session-reminders?zoom=week"]
    searches = ["nobody", "77", "member77@example.com", "name77+summary", "example.com", "summary", "failed"]
    pages += ["schedules", *(f"schedules?search={text}" for text in searches), "schedules?outcome=cancelled"]
    pages += ["alerts", "processes"]
    pages += ["mail", f"mail?before={mails // 2}", "mail?status=sent", "mail?status=failed&undecided=1"]
    pages += [
        "mail?to=mentor@example.com",
        "mail?to=mentor@example.com&status=sent",
        "mail?to=who@example.com",
    ]
    pages += ["mail/1", "mail/flags"]
    return ["/health", "/metrics", *(f"/scheduler/{page}" for page in pages)]


def milliseconds(server, path):
    began = time.perf_counter()
    response = server.api.get(path)
    elapsed = (time.perf_counter() - began) * 1000
    assert response.status_code == 200, f"{path} answered {response.status_code}"
    return elapsed


def time_pages(site, paths, repeats):
    server = site.serve(cron_prune_history=STAY_AWAY)
    server.api.post("/scheduler/sign-in", data={"token": site.admin_token})
    rows, firsts = [], {}
    for path in paths:
        first, *times = (milliseconds(server, path) for _ in range(repeats + 1))
        measured = (
            f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms, first {first:.0f} ms"
        )
        rows.append((f"`{path}`", measured, f"slowest under {TARGET_MS} ms", max(times) < TARGET_MS))
        firsts[path] = first
    path = max(firsts, key=firsts.get)
    work = f"The slowest first request, `{path}`"
    rows.append((work, f"{firsts[path]:.0f} ms", f"under {TARGET_MS} ms", firsts[path] < TARGET_MS))
    return rows


def main(quick):
    runs, mails, members, repeats = (10_000, 1_000, 100, 3) if quick else (1_000_000, 100_000, 10_000, 20)
    with scratch_site() as site:
        server = site.serve(cron_session_reminders="* * * * * *")
        session = server.book(datetime.now(UTC) + timedelta(minutes=30))
        server.post("report-schedules", user_id=session["mentor_id"], report="summary", cron=STAY_AWAY)
        server.wait_for("mail.captured", count=2)
        server.stop()
        failed_run = store_runs(site, runs, members)
        store_the_rest(site, mails, members)

        rows = time_pages(site, paths(failed_run, runs, mails), repeats)
    print(f"With {runs:,} runs, {mails:,} mails and {members:,} stored schedules. A page's first request")
    print(f"compiles its templates and queries, and is given apart from the {repeats} that follow.\n")
    print_table(rows)


if __name__ == "__main__":
    main("--quick" in sys.argv)
