"""The alerts and leases of the last release."""

import pytest

from scheduler import Problem, Scheduler
from scheduler.store.tables import incidents
from scheduler.testing import VirtualClock
from tests.mechanics.monitoring.test_outages import Heard
from tests.released.test_databases import stored  # noqa: F401
from tests.released.test_mended_rows import execute

pytestmark = [
    pytest.mark.stages("sqlite", "postgres"),
    pytest.mark.empty_database,
    pytest.mark.parametrize("stored", ["format_2"], indirect=True),
]


async def test_what_was_told_is_not_repeated_and_what_was_owed_is_told(stored, database_url):  # noqa: F811
    async def check(now):
        return [Problem(key, "It is wrong.", "Mend it.") for key in ("old-told", "old-owed")]

    execute(
        database_url,
        "INSERT INTO scheduler_alerts (id, key, summary, advice, critical, started_at, owed) VALUES "
        "('a', 'old-told', '', '', false, 1, '{}'), ('b', 'old-told', '', '', false, 2, '{}'), "
        """('c', 'old-owed', '', '', false, 1, '{"Heard": ["started"]}'), """
        "('d', 'old-over', '', '', false, 1, '{}'), ('e', 'job-failed:old', '', '', false, 1, '{}')",
    )
    clock, heard = VirtualClock(stored["at"]), Heard()
    async with Scheduler(database_url, clock=clock, checks=[check], alert_channels=[heard]) as scheduler:
        await clock.advance(60)
        async with scheduler.reading() as connection:
            named = (await connection.execute(incidents.select().filter_by(id="e"))).one()
    told = [(each.problem.key, each.ended) for each in heard.alerts if each.problem.key.startswith("old-")]
    assert (told, named.job) == ([("old-over", True), ("old-owed", False)], "old")


async def test_a_one_off_run_whose_process_has_no_lease_is_interrupted(stored, database_url):  # noqa: F811
    execute(
        database_url,
        "INSERT INTO scheduler_runs (schedule, job, tick, attempt, status, pooled, origin, lock_name, "
        "process, started_at, ready_at) VALUES ('o', 'orphan', 1, 1, 'running', true, 'enqueued', 'o', "
        "'gone', 1, 1)",
    )
    async with Scheduler(database_url, clock=(clock := VirtualClock(stored["at"]))) as scheduler:
        await clock.advance()
        assert [run.status for run in await scheduler.history("orphan")] == ["interrupted"]


async def test_old_alerts_are_given_their_pages(stored, database_url):  # noqa: F811
    execute(
        database_url,
        "INSERT INTO scheduler_alerts (id, key, job, summary, advice, critical, started_at, owed) VALUES "
        "('a', 'outage:12', NULL, '', '', false, 1, '{}'), "
        "('b', 'schedules-failed:é', 'é', '', '', false, 1, '{}')",
    )
    async with Scheduler(database_url, enabled=False) as scheduler, scheduler.reading() as connection:
        pages = {row.id: row.page for row in await connection.execute(incidents.select()) if row.page}
    assert (pages["a"], pages["b"]) == ("/outages/12", "/schedules?search=%C3%A9&outcome=failed")
