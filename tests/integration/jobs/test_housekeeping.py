from collections import Counter
from datetime import timedelta

import pytest

from mentoring.domain.tables import requests, sessions, tokens
from mentoring.mail.tables import messages

pytestmark = pytest.mark.stages("sqlite", "postgres")


async def test_expired_tokens_of_every_kind_are_purged_and_live_ones_stay(club):
    kinds, now = ["magic_link", "email_verification", "password_reset"], club.clock.now()
    rows = [
        {"hash": str(n), "kind": kinds[n % 3], "user_id": 1, "expires_at": now + timedelta(seconds=n)}
        for n in range(-499, 4)
    ]
    await club.execute(tokens.insert(), rows)
    assert await club.run("purge-tokens") == {"purged": 500}
    assert {row.hash for row in await club.execute(tokens.select())} == {"1", "2", "3"}


async def test_pruning_drops_old_mail_bodies_and_keeps_their_keys(club):
    await club.request()
    await club.execute(messages.update().values(status="sent"))
    for days, pruned in [(89, 0), (2, 1)]:
        club.clock.step(days=days)
        await club.scheduler.confirm_date()
        assert await club.run("prune-history") == {"pruned": pruned}
    assert [(row.key, row.body) for row in await club.execute(messages.select())] == [
        ("request_received:1:1", None)
    ]


async def test_a_report_keeps_its_last_50_successes_and_25_failures_however_old(club):
    await club.schedule("*/5 * * * *")
    async with club.scheduler:
        await club.clock.advance(minutes=5 * 52)
        await club.call("PATCH", "/users/1", {"active": False})
        await club.clock.advance(minutes=5 * 27)
    club.clock.step(days=400)
    await club.scheduler.confirm_date()
    await club.run("prune-history")
    runs = (await club.call("GET", "/report-schedules/1/activity"))["runs"]
    assert Counter(run["status"] for run in runs) == {"succeeded": 50, "failed": 25}
    assert len(await club.scheduler.history(schedule="report-1", limit=100)) == 75


async def test_a_start_three_years_ahead_ends_and_prunes_nothing_until_the_date_is_confirmed(club):
    await club.session()
    await club.request(club.at(days=4))
    await club.execute(messages.update().values(status="sent"))
    expires_at = club.clock.now() + timedelta(days=1)
    await club.execute(tokens.insert().values(hash="a", kind="magic_link", user_id=1, expires_at=expires_at))

    async def rows():
        tables = requests, sessions, tokens, messages
        return [list(await club.execute(table.select())) for table in tables]

    before = await rows()
    club.clock.step(days=3 * 365)
    async with club.scheduler:
        await club.clock.advance(hours=5)
        assert await rows() == before
        assert [each.key for each in (await club.scheduler.health()).problems] == ["clock-ahead"]
        await club.scheduler.confirm_date()
        for job in ("expire-requests", "auto-end-sessions", "purge-tokens", "prune-history"):
            assert any((await club.run(job)).values()), job
