"""Members' schedules on a real server: what an edit costs, and what 10,000 reports hold up."""

import itertools
import sys
import time
from datetime import UTC, datetime, timedelta
from statistics import median, quantiles

from mentoring.domain.accounts.tokens import digest
from scheduler.database import micros
from tests.bench.sites import fill, print_table, scratch_site, sql
from tests.support.smtp import Mailbox

YEARLY = {"report": "summary", "cron": "0 6 1 1 *"}
REPORTS = "job = 'scheduled-report'"
TOKEN = "member-token-of-the-benchmark"


def add_mentors(site, count):
    """Mentors 1 to `count`, each with a summary, a mentee, a session billed and one to come."""
    server = site.serve(crons_enabled=False)
    server.post("users", email="first@example.com", name="Mentor", role="mentor", hourly_rate=9000)
    fill(site, "users", count - 1, email="'mentor' || i || '@example.com'")
    mentee = server.post("users", email="pupil@example.com", name="Pupil", role="mentee")
    fill(site, "users", count - 1, "role = 'mentee'", email="'pupil' || i || '@example.com'")
    server.post("report-schedules", user_id=1, **YEARLY)
    for days in (-1, 2):
        starts_at = (datetime.now(UTC) + timedelta(days=days)).isoformat()
        server.post("sessions", mentor_id=1, mentee_id=mentee["id"], starts_at=starts_at, topic="Careers")
    server.post("sessions/1/start")
    server.post("sessions/1/end")
    key = "'report-' || (i + 1)"
    fill(site, "report_schedules", count - 1, user_id="i + 1")
    fill(site, "scheduler_schedules", count - 1, REPORTS, key=key, args="json_object('id', i + 1)")
    for id in (1, 2):
        fill(site, "sessions", count - 1, f"id = {id}", mentor_id="i + 1", mentee_id="mentee_id + i")
    fill(site, "unreported", count - 1, report_key=key, session_id="i + 2")
    expiry = micros(datetime.now(UTC) + timedelta(days=1))
    sql(
        site,
        "INSERT INTO tokens (hash, kind, user_id, expires_at) VALUES (?, 'sign_in', 1, ?)",
        digest(TOKEN),
        expiry,
    )
    return server


def timed(server, method, path, body=None):
    """A member's request: the answer, and the milliseconds that it took."""
    began = time.perf_counter()
    answer = server.api.request(
        method, f"/api/{path}", json=body, headers={"Authorization": f"Bearer {TOKEN}"}
    )
    return answer.raise_for_status(), 1000 * (time.perf_counter() - began)


def create_and_edit(server):
    made, creating = timed(server, "POST", "report-schedules", YEARLY)
    path = f"report-schedules/{made.json()['id']}"
    _, editing = timed(server, "PATCH", path, {"cron": "0 7 1 1 *"})
    timed(server, "DELETE", path)
    return creating, editing


def edits(many, rounds):
    with scratch_site() as small, scratch_site() as large:
        for site, count in ((small, 100), (large, many)):
            add_mentors(site, count).stop()
        servers = [small.serve(), large.serve()]
        # In turns, so that whatever else the machine does falls on both.
        samples = [[each for server in servers for each in create_and_edit(server)] for _ in range(rounds)]
    medians = [median(column) for column in zip(*samples, strict=True)]
    for verb, few, all in zip(("creating", "editing"), medians[:2], medians[2:], strict=True):
        measured = f"{all:.1f} ms, against {few:.1f} ms with 100"
        yield f"{verb} a schedule with {many:,} stored", measured, "within 2 times", all <= 2 * few


def load(server):
    """A read, then a write, fifty a second at most."""
    for number in itertools.count():
        yield timed(server, "GET", "report-schedules")[1]
        time.sleep(0.02)
        yield timed(server, "PATCH", "users/1", {"name": f"Mentor {number}"})[1]
        time.sleep(0.02)


def rush(count):
    with scratch_site() as site, Mailbox() as mailbox:
        server = add_mentors(site, count)
        server.book(datetime.now(UTC) + timedelta(hours=1))
        server.stop()
        # A second of the real clock stands for 06:00, because a faked clock would slow the server down.
        tick = (datetime.now(UTC) + timedelta(seconds=15)).replace(microsecond=0)
        cron = f"{tick.second} {tick.minute} {tick.hour} * * *"
        sql(
            site,
            f"UPDATE scheduler_schedules SET cron = ?, next_tick = ? WHERE {REPORTS}",
            cron,
            micros(tick),
        )
        server = site.serve(smtp_url=mailbox.url, cron_session_reminders=cron)
        answers, before, times = load(server), [], []
        while datetime.now(UTC) < tick:
            before.append(next(answers))
        assert len(before) > 20, "the server was not ready in time"
        waiting = "SELECT 1 FROM unreported WHERE report_key >= 'report-' AND report_key < 'report.' LIMIT 1"
        while len(times) < 100 or sql(site, waiting):
            times += itertools.islice(answers, 20)
        took = datetime.now(UTC) - tick
        server.stop()
        assert sql(site, "SELECT count(*) FROM mail_messages WHERE template = 'summary'") == [(count,)]
        reminders = "FROM mail_messages WHERE template = 'session_reminder' AND status = 'sent'"
        ((sent, queued, last),) = sql(site, f"SELECT count(*), min(queued_at), max(sent_at) {reminders}")
        between = "SELECT count(*) FROM mail_messages WHERE template = 'summary' AND sent_at BETWEEN ? AND ?"
        ((ahead,),) = sql(site, between, queued, last)
    work, seconds, most = f"{count:,} reports due at once", took.total_seconds(), 48 * count / 10_000
    yield work, f"all queued in {seconds:.0f} s", f"{most:.0f} s", seconds <= most
    late = (queued - micros(tick)) / 1e6
    yield (
        f"{work}: the reminder job",
        f"has queued its mail after {late:.2f} s",
        "starts within 1 s",
        late < 1,
    )
    measured = f"{sent} of 2 sent, behind {ahead} reports"
    yield f"{work}: its mail", measured, "next, after the one in flight", sent == 2 and ahead <= 1
    p99, calm = (quantiles(each, n=100, method="inclusive")[-1] for each in (times, before[10:]))
    yield (
        f"{work}: API p99, half of it writes",
        f"{p99:.0f} ms ({calm:.0f} ms before)",
        "under 100 ms",
        p99 < 100,
    )


if __name__ == "__main__":
    scale = 50 if "--quick" in sys.argv else 1
    print_table([*edits(100_000 // scale, 200 // scale), *rush(10_000 // scale)])
