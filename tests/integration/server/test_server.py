"""Real server processes, checked by the mailbox and the ledger."""

import json
import signal
import socket
import stat
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import httpx
import pytest
import sqlalchemy as sa

from mentoring.cli.launcher import listen
from tests.support.server import EVERY_SECOND, eventually, faketime

pytestmark = pytest.mark.fresh_python

RECORDER = """
from scheduler import job

@job("record", "* * * * * *")
async def record(run):
    with open("ticks", "a") as file:
        print(run.tick.isoformat(), file=file)
"""


def test_a_booked_session_is_reminded_once_to_each_person_in_their_zone(site, mailbox):
    site.settings |= {"smtp_url": mailbox.url, "cron_session_reminders": EVERY_SECOND}
    server = site.serve()
    starts_at = datetime.now(UTC) + timedelta(hours=1)
    server.book(starts_at)
    mailbox.wait_for(2)
    assert server.stop() == 0
    site.serve().let_finish("session-reminders")

    for address, zone in (("mentor@example.com", "Asia/Tokyo"), ("mentee@example.com", "America/New_York")):
        (reminder,) = mailbox.to(address)
        assert f"{starts_at.astimezone(ZoneInfo(zone)):%H:%M}" in reminder.get_body("plain").get_content()
    assert [mail["status"] for mail in site.listing("mail")] == ["sent", "sent"]
    (logged,) = site.listing("mail", "--to", " Mentor@Example.com")
    assert logged["message_id"] == mailbox.to("mentor@example.com")[0]["Message-ID"]


@pytest.mark.slow
def test_a_server_that_is_down_over_friday_six_sends_that_weeks_reports_once(site, mailbox):
    site.settings["smtp_url"] = mailbox.url
    before = site.serve(env=faketime("2026-03-06 05:55:00"))
    session = before.book(datetime(2026, 3, 5, 9, tzinfo=UTC))
    before.post(f"sessions/{session['id']}/start")
    before.post(f"sessions/{session['id']}/end")
    before.wait_for("mail.sent", 2, template="session_receipt")
    assert before.stop() == 0

    after = site.serve(env=faketime("2026-03-06 06:30:00"))
    mailbox.wait_for(3)
    assert after.stop() == 0
    site.serve(env=faketime("2026-03-06 06:40:00"), cron_heartbeat=EVERY_SECOND).let_finish("heartbeat")

    runs = [(run["tick"], run["status"]) for run in site.listing("history", "weekly-reports")]
    assert runs == [("2026-03-06T06:01:00+00:00", "succeeded")]
    assert [mail["template"] for mail in site.listing("mail")] == ["weekly_report", *["session_receipt"] * 2]
    assert [mail.recipient for mail in mailbox.messages[2:]] == ["mentor@example.com"]


@pytest.mark.slow
@pytest.mark.stages("sqlite", "postgres")
def test_two_servers_start_together_on_an_empty_database_and_run_each_tick_once(site):
    site.add_jobs(RECORDER)
    site.settings |= {"admin_token": None, "watchdog_token": None}
    servers = [site.start("serve", "--port", 0) for _ in range(2)]
    for server in servers:
        server.ready()
    token = site.run("token", "admin").stdout.strip()
    for server in servers:
        assert server.api.get("/api/users", headers={"Authorization": f"Bearer {token}"}).status_code == 200
        assert token not in server.log()

    def ticks():
        return [run["tick"] for server in servers for run in server.events("run.succeeded", job="record")]

    seen = len(ticks())
    eventually(lambda: len(ticks()) >= seen + 4)
    assert [server.stop() for server in servers] == [0, 0]
    assert Counter((site.folder / "ticks").read_text().split()) == dict.fromkeys(ticks(), 1)


@pytest.mark.slow
def test_the_database_and_the_secrets_made_at_first_start_are_private_and_kept(site):
    site.settings |= {"admin_token": None, "watchdog_token": None}
    admin, watchdog, again = (site.run("token", kind).stdout for kind in ("admin", "watchdog", "Admin"))
    assert admin == again != watchdog
    for name in ("test.db", "admin_token", "watchdog_token", "secret_key"):
        assert stat.S_IMODE((site.folder / "data" / name).stat().st_mode) == 0o600


@pytest.mark.parametrize("table", ["mentoring_version", "scheduler_version"])
@pytest.mark.slow
async def test_a_database_newer_than_the_code_is_refused(site, platform, database, table):
    async with database.write() as connection:
        await connection.execute(sa.text(f"UPDATE {table} SET version_num = '9999'"))
    (message,) = site.run("serve", "--port", 0, code=2).stderr.splitlines()
    assert "newer than this code" in message


@pytest.mark.slow
def test_jobs_that_raise_hang_or_exit_leave_the_api_answering_and_their_schedules_alive(site):
    site.add_jobs("""
import asyncio, sys
from scheduler import job

@job("raises", "* * * * * *")
async def raises(run): raise ValueError("no")

@job("exits", "* * * * * *")
async def exits(run): sys.exit(3)

@job("exits-in-thread", "* * * * * *")
def exits_in_thread(run): sys.exit(3)

@job("hangs", "* * * * * *", timeout=0.2)
async def hangs(run): await asyncio.Event().wait()
""")
    server = site.serve()
    expected = {"raises": "failed", "exits": "failed", "exits-in-thread": "failed", "hangs": "timed_out"}

    def each_ended_twice():
        counts = Counter((run["job"], run["status"]) for run in site.listing("history", "--limit", 1000))
        return all(counts[outcome] >= 2 for outcome in expected.items())

    eventually(each_ended_twice, explain=server.log)
    assert server.api.get("/api/users").status_code == 200
    assert server.api.get("/health").json()["status"] == "degraded"


@pytest.mark.slow
def test_a_port_in_use_is_one_message_and_changes_nothing(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        (message,) = site.run("serve", "--port", port, code=2).stderr.splitlines()
    assert f"port {port} (Address already in use): choose another --port" in message
    assert list(site.folder.iterdir()) == []


def test_answers_do_not_wait_for_acknowledgements():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_body_limit_holds_and_the_log_is_json_without_secrets(site):
    server = site.serve(env={"MENTORING_SMPT_URL": "hunter2"}, log_level="debug")
    assert server.api.post("/api/users", content=b" " * (1024 * 1024 + 1)).status_code == 413
    server.api.get("/unsubscribe?token=hunter2", headers={"X-Forwarded-For": "203.0.113.9"})
    assert server.wait_for("http.request", path="/unsubscribe")["client"].startswith("203.0.113.9")
    assert server.wait_for("setting.unknown")["advice"].endswith("did you mean MENTORING_SMTP_URL?")
    assert server.stop() == 0
    assert "uvicorn.error" in {json.loads(line)["logger"] for line in server.log().splitlines()}
    assert "hunter2" not in server.log()
    assert site.admin_token not in server.log()


@pytest.mark.slow
def test_the_app_factory_runs_under_uvicorn_with_two_workers(site):
    site.add_jobs(RECORDER)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    uvicorn = (sys.executable, "-m", "uvicorn")
    server = site.start(
        "mentoring.app:create_app", "--factory", "--workers", 2, "--port", port, program=uvicorn
    )
    try:
        server.wait_for("Application startup complete.", 2)
        server.let_finish("record")
        assert httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).status_code == 200
    finally:
        server.stop(signal.SIGTERM)
    assert set(Counter((site.folder / "ticks").read_text().split()).values()) == {1}


@pytest.mark.slow
def test_the_date_header_follows_the_clock(site):
    server = site.serve()
    first = server.api.get("/health/live").headers["Date"]
    assert eventually(lambda: server.api.get("/health/live").headers["Date"] != first)
