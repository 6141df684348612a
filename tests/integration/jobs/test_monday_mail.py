"""The Monday mail, and the choice of reminders. The clock starts on a Monday, at 00:00 UTC."""

from datetime import UTC, datetime

import pytest

from jobs.monday_mail import monday_in

NEXT_WEEK = "2026-01-14T12:00Z"


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


async def run_at(club, time, job="monday-mail"):
    club.clock.step((utc(time) - club.clock.now()).total_seconds())
    return sum((await club.run(job)).values())


async def recipients(club, template="monday_mail"):
    return [mail.recipient.partition("@")[0] for mail in await club.mail(template)]


@pytest.mark.parametrize(
    ("zone", "six"),
    [
        ("Pacific/Kiritimati", "2026-01-11T16:00"),
        ("Asia/Kathmandu", "2026-01-12T00:15"),
        ("Pacific/Pago_Pago", "2026-01-12T17:00"),
        ("America/New_York", "2026-03-02T11:00"),
        ("America/New_York", "2026-03-09T10:00"),
    ],
)
def test_it_is_due_from_six_until_midnight_in_each_zone(zone, six):
    monday = monday_in(zone, six := utc(six))
    assert (monday.six, (monday.ends - six).total_seconds()) == (six, 18 * 3600)
    assert monday_in(zone, monday.ends - six.resolution) == monday
    assert monday_in(zone, six - six.resolution) is monday_in(zone, monday.ends) is None


@pytest.mark.stages("sqlite", "postgres")
async def test_each_member_with_a_session_gets_one_in_their_own_zone(club):
    await club.user("mentee")
    await club.session(NEXT_WEEK)
    await club.session("2026-01-20T12:00Z", topic="Too far")
    await club.act(await club.session("2026-01-15T12:00Z", topic="Called off"), "cancel")
    times = ["11T20:48", "11T21:03", "12T04:48", "12T05:03", "12T05:18"]
    assert [await run_at(club, f"2026-01-{time}") for time in times] == [0, 1, 0, 1, 0]
    to_ben, to_ada = await club.mail("monday_mail")
    assert "14 January 2026, 21:00 (Asia/Tokyo): 1 h with Ada, on Careers" in to_ben.text
    assert "13:00 (Europe/Paris): 1 h with Ben" in to_ada.text
    assert "Too far" not in to_ada.text and "Called off" not in to_ada.text
    assert await run_at(club, "2026-01-19T05:03") == 2


async def test_after_downtime_it_goes_later_that_monday_and_not_on_tuesday(club):
    await club.session(NEXT_WEEK)
    assert [await run_at(club, "2026-01-12T16:00") for _ in range(2)] == [1, 0]
    assert await recipients(club) == ["ada"]


async def test_a_booking_later_that_monday_causes_none_and_neither_does_a_new_zone(club):
    await club.session(club.at(days=2))
    assert await run_at(club, "2026-01-05T05:03") == 1
    await club.call("PATCH", "/users/1", {"timezone": "America/Chicago"})
    assert await run_at(club, "2026-01-05T12:03") == 0
    assert await recipients(club) == ["ada"]


@pytest.mark.parametrize(
    ("schedule", "gets_it"),
    [
        ({"cron": "0 12 * * MON", "report": "upcoming_sessions"}, False),
        ({"cron": "0 7 * * *", "report": "summary"}, False),
        ({"cron": "0 12 * * MON", "enabled": False}, True),
        ({"cron": "0 0 * * TUE"}, True),
        ({"cron": "0 18 * * SUN", "timezone": "America/Los_Angeles"}, False),
    ],
)
async def test_a_members_own_report_that_monday_takes_its_place(club, schedule, gets_it):
    await club.schedule(**schedule)
    await club.session(club.at(days=2))
    assert await run_at(club, "2026-01-05T05:03") == gets_it


@pytest.mark.stages("sqlite", "postgres")
async def test_so_does_one_that_has_gone_but_not_in_a_fortnights_other_week(club):
    await club.schedule("0 6 * * MON", "upcoming_sessions", fortnightly=True)
    await club.call("PATCH", "/users/2", {"monday_mail": False})
    for start in ("2026-01-07T12:00Z", NEXT_WEEK):
        await club.session(start)
    club.clock.step(hours=4, minutes=59)
    async with club.scheduler:
        await club.clock.advance(minutes=20)
    assert (await recipients(club, "upcoming_sessions"), await recipients(club)) == (["ada"], [])
    assert await run_at(club, "2026-01-12T05:03") == 1


async def test_its_link_stops_it_and_nothing_else(club):
    await club.session(club.at(days=2))
    await run_at(club, "2026-01-05T05:03")
    (mail,) = await club.mail("monday_mail")
    assert "Your Monday mail" in (await club.api.get(mail.unsubscribe_url)).text
    assert "You are unsubscribed" in (await club.api.post(mail.unsubscribe_url)).text
    ada = await club.call("GET", "/users/1")
    assert (ada["monday_mail"], ada["weekly_report"]) == (False, True)
    assert (await club.mail("monday_mail"))[0].status == "dropped"
    await club.session(NEXT_WEEK)
    await club.call("PATCH", "/users/2", {"active": False})
    assert await run_at(club, "2026-01-12T05:03") == 0


@pytest.mark.parametrize(
    ("choice", "booked", "days", "hours"),
    [
        ("hour", 30, [], ["07T04:45"]),
        ("day", 30, ["06T05:45"], []),
        (" Both", 30, ["06T05:45"], ["07T04:45"]),
        ("none", 30, [], []),
        ("day", 1, ["07T05:00"], []),
        ("both", 1, [], ["07T05:00"]),
    ],
)
async def test_each_member_gets_the_reminders_that_they_chose(club, choice, booked, days, hours):
    await club.call("PATCH", "/users/2", {"reminders": choice}, by=club.mentee)
    await club.session("2026-01-07T06:00Z")
    times = ["06T05:30", "06T05:45", "06T06:00", "07T04:30", "07T04:45", "07T05:00"]
    for time in times if booked > 24 else times[-1:] * 2:
        await run_at(club, f"2026-01-{time}", "session-reminders")
    for template, expected in (("session_day_reminder", days), ("session_reminder", hours)):
        mails = [mail for mail in await club.mail(template) if mail.recipient == "ben@example.com"]
        assert [f"{mail.queued_at:%dT%H:%M}" for mail in mails] == expected
    assert (await recipients(club, "session_reminder")).count("ada") == 1
