"""The last release's bills, made before the upgrade and by a replica that runs on after it."""

import csv
from datetime import UTC, datetime, timedelta

import pytest

from mentoring.mail.message import unpack
from mentoring.mail.tables import messages
from tests.released.test_rolling_upgrade import released  # noqa: F401
from tests.support.server import faketime

pytestmark = [pytest.mark.slow, pytest.mark.stages("sqlite", "postgres"), pytest.mark.empty_database]


async def test_each_is_in_its_months_statement_and_in_the_next_report(site, database, released):  # noqa: F811
    def bill(server, days):
        starts_at = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=days)).isoformat()
        id = server.post("sessions", mentor_id=1, mentee_id=2, starts_at=starts_at)["id"]
        server.post(f"sessions/{id}/start")
        return server.post(f"sessions/{id}/end")

    def amounts(month):
        printed = site.run("statement", month, env=faketime("2026-02-02 12:00:00")).stdout
        return [row["amount"] for row in csv.DictReader(printed.splitlines())]

    site.settings["crons_enabled"] = False
    old = site.serve(env=released | faketime("2026-01-31 23:00:00"))
    old.post("users", email="ada@example.com", name="Ada", role="mentor", hourly_rate=9000, currency="EUR")
    old.post("users", email="ben@example.com", name="Ben", role="mentee")
    before = bill(old, 1)
    old.post("requests", mentor_id=1, mentee_id=2, starts_at="2026-03-01T09:00Z")
    assert amounts("2026-01") == ["1.50"]

    old.api.patch("/api/users/1", json={"hourly_rate": 12000}).raise_for_status()
    bill(old, 2)
    assert (amounts("2026-01"), amounts("2026-02")) == (["1.50"], ["2.00"])
    old.stop()

    new = site.serve(env=faketime("2026-02-02 12:00:00"))
    assert new.api.get("/api/sessions/1").json().items() >= before.items()
    assert new.post("requests/1/accept")["hourly_rate"] == 9000
    new.post("sessions/1/correct", billed_minutes=60, reason="It ran in full")
    new.stop()
    assert amounts("2026-02") == ["2.00", "88.50"]

    site.run("run", "weekly-reports", env=faketime("2026-02-06 07:00:00"))
    async with database.read() as connection:
        report = await connection.execute(messages.select().filter_by(template="weekly_report"))
    assert unpack(report.one()).data.items() >= {"completed": 2, "amounts": {"EUR": 9200}}.items()
