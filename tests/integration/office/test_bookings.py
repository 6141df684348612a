"""An operator looks after requests, sessions and the month in the dashboard."""

import asyncio
import html
import re

import pytest

from mentoring.domain import finding
from mentoring.domain.tables import sessions
from mentoring.web.office import bookings, month

pytestmark = pytest.mark.stages("sqlite", "postgres")

BOOKING = {"mentor": "ada", "mentee": " BEN@example.com", "minutes": "30", "topic": "Tax", "how": "mail"}
WHEN = {"starts_at": "2026-02-02T10:00", "timezone": "europe/paris"}


async def listed(operator, path, kind="session"):
    """The ids on each page."""
    pages, url = [], operator.root + path
    while url:
        page = (await operator.client.get(url)).raise_for_status().text
        pages.append([int(id) for id in re.findall(rf'<tr id="{kind}-(\d+)', page)])
        url = html.unescape("".join(re.findall(r'rel="next" href="(.*?)"', page)))
    return pages


async def test_sessions_are_found_by_member_topic_status_and_day(club, operator, monkeypatch):
    monkeypatch.setattr(bookings, "PAGE", 2)
    cy = await club.user("mentor", name="Cy")
    await club.session("2026-02-03T23:30Z", topic="Tax law")
    await club.session("2026-02-01T09:00Z")
    await club.act(await club.session("2026-02-03T23:30Z", mentor_id=cy["id"]), "cancel")
    await club.session("2026-02-04T00:30Z")
    for query, pages in [
        ("", [[4, 3], [1, 2]]),
        ("from=2026-02-02", [[1, 3], [4]]),
        ("to=2026-02-03", [[3, 1], [2]]),
        ("member=ADA", [[4, 1], [2]]),
        ("member=3", [[3]]),
        ("member=nobody", [[]]),
        ("topic=LAW+tax", [[1]]),
        ("topic=%232", [[2]]),
        ("status=Cancelled&member=ben@example.com", [[3]]),
    ]:
        assert await listed(operator, f"/sessions?{query}") == pages, query
    assert "as in 2026-03-06" in await operator.read("/sessions", 422, to="03/04/2026")
    monkeypatch.setattr(finding, "MOST_MEMBERS", 1)
    assert "Too many members match" in await operator.read("/sessions", member="example")


async def test_a_session_is_booked_moved_cancelled_and_reopened(club, operator):
    assert "Both people are told" in await operator.press("/sessions/new", "Book Back", **BOOKING, **WHEN)
    assert (await club.call("GET", "/sessions/1"))["starts_at"] == "2026-02-02T09:00:00Z"
    assert len(await club.mail("session_confirmed")) == 2
    await operator.press("/sessions/1", "Move", starts_at="2026-02-03 10:00", timezone="Asia/Tokyo")
    assert (await club.call("GET", "/sessions/1"))["starts_at"] == "2026-02-03T01:00:00Z"
    for button, status in [("Cancel the session", "cancelled"), ("Reopen the session", "scheduled")]:
        await operator.press("/sessions/1", button)
        assert (await club.call("GET", "/sessions/1"))["status"] == status


async def test_a_booking_is_refused_unless_it_is_clear_who_and_when(club, operator):
    await club.user("mentee", name="ben")
    for typed, fault in [
        (
            {"mentor": "Ad"},
            "no mentor has the name 'Ad'; use an id or an address, such as 1 (ada@example.com)",
        ),
        ({"mentor": "\0" + "a" * 60_000}, "no mentor has the name"),
        ({"mentee": "Ben"}, "more than one mentee has the name 'Ben'"),
        ({"mentor": "ben@example.com"}, "Mentor: that member is a mentee"),
        ({"starts_at": "2026-03-29T02:30"}, "the clocks change"),
        ({"timezone": ""}, "has no offset"),
        ({"minutes": "long"}, "Minutes: 'long' will not do: write whole minutes"),
    ]:
        assert fault in await operator.press("/sessions/new", "Book Back", **BOOKING | WHEN | typed)
    assert await club.call("GET", "/sessions") == []


async def test_a_request_is_made_withdrawn_declined_reopened_and_accepted(club, operator):
    await operator.press("/sessions/new", "Book Back", **BOOKING | WHEN | {"how": "ask"})
    for button, status in [
        ("Withdraw for the mentee", "withdrawn"),
        ("Reopen", "pending"),
        ("Decline for the mentor", "declined"),
        ("Reopen", "pending"),
        ("Accept for the mentor", "accepted"),
    ]:
        page = await operator.press("/requests/1", button)
        assert await listed(operator, f"/requests?status={status}", "request") == [[1]]
    assert "Became Session #1" in page


async def test_unattended_sessions_are_in_plain_view_until_they_are_settled(club, operator):
    await club.session(club.at(days=-1))
    await club.execute(sessions.update().values(status="unattended"))
    assert "1 unattended session" in await operator.read("/sessions")
    page = await operator.press("/sessions", "Confirm and bill session 1")
    assert "1 unattended" not in page and "Completed 90.00 EUR" in page


async def test_a_bill_is_corrected_in_major_units_and_its_entries_are_shown(club, operator):
    await club.completed()
    for typed, fault in [
        ({}, "only one of the two"),
        ({"billed_minutes": "5", "billed_amount": "5"}, "only one of the two"),
        ({"billed_amount": "45.005"}, "Amount: '45.005'"),
        ({"billed_amount": "90"}, "has those figures already"),
    ]:
        action, hidden = await operator.form("/sessions/1", "Correct")
        page = (await club.api.post(action, data=hidden | typed | {"reason": "Typed"})).text
        assert fault in html.unescape(page) and 'name="reason" value="Typed"' in page
    await operator.press("/sessions/1", "Correct", billed_minutes="30", billed_amount="", reason="Left early")
    page = await operator.press("/sessions/1", "Correct", billed_amount="45.5", reason="Parking")
    assert "-30 -45.00 EUR Left early" in page and "0 +0.50 EUR Parking" in page
    assert (await club.call("GET", "/sessions/1"))["billed_amount"] == 4550


async def test_a_form_that_is_sent_twice_acts_once(club, operator):
    await club.completed()
    newcomer = {"name": "Cy", "email": "cy@example.com", "role": "mentee", "invite": "on"}
    for path, button, typed, template, mails in [
        ("/members/new", "Add Back", newcomer, "invitation", 1),
        ("/members/1", "Invite by mail", {}, "invitation", 2),
        ("/sessions/new", "Book Back", BOOKING | WHEN | {"how": "ask"}, "request_received", 1),
        ("/sessions/1", "Correct", {"billed_minutes": "30", "reason": "Short"}, "session_corrected", 2),
    ]:
        action, hidden = await operator.form(path, button)
        answers = await asyncio.gather(*(club.api.post(action, data=hidden | typed) for _ in range(2)))
        assert len({answer.headers["Location"] for answer in answers}) == 1
        assert "sent twice" in await operator.submit(action, hidden | typed)
        assert len(await club.mail(template)) == mails, path
    await club.act({"id": 1}, "correct", {"billed_minutes": 45, "reason": "Later"})
    await operator.submit(action, hidden | typed)
    assert (await club.call("GET", "/sessions/1"))["billed_minutes"] == 45
    assert "now billed 30.00 EUR" in await operator.submit(action, hidden | typed | {"billed_minutes": "20"})


async def test_the_month_is_paged_by_person_and_downloaded(club, operator, monkeypatch):
    monkeypatch.setattr(month, "PAGE", 1)
    cy = await club.user("mentor", name="Cy", hourly_rate=6000, currency="JPY")
    await club.completed(30)
    await club.completed(mentor_id=cy["id"])
    page = await operator.read("/month")
    assert "January 2026 Open" in page and "45.00 EUR 1 session, 30 min JPY 6,000 JPY" in page
    assert await listed(operator, "/month", "total") == [[1], [3]]
    assert await listed(operator, "/month?by=mentee", "total") == [[2, 2]]
    file = await club.api.get("/scheduler/month/csv?month=2026-01&by=mentor")
    assert file.content.decode("utf-8-sig").splitlines()[1] == "1,Ada,ada@example.com,1,30,45.00,EUR"
    assert "statement-2026-01-by-mentor.csv" in file.headers["Content-Disposition"]
    assert "December 2025 Closed" in await operator.read("/month", month="12/2025")
    assert "Closed a month Month 2025-12" in await operator.read("/log", via="dashboard")
    assert "as in 2027-01" in await operator.read("/month", 422, month="soon")


async def test_a_report_can_be_sent_again_once_its_bill_is_corrected(club, operator):
    session = await club.completed()
    club.clock.step(days=5)
    await club.run("weekly-reports")
    await operator.sign_in(club.platform.admin_token)
    assert "Send it corrected" not in await operator.read("/sessions/1")
    await club.act(session, "correct", {"billed_minutes": 30, "reason": "Short"})
    assert "Bill corrected since" in await operator.read("/members/1")
    page = await operator.press("/sessions/1", "Send it corrected report 1")
    assert "45.00 EUR Sent again" in page and "Send it corrected" not in page
    assert "€45.00" in (await club.mail("report_corrected"))[0].text
