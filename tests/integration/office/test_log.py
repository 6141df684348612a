"""Each action of an operator is recorded, with nothing in it that a member could ask to have erased."""

import pytest
import sqlalchemy as sa

from mentoring.domain.tables import operations

pytestmark = pytest.mark.stages("sqlite", "postgres")


async def logged(club, after=2):
    found = await club.call("GET", f"/actions?after={after}")
    return [tuple(each[name] for name in ("via", "action", "subject", "detail")) for each in found]


async def test_the_admins_changes_and_exports_are_recorded_with_their_time_and_nothing_else(club):
    club.clock.step(minutes=5)
    await club.call("PATCH", "/users/1", {"hourly_rate": 100, "name": "Ada L"})
    await club.call("GET", "/users/2/export")
    await club.call("PATCH", "/users/1", {"name": "Her own doing"}, by=club.mentor)
    await club.call("GET", "/users/1/export", by=club.mentor)
    await club.call("PATCH", "/users/1", {"email": "ben@example.com"}, expect=409)
    await club.call("GET", "/users")
    assert await logged(club) == [
        ("api", "member.update", "member 1", "name, hourly_rate=1.00 EUR"),
        ("api", "member.export", "member 2", ""),
    ]
    found = await club.call("GET", "/actions?subject=Member+2")
    assert [each["at"] for each in found] == ["2026-01-05T00:00:00Z", "2026-01-05T00:05:00Z"]


async def test_the_dashboards_own_actions_and_the_mails_are_recorded_once(club, operator):
    await operator.press("/", "Pause heartbeat")
    for address in ("ben@example.com", "nobody@example.com"):
        await operator.press(f"/mail?to={address}", "Flag it")
    await operator.press("/members/1", "Invite by mail")
    paused, *rest = await logged(club)
    assert paused[:2] == ("dashboard", "scheduler.pause") and "heartbeat" in paused[3]
    assert [(action, subject, detail.partition(" is ")[0]) for _, action, subject, detail in rest] == [
        ("mail.flag", "", "member 2"),
        ("mail.flag", "", "an address"),
        ("member.invite", "member 1", ""),
    ]
    page = await operator.read("/log", subject="Member #1", via="dashboard")
    assert "Invited a member Member 1 Ada 2026-01-05 00:00:00 UTC Dashboard" in page and "Added" not in page


async def test_no_name_address_or_free_text_gets_into_it(club, operator):
    session = await club.completed(topic="Ben's plans")
    await club.act(session, "correct", {"billed_minutes": 5, "reason": "Ben left"})
    change = {"name": "Benedict", "email": "benedict@example.com", "meeting_url": "https://example.com/ben"}
    await club.call("PATCH", "/users/2", change)
    await operator.press("/members/2", "Invite by mail")
    await operator.press("/mail?to=ben@example.com", "Flag it", reason="Ben asked")
    await operator.press("/members/2/erase", "Erase Back", sure="on")
    rows = list(await club.execute(sa.select(operations.c["action", "subject", "detail"])))
    assert len(rows) == 10 and "ben" not in repr(rows).lower() and "@" not in repr(rows)


@pytest.mark.stages("sqlite")
async def test_a_change_that_cannot_be_recorded_is_not_made(club):
    await club.execute(sa.text("ALTER TABLE operations RENAME TO gone"))
    await club.call("PATCH", "/users/1", {"name": "Eve"}, expect=503)
    assert (await club.call("GET", "/users/1"))["name"] == "Ada"
