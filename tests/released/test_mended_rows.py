"""What earlier releases left in a form that today's code does not write."""

import pytest
import sqlalchemy as sa

from mentoring.mail import Desk, MailLog
from mentoring.mail.tables import attempts
from mentoring.settings import Settings
from mentoring.wiring import open_platform
from scheduler.database import micros
from scheduler.testing import VirtualClock
from tests.released.populate import SETTINGS, client_of
from tests.released.sample_jobs import at
from tests.released.test_databases import stored  # noqa: F401

pytestmark = [
    pytest.mark.stages("sqlite", "postgres"),
    pytest.mark.empty_database,
]


def execute(url, statement):
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool)
    with engine.begin() as connection:
        connection.execute(sa.text(statement))


@pytest.mark.parametrize("stored", ["format_1"], indirect=True)
async def test_mail_follows_a_change_of_address(stored, database_url, tmp_path):  # noqa: F811
    execute(database_url, "UPDATE users SET email = 'new@example.com' WHERE id = 2")
    settings = Settings(database_url=database_url, data_dir=tmp_path, **SETTINGS)
    async with open_platform(settings, VirtualClock(stored["at"])) as platform:
        log, desk = MailLog(platform.context.database), Desk(platform.context.outbox)
        entries = await log.entries(limit=1000)
        bens = [entry for entry in entries if entry.recipient == "ben@example.com"]
        assert await log.entries("new@example.com") == bens != []
        addresses = {(entry.recipient, (await desk.prospect(entry.id)).address) for entry in entries}
        assert {pair for pair in addresses if len(set(pair)) > 1} == {("ben@example.com", "new@example.com")}
        async with platform.context.database.read() as connection:
            tried = {*await connection.execute(sa.select(attempts.c.message, attempts.c.recipient))}
        assert tried and tried <= {(entry.id, entry.recipient) for entry in entries}


@pytest.mark.parametrize("stored", ["format_2"], indirect=True)
async def test_an_erased_member_who_was_made_active_again_is_not(stored, database_url, tmp_path):  # noqa: F811
    execute(database_url, "UPDATE users SET erased_at = 1 WHERE id = 1")
    settings = Settings(database_url=database_url, data_dir=tmp_path, **SETTINGS)
    async with open_platform(settings, VirtualClock(stored["at"])) as platform, client_of(platform) as api:
        me = await api.get("/api/me", headers={"Authorization": f"Bearer {stored['sign_in']}"})
        assert me.status_code == 401


@pytest.mark.parametrize("stored", ["format_2"], indirect=True)
async def test_stored_names_are_found_without_their_accents(stored, database_url, tmp_path):  # noqa: F811
    execute(database_url, "UPDATE users SET name = 'José Müller' WHERE id = 1")
    settings = Settings(database_url=database_url, data_dir=tmp_path, **SETTINGS)
    async with open_platform(settings, VirtualClock(stored["at"])) as platform, client_of(platform) as api:
        assert [user["id"] for user in (await api.get("/api/users?q=muller+jose")).json()] == [1]


@pytest.mark.parametrize("stored", ["format_2"], indirect=True)
@pytest.mark.parametrize(("month", "kind"), [("2030-02", "bill"), ("2030-01", "correction")])
async def test_history_gets_a_bill_in_an_open_month(stored, database_url, tmp_path, month, kind):  # noqa: F811
    execute(
        database_url,
        "INSERT INTO closed_months (month, next_month, closed_at) VALUES ('2030-01', '2030-02', 1)",
    )
    execute(database_url, f"UPDATE entries SET kind = 'correction', month = '{month}' WHERE id = 1")
    settings = Settings(database_url=database_url, data_dir=tmp_path, **SETTINGS)
    async with open_platform(settings, VirtualClock(stored["at"])) as platform, client_of(platform) as api:
        assert (await api.get("/api/entries")).json()[0]["kind"] == kind


@pytest.mark.parametrize("stored", ["format_2"], indirect=True)
async def test_failures_among_pruned_ticks_can_still_be_backfilled(stored, database_url, tmp_path):  # noqa: F811
    span = f"pruned_from = {micros(at(4, 22, 3))}, pruned_through = {micros(at(5, 1, 3))}"
    execute(database_url, f"UPDATE scheduler_schedules SET {span} WHERE key = 'fails'")
    execute(database_url, "DELETE FROM scheduler_runs WHERE schedule = 'fails' AND id > 52")
    settings = Settings(database_url=database_url, data_dir=tmp_path, **SETTINGS)
    async with open_platform(settings, VirtualClock(stored["at"])) as platform:
        await platform.scheduler.backfill("fails", at(4, 21, 0), at(5, 1, 5))
        queued = await platform.scheduler.history(schedule="fails", status="queued")
        assert sorted(run.tick for run in queued) == [at(4, 21, 3), at(5, 0, 3)]
