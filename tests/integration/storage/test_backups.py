import signal
import sqlite3
import stat
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from mentoring.wiring import open_platform
from tests.support.server import EVERY_SECOND


def query(file, sql):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


@pytest.mark.parametrize("queued_at_backup", [True, False], ids=["mail queued", "mail not yet queued"])
@pytest.mark.slow
def test_back_up_send_restore_start_sends_no_duplicate(site, mailbox, queued_at_backup):
    site.settings["smtp_url"] = mailbox.url
    quiet = site.serve(crons_enabled=False)
    quiet.book(datetime.now(UTC) + timedelta(hours=1))
    if queued_at_backup:
        site.run("run", "session-reminders")
    site.run("backup", "copy.db")
    assert quiet.stop() == 0

    site.settings["cron_session_reminders"] = EVERY_SECOND
    sending = site.serve()
    mailbox.wait_for(2)
    assert sending.stop() == 0

    site.run("restore", "copy.db")
    restored = site.serve()
    restored.let_finish("session-reminders")
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    restored.post("requests", mentor_id=1, mentee_id=2, starts_at=tomorrow.isoformat(), minutes=30)
    restored.wait_for("mail.sent")
    assert [mail["status"] for mail in site.listing("mail")] == ["sent", "held", "held"]
    assert len(mailbox.messages) == 3


@pytest.mark.slow
def test_a_server_on_a_restored_database_waits_for_no_lease_in_the_backup(site):
    site.settings["lease"] = 3600
    server = site.serve(cron_heartbeat=EVERY_SECOND)
    server.wait_for("run.succeeded")
    site.run("backup", "copy.db")
    assert server.stop() == 0
    assert query(site.folder / "copy.db", "SELECT count(*) FROM scheduler_processes") == [(1,)]

    site.run("restore", "copy.db")
    restored = site.serve(cron_session_reminders=EVERY_SECOND)
    session = restored.book(datetime.now(UTC) + timedelta(days=1))
    restored.post(f"sessions/{session['id']}/cancel")
    restored.wait_for("mail.captured")


@pytest.mark.slow
def test_restore_refuses_under_a_live_or_frozen_server_and_keeps_a_killed_ones_last_commit(site):
    server = site.serve(crons_enabled=False)
    site.run("backup", "copy.db")
    assert stat.S_IMODE((site.folder / "copy.db").stat().st_mode) == 0o600
    server.post("users", email="late@example.com", name="Late", role="mentee")
    assert "in use" in site.run("restore", "copy.db", code=2).stderr
    server.process.send_signal(signal.SIGSTOP)
    assert "in use" in site.run("restore", "copy.db", code=2).stderr
    server.kill()

    report = site.run("restore", "copy.db").stdout
    (kept,) = site.folder.glob("data/*before-restore*.db")
    assert str(kept) in report
    assert query(kept, "SELECT name FROM users") == [("Late",)]
    assert query(site.folder / "data/test.db", "SELECT name FROM users") == []


@pytest.mark.slow
def test_a_file_that_cannot_be_restored_changes_nothing(site):
    site.run("jobs")
    site.run("backup", "good.db")
    good, database = (site.folder / "good.db").read_bytes(), site.folder / "data/test.db"
    before = database.read_bytes()
    files = {"text": b"notes" * 100, "empty": b"", "cut": good[: len(good) // 2], "newer": good}
    files["holed"] = good[:-8192] + bytes(8192)
    for name, content in files.items():
        (site.folder / name).write_bytes(content)
    query(site.folder / "newer", "UPDATE mentoring_version SET version_num = '9999'")

    for name, cause in {
        "absent": "there is no file",
        "text": "not a database): check the path",
        "empty": "not a database of this platform",
        "cut": "malformed): check the path, or use an earlier backup",
        "holed": "damaged",
        "newer": "newer than this code",
    }.items():
        (message,) = site.run("restore", name, code=2).stderr.splitlines()
        assert cause in message
    assert database.read_bytes() == before
    assert not list(site.folder.glob("data/*before-restore*")) + list(site.folder.glob("data/.partial*"))


@pytest.mark.slow
def test_restore_replaces_a_database_that_is_damaged_or_gone_and_revives_no_sign_in(site):
    site.run("run", "heartbeat")
    database = site.folder / "data/test.db"
    query(database, "INSERT INTO tokens (hash, kind, expires_at) VALUES ('spent since', 'magic_link', 1e18)")
    site.run("backup", "copy.db")
    for accident in (lambda: database.write_text("rubbish" * 100), database.unlink):
        accident()
        site.run("restore", "copy.db")
        assert len(site.listing("history", "heartbeat")) == 1
        assert query(database, "SELECT * FROM tokens") == []


@pytest.mark.slow
def test_backup_overwrites_nothing_unasked(site):
    assert "there is no database" in site.run("backup", "copy.db", code=2).stderr
    site.run("jobs")
    (site.folder / "copy.db").write_text("precious")
    assert "--overwrite" in site.run("backup", "copy.db", code=2).stderr
    assert "the database itself" in site.run("backup", "data/test.db", "--overwrite", code=2).stderr
    site.run("backup", "copy.db", "--overwrite")
    assert query(site.folder / "copy.db", "SELECT count(*) FROM users") == [(0,)]


async def test_the_nightly_job_keeps_seven_copies_on_a_minute_of_its_own(settings, clock, database, tmp_path):
    folder = tmp_path / "backups"
    folder.mkdir()
    (folder / "mentoring-by-hand.db").touch()
    for day in range(1, 8):
        (folder / f"mentoring-2025120{day}T034000Z.db").touch()
    settings = settings.model_copy(update={"backup_dir": folder})
    async with open_platform(settings, clock, database) as platform, platform.scheduler:
        assert await platform.scheduler.stagger_warnings() == []
        await clock.advance(hours=4)
    assert sorted(file.name for file in folder.iterdir()) == [
        *(f"mentoring-2025120{day}T034000Z.db" for day in range(2, 8)),
        "mentoring-20260105T034000Z.db",
        "mentoring-by-hand.db",
    ]
    assert query(folder / "mentoring-20260105T034000Z.db", "SELECT count(*) FROM users") == [(0,)]
