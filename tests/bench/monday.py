"""The Monday mail of 10,000 members on a real server, and a reminder that falls due in the middle of it."""

import sys
from datetime import UTC, datetime

from tests.bench.sites import fill, print_table, scratch_site, sql
from tests.support.server import eventually, faketime
from tests.support.smtp import Mailbox

SIX = datetime(2027, 1, 4, 6, tzinfo=UTC)


def rush(count):
    pairs = count // 2
    with scratch_site() as site, Mailbox() as mailbox:
        server = site.serve(crons_enabled=False, env=faketime("2027-01-03 12:00:00"))
        for role in ("mentor", "mentee"):
            server.post("users", email=f"{role}@example.com", name=role, role=role, hourly_rate=0)
            fill(site, "users", pairs - 1, f"role = '{role}'", email=f"'{role}' || i || '@example.com'")
        first = {"mentor_id": 1, "mentee_id": pairs + 1, "topic": "Careers"}
        server.post("sessions", **first, starts_at="2027-01-06T10:00Z")
        fill(site, "sessions", pairs - 1, mentor_id="i + 1", mentee_id="mentee_id + i")
        server.post("sessions", **first, starts_at="2027-01-04T07:00Z")
        server.stop()

        tick = SIX.replace(minute=3, second=1)
        settings = {"smtp_url": mailbox.url, "cron_session_reminders": "1 3 6 * * *"}
        server = site.serve(**settings, env=faketime("2027-01-04 06:02:50"))
        eventually(lambda: server.events("run.succeeded", job="monday-mail"), explain=server.log)
        (run,) = server.events("run.succeeded", job="monday-mail")
        reminders = "FROM mail_messages WHERE template = 'session_reminder' AND status = 'sent'"
        eventually(lambda: sql(site, f"SELECT count(*) {reminders}") == [(2,)], explain=server.log)
        server.stop()
        assert run["metrics"] == {"mailed": count}
        ((queued, last),) = sql(site, f"SELECT min(queued_at), max(sent_at) {reminders}")
        others = (
            "SELECT count(*) FROM mail_messages WHERE template = 'monday_mail' AND sent_at BETWEEN ? AND ?"
        )
        ((ahead,),) = sql(site, others, queued, last)
    work = f"The Monday mail for {count:,} members, all queued in {run['duration_ms'] / 1000:.0f} s"
    late = queued / 1e6 - tick.timestamp()
    yield f"{work}: the reminder job", f"has queued its mail after {late:.2f} s", "within 1 s", late < 1
    yield f"{work}: its mail", f"goes behind {ahead} of them", "next, after the one in flight", ahead <= 1


if __name__ == "__main__":
    print_table(list(rush(200 if "--quick" in sys.argv else 10_000)))
