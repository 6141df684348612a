"""The office and the member page refuse what can only go wrong, and say only what has happened."""

import pytest

from tests.integration.account.test_forms import notice
from tests.integration.office.test_bookings import BOOKING, WHEN


@pytest.mark.stages("sqlite", "postgres")
async def test_the_office_books_no_mentee_twice_and_confirms_no_past_date(club, operator):
    await club.session("2026-02-02T09:15Z", mentor_id=(await club.user("mentor"))["id"])
    past = WHEN | {"starts_at": "2025-12-01T10:00"}
    for typed, fault in [
        (WHEN, "the mentee has another session"),
        (WHEN | {"how": "quiet"}, "the mentee has another session"),
        (past, "has passed, so there is nothing to confirm"),
    ]:
        assert fault in await operator.press("/sessions/new", "Book Back", **BOOKING | typed)
    assert len(await club.call("GET", "/sessions")) == 1 and await club.mail() == []
    page = await operator.press(
        "/sessions/new", "Book Back", **BOOKING | past | {"how": "quiet", "minutes": "1:30"}
    )
    assert "No mail is sent" in page and "Booked for 90 min" in page


async def test_a_session_weeks_away_starts_only_once_the_operator_has_said_so(club, operator):
    await club.session(club.at(weeks=3))
    assert "its time has not come" in (await operator.press("/sessions/1", "Start it now")).lower()
    assert (await club.call("GET", "/sessions/1"))["status"] == "scheduled"
    page = await operator.press("/sessions/1", "Start it now", early="on")
    assert "Session 1 is running" in page and "It is billed 1.50 EUR for 1 of its 60 min" in page


@pytest.mark.stages("sqlite", "postgres")
async def test_a_request_is_not_sent_twice_nor_offered_once_its_time_is_taken(club, visitor):
    ben, asked = (
        await visitor(club.mentee),
        {"mentor_id": 1, "starts_at": "2026-01-09T10:00", "minutes": "1:30"},
    )
    assert "is sent. The mentor is told by mail" in notice(await ben.post("requests", **asked))
    assert "already asked" in notice(await ben.post("requests", **asked | {"starts_at": "2026-01-09T11:00"}))
    assert [request["minutes"] for request in await club.call("GET", "/requests")] == [90]
    await club.session("2026-01-09T01:00Z", mentee_id=(await club.user("mentee"))["id"])
    page = (await (await visitor(club.mentor)).get()).text
    assert "You already have another session" in page and "requests/1/accept" not in page


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (("PATCH", "/users/2", {"active": False}), "they are deactivated"),
        (("DELETE", "/users/2"), "they are erased"),
    ],
)
async def test_nobody_is_said_to_be_told_who_gets_no_mail(club, operator, change, why):
    await club.session(club.at(minutes=-5))
    await club.call(*change)
    told = f"The mentor is told by mail. The mentee is not told, since {why}."
    assert told in await operator.read("/sessions/1")
    assert f"Session 1 is cancelled. {told}" in await operator.press("/sessions/1", "Cancel the session")
    assert [mail.recipient for mail in await club.mail("session_cancelled")] == ["ada@example.com"]


async def test_mail_to_a_flagged_address_is_not_promised(club, operator):
    await club.session()
    await operator.press("/mail?to=ben@example.com", "Flag it")
    why = "since their address is flagged"
    assert f"will not be sent, {why}" in await operator.press("/members/2", "Invite by mail")
    assert f"The mentee is not told, {why}" in await operator.press("/sessions/1", "Cancel the session")


async def test_a_move_to_the_same_time_says_that_nothing_was_changed(club, operator, visitor):
    await club.session("2026-02-02T09:00Z")
    assert "at that time already" in await operator.press("/sessions/1", "Move", **WHEN)
    ada = await visitor(club.mentor)
    assert "at that time already" in notice(await ada.post("sessions/1/move", starts_at=WHEN["starts_at"]))
    assert await club.mail() == [] and 'class="notice' not in (await ada.get()).text


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(
    ("id", "template", "subject"),
    [
        (2, "request_withdrawn", "The request from Ben is closed"),
        (1, "request_declined", "Your request to Ada is closed"),
    ],
)
async def test_a_deactivation_is_not_passed_off_as_the_members_doing_and_the_log_has_all_of_it(
    club, operator, id, template, subject
):
    await club.request(club.at(days=1))
    await club.session()
    await club.call("POST", f"/users/{id}/deactivate", {"cancel_bookings": True})
    (mail,) = await club.mail(template)
    assert mail.subject == subject and "can no longer be booked" in mail.text
    page = await operator.read("/log", subject="BEN")
    assert "Cancelled a session Session 1" in page and page.count(f"Because member {id} was deactivated") == 2


async def test_the_log_speaks_no_code(club, operator):
    await club.call("PATCH", "/users/1", {"meeting_url": None, "monday_mail": False})
    assert "Meeting link: none, Monday mail: off" in await operator.read("/log", subject="ada")
    assert "Edited" not in await operator.read("/log", subject="ben")


@pytest.mark.stages("sqlite", "postgres")
async def test_every_search_of_names_ignores_accents_case_apostrophes_and_order(club, operator, visitor):
    await club.call("PATCH", "/users/1", {"name": "Élodie O\N{RIGHT SINGLE QUOTATION MARK}Müller-Sørby"})
    await club.schedule()
    await club.completed()
    await club.request()
    ben = await visitor(club.mentee)
    for text, found in [
        ("élodie", True),
        ("o'muller ELODIE", True),
        ("Sorby, Elodie", True),
        ("elodie li", False),
    ]:
        pages = [
            await operator.read("/members", q=text),
            await operator.read("/sessions", member=text),
            await operator.read("/requests", member=text),
            await operator.read("/schedules", search=text),
            await operator.read("/log", subject=text),
        ]
        assert ["Müller-Sørby" in page for page in pages] == [found] * 5, text
        assert ("Did you mean ada@example.com" in await operator.read("/mail", to=text)) == found
        assert bool(await club.call("GET", "/mentors", params={"name": text})) == found
        assert ("No mentor has that name" in (await ben.get(f"?mentor={text}")).text) != found
    typed = BOOKING | WHEN | {"mentor": "omuller sorby elodie"}
    assert "Session 2 is booked" in await operator.press("/sessions/new", "Book Back", **typed)
