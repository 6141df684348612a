"""The server starts eight weeks after its last heartbeat, on Monday 2 March at 07:00."""

from collections import Counter

import pytest

OWED = {"weekly_report": 1, "monday_mail": 2, "session_reminder": 2}


@pytest.fixture
async def leapt(club):
    await club.completed()
    await club.session("2026-03-02T08:10Z")
    async with club.scheduler:
        await club.clock.advance()
    club.clock.step(weeks=8, hours=7)
    async with club.scheduler:
        await club.clock.advance(minutes=20)
        assert await mailed(club) == {}
        yield


async def mailed(club):
    return Counter(mail.template for mail in await club.mail() if mail.template in OWED)


async def test_what_the_jobs_owe_waits_and_goes_once_the_date_is_confirmed(club, leapt):
    await club.scheduler.confirm_date()
    await club.clock.advance(minutes=35)
    assert await mailed(club) == OWED
    (report,) = await club.mail("weekly_report")
    assert (f"{report.data['until']:%F %R}", report.data["completed"]) == ("2026-02-27 06:01", 1)


async def test_once_the_clock_is_put_right_nothing_bears_the_wrong_date(club, leapt):
    assert len(await club.scheduler.history("weekly-reports", status="queued")) == 1
    await club.scheduler.stop()
    club.clock.step(weeks=-8, days=4)
    assert await club.run("weekly-reports") == {"reports": 1}
    (report,) = await club.mail("weekly_report")
    assert (f"{report.data['until']:%F %R}", report.data["completed"]) == ("2026-01-09 06:01", 1)
    assert not await club.scheduler.history("weekly-reports", status="queued")
    assert (await club.call("GET", "/sessions/2"))["reminded_at"] is None
