import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from mentoring.storage.copying import BATCH


def on_sqlite(site, sql):
    with closing(sqlite3.connect(site.folder / "data/test.db")) as connection:
        connection.executescript(sql)


def on_postgres(url, sql):
    with psycopg.connect(url) as connection:
        return connection.execute(sql).fetchall()


def tables(url):
    return on_postgres(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")


def test_the_platform_carries_on_from_the_copy(site, mailbox, postgres_url):
    site.settings |= {"smtp_url": mailbox.url, "watchdog_token": None}
    server = site.serve()
    session = server.book(datetime.now(UTC) + timedelta(hours=1))
    site.run("run", "session-reminders")
    mailbox.wait_for(2)
    schedule = {"user_id": 1, "report": "summary", "cron": "0 6 1 1 *"}
    kept, deleted = (server.post("report-schedules", **schedule) for _ in range(2))
    server.api.delete(f"/api/report-schedules/{deleted['id']}")
    identity = server.api.get("/health").json()["database_id"]
    assert "in use" in site.run("copy-database", postgres_url, code=2).stderr
    server.kill()
    on_sqlite(
        site,
        f"""WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i <= {BATCH})
        INSERT INTO scheduler_heartbeats (written_at) SELECT strftime('%s') * 1000000 - i FROM n""",
    )

    def seen():
        return site.listing("history"), site.listing("mail"), site.run("token", "watchdog").stdout

    before = seen()
    site.run("copy-database", postgres_url)
    site.settings["database_url"] = postgres_url
    assert seen() == before
    assert on_postgres(postgres_url, "SELECT * FROM scheduler_processes") == []
    assert on_postgres(postgres_url, "SELECT count(*) FROM scheduler_heartbeats")[0][0] > BATCH

    moved = site.serve()
    assert moved.api.get("/health").json()["database_id"] == identity
    assert moved.api.get(f"/api/sessions/{session['id']}").json()["starts_at"] == session["starts_at"]
    assert moved.api.get(f"/api/report-schedules/{kept['id']}").json() == kept
    assert moved.post("users", email="new@example.com", name="New", role="mentee")["id"] == 3
    assert moved.post("report-schedules", **schedule)["id"] == deleted["id"] + 1
    assert site.listing("run", "session-reminders")[0]["metrics"] == {"reminded": 0}


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("CREATE TABLE notes (text)", "notes is not the platform's"),
        ("UPDATE scheduler_identity SET database_id = 'a' || char(0)", "nothing was copied"),
        ("UPDATE scheduler_identity SET created_at = 1.5", "nothing was copied"),
    ],
    ids=["would be left behind", "is refused", "would be changed"],
)
def test_data_that_cannot_be_copied_leaves_the_target_empty(site, postgres_url, sql, cause):
    site.run("jobs")
    on_sqlite(site, sql)
    assert cause in site.run("copy-database", postgres_url, code=2).stderr
    assert tables(postgres_url) == []


def test_a_target_that_is_not_an_empty_postgres_database_is_refused(site, postgres_url):
    site.run("jobs")
    site.run("jobs", database_url=postgres_url)
    assert "not empty" in site.run("copy-database", postgres_url, code=2).stderr
    assert "must be PostgreSQL" in site.run("copy-database", "sqlite:///other.db", code=2).stderr
    assert "does not exist" in site.run("copy-database", f"{postgres_url}_absent", code=2).stderr


def test_replicas_that_share_no_disk_agree_on_the_secrets(site, postgres_url):
    site.settings |= {"database_url": postgres_url, "admin_token": None}
    replicas = [site.start("token", "admin", data_dir=f"disk-{number}") for number in range(3)]
    assert [replica.process.wait(60) for replica in replicas] == [0, 0, 0]
    assert len({replica.log() for replica in replicas}) == 1
