import pytest

from mentoring.domain.tables import tokens, users

pytestmark = pytest.mark.stages("sqlite", "postgres")

ADA, BEN = "ada@example.com", "ben@example.com"


async def told(club, template):
    return [mail.recipient for mail in await club.mail(template)]


async def test_a_request_is_accepted_held_and_billed_at_the_rate_of_its_booking(club):
    request = await club.call(
        "POST", "/requests", club.booking("2026-01-05T09:00Z"), by=club.mentee, expect=201
    )
    assert await told(club, "request_received") == [ADA]

    session = await club.call("POST", f"/requests/{request['id']}/accept", by=club.mentor, expect=201)
    accepted = await club.call("GET", f"/requests/{request['id']}")
    assert (accepted["status"], accepted["session_id"]) == ("accepted", session["id"])
    to_ada, to_ben = await club.mail("session_confirmed")
    assert "10:00 (Europe/Paris)" in to_ada.text and "18:00 (Asia/Tokyo)" in to_ben.text
    assert "https://meet.example.com/ada" in to_ben.html and to_ben.calendar == to_ada.calendar is not None

    await club.call("PATCH", "/users/1", {"hourly_rate": 1, "currency": "USD"})
    assert "too early" in (await club.act(session, "start", by=club.mentee, expect=409))["error"]
    club.clock.step(hours=8, minutes=45)
    await club.act(session, "start", by=club.mentee)
    club.clock.step(minutes=40)
    ended = await club.act(session, "end", by=club.mentor)
    bill = [ended[name] for name in ("status", "billed_minutes", "billed_amount", "currency")]
    assert bill == ["completed", 40, 6000, "EUR"]


async def test_a_session_that_overruns_bills_the_booked_length(club):
    assert (await club.completed(minutes=100))["billed_minutes"] == 60


async def test_a_declined_request_tells_the_mentee_and_is_final(club):
    path = f"/requests/{(await club.request())['id']}"
    assert (await club.call("POST", f"{path}/decline"))["status"] == "declined"
    assert "is declined" in (await club.call("POST", f"{path}/accept", expect=409))["error"]
    assert await told(club, "request_declined") == [BEN]


async def test_a_request_past_its_start_cannot_be_accepted(club):
    request = await club.request(club.at(minutes=1))
    club.clock.step(minutes=1)
    await club.call("POST", f"/requests/{request['id']}/accept", expect=409)


async def test_each_action_needs_its_state(club):
    session, move = await club.session(), {"starts_at": club.at(days=5)}
    for action, refused in [
        (None, ["end", "confirm"]),
        ("start", ["start", "confirm", "cancel", "reschedule"]),
        ("end", ["start", "end", "confirm", "cancel", "reschedule"]),
    ]:
        session = await club.act(session, action) if action else session
        for verb in refused:
            assert session["status"] in (await club.act(session, verb, move, expect=409))["error"]
        assert await club.call("GET", f"/sessions/{session['id']}") == session
    assert await club.mail() == []


async def test_a_mentor_cannot_be_double_booked(club):
    first = await club.session(club.at(hours=10), minutes=180)
    for minutes in (541, 600, 779):
        await club.call("POST", "/sessions", club.booking(club.at(minutes=minutes)), expect=409)
    before, _ = await club.session(club.at(hours=9)), await club.session(club.at(hours=13))
    request = await club.request(club.at(hours=11))
    await club.call("POST", f"/requests/{request['id']}/accept", expect=409)
    await club.act(before, "reschedule", {"starts_at": club.at(hours=9.5)}, expect=409)
    await club.act(before, "reschedule", {"starts_at": club.at(hours=8.5)})
    await club.act(first, "cancel")
    await club.call("POST", f"/requests/{request['id']}/accept")


@pytest.mark.parametrize("first", range(3), ids=["book-accept", "accept-move", "move-book"])
async def test_of_two_simultaneous_claims_on_a_slot_one_wins(club, first):
    slot = club.at(days=1)
    await club.request(slot)
    await club.session()
    claims = [
        ("/sessions", club.booking(slot)),
        ("/requests/1/accept", None),
        ("/sessions/1/reschedule", {"starts_at": slot}),
    ]
    winner, loser = club.call("POST", *claims[first]), club.call("POST", *claims[(first + 1) % 3], expect=409)
    _, refusal = await club.race(winner, loser)
    assert "another session" in refusal["fields"]["starts_at"]


async def test_a_move_or_cancellation_tells_the_other_party_and_drops_stale_mail(club):
    session = await club.call("POST", f"/requests/{(await club.request())['id']}/accept")
    await club.act(session, "reschedule", {"starts_at": session["starts_at"]})
    await club.act(session, "reschedule", {"starts_at": club.at(days=4)}, by=club.mentee)
    await club.act(session, "cancel", by=club.mentor)
    _, *mails = await club.mail()
    assert [(mail.template, mail.recipient, mail.status, mail.calendar.sequence) for mail in mails] == [
        ("session_confirmed", ADA, "dropped", 0),
        ("session_confirmed", BEN, "dropped", 0),
        ("session_moved", ADA, "dropped", 1),
        ("session_cancelled", BEN, "queued", 2),
    ]
    assert mails[-1].calendar.cancelled and len({mail.calendar.uid for mail in mails}) == 1


async def test_a_deactivated_user_is_neither_booked_nor_mailed(club):
    session = await club.session()
    await club.call("PATCH", f"/users/{club.mentor['id']}", {"active": False})
    assert "mentor_id" in (await club.call("POST", "/requests", club.booking(), expect=409))["fields"]
    assert await club.call("GET", "/mentors") == []
    await club.act(session, "cancel")
    assert await told(club, "session_cancelled") == [BEN]


async def test_a_role_is_fixed_once_there_are_bookings(club):
    spare = await club.user("mentee")
    await club.request()
    await club.call("PATCH", f"/users/{club.mentee['id']}", {"role": "mentor"}, expect=409)
    assert (await club.call("PATCH", f"/users/{spare['id']}", {"role": "mentor"}))["role"] == "mentor"


async def test_a_new_address_must_be_free_and_voids_the_links_sent_to_the_old_one(club):
    await club.execute(
        tokens.insert().values(hash="h", kind="magic_link", user_id=1, expires_at=club.clock.now())
    )
    await club.call("PATCH", "/users/1", {"email": BEN}, expect=409)
    assert len((await club.execute(tokens.select())).all()) == 1
    await club.call("PATCH", "/users/1", {"email": "ada@example.org"})
    assert (await club.execute(tokens.select())).all() == []


async def test_markup_in_a_topic_stays_text_in_mail(club):
    await club.request(topic="<b>{{ 7 * 7 }}</b>")
    (mail,) = await club.mail()
    assert "<b>{{ 7 * 7 }}</b>" in mail.text and "&lt;b&gt;{{ 7 * 7 }}" in mail.html


async def test_a_stored_zone_that_cannot_be_read_is_named_and_can_be_mended(club):
    await club.execute(users.update().filter_by(id=1).values(timezone="Mars"))
    assert "'Mars'" in (await club.call("POST", "/requests", club.booking(), expect=409))["error"]
    await club.call("PATCH", "/users/1", {"timezone": "UTC"})
    assert (await club.request())["id"] == (await club.call("GET", "/requests"))[0]["id"]
