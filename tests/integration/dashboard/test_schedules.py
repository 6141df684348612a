"""Finding a stored schedule by whose it is, what it sends and how it last did."""

import re

import pytest

from mentoring.domain.accounts import users
from mentoring.domain.reports import schedules
from mentoring.transactions import write
from tests.support.dashboard import HOSTILE, Operator, text_of

pytestmark = pytest.mark.stages("sqlite", "postgres")


async def found(operator, search="", **query):
    return re.findall(r'<tr id="schedule-(.*?)"', await operator.open("/schedules", search=search, **query))


@pytest.fixture
async def admin(platform, api):
    """Members 1 to 4 have schedules 4 to 1, so no id is that of its member. Member 5 has none."""
    people = {"ann": "Ann Ékström", "joann": "Joann Running", "ed": "Ed O'Neill", "x": HOSTILE, "z": "Zed"}
    async with write(platform) as tx:
        for local, name in people.items():
            await users.create(tx, users.NewUser(email=f"{local}@example.com", name=name, role="mentee"))
        for member in (4, 3, 2, 1):
            report = "summary" if member % 2 else "upcoming_sessions"
            await schedules.create(tx, schedules.NewSchedule(user_id=member, report=report, cron="5 0 * * *"))
    await (operator := Operator(api)).sign_in(platform.admin_token)
    return operator


async def test_a_member_is_found_by_name_address_id_or_report_and_nobody_else_is(admin):
    expected = {
        "1": [4],
        " #4 ": [1],
        "Member 2": [3],
        "5": [],
        "99": [],
        "ann": [3, 4],
        "ékström, ANN": [4],
        "o'neill": [2],
        "Running": [3],
        "ANN@example.com": [4],
        "Ann <ann@example.com>": [4],
        "nn@example.com": [],
        "ann@exam": [4],
        "@example.com": [1, 2, 3, 4],
        "summary": [2, 4],
        "week ahead": [1, 3],
        "upcoming_sessions": [1, 3],
        "ann summary": [4],
        "report-2": [2],
        "scheduled-report": [1, 2, 3, 4],
        "%": [],
        "\0": [],
    }
    got = {text: [int(key.removeprefix("report-")) for key in await found(admin, text)] for text in expected}
    assert got == expected
    page = await admin.open("/schedules")
    assert "Ann Ékström ann@example.com · member 1 report-4 Summary" in text_of(page)
    assert 'href="/scheduler/members/1"' in page and HOSTILE in text_of(page) and "<img" not in page


async def test_the_last_outcome_is_shown_and_searched_with_a_name(admin, platform, clock):
    async with platform.scheduler:
        await platform.scheduler.pause("report-1")
        await platform.scheduler.put_schedule("nobodys", job=schedules.JOB, cron="5 0 * * *")
        assert len(await found(admin, outcome="none")) == 5
        await clock.advance(minutes=6)
    assert await found(admin, "Failed") == await found(admin, outcome="failed") == ["nobodys"]
    assert await found(admin, "name one") == ["nobodys"]
    assert await found(admin, "paused") == ["report-1"]
    assert await found(admin, "succeeded ann") == ["report-3", "report-4"]
    assert await found(admin, "1", outcome="succeeded") == ["report-4"]
    assert await found(admin, "ann failed") == await found(admin, "timed out") == []
    run = (await platform.scheduler.history(schedule="report-4"))[0]
    assert "report-4 of Ann Ékström" in await admin.read("/history")
    assert "For Ann Ékström Summary" in await admin.read(f"/runs/{run.id}")
    await admin.press("/", "Show times there", zone="Asia/Tokyo")
    empty = await admin.read("/schedules", search="empty")
    assert "Empty for 2026-01-05 09:00 JST to 2026-01-05 09:05 JST" in empty


async def test_only_the_latest_run_counts_and_its_reason_is_shown_whole(shop, operator, clock):
    reason = "Nothing sent: no session ended between 2026-01-04 06:00 UTC and 2026-01-05T00:05:00+00:00"
    await shop.scheduler.put_schedule("a", job="report", cron="5 * * * *", args={"n": 0, "reason": reason})
    await shop.scheduler.put_schedule("b", job="tidy", cron="5 * * * *")
    shop.error = "no room"
    await clock.advance(minutes=7)
    assert await found(operator, "failed") == await found(operator, "No ROOM") == ["b"]
    shop.error = None
    await clock.advance(hours=1)
    assert await found(operator, "failed") == await found(operator, "no room") == []

    await operator.press("/", "Show times there", zone="asia/tokyo")
    said = "Nothing sent: no session ended between 2026-01-04 15:00 JST and 2026-01-05 09:05:00 JST"
    last = (await shop.scheduler.history(schedule="a"))[0]
    for path in ("/", "/schedules", "/history", f"/runs/{last.id}"):
        assert said in await operator.read(path), path
