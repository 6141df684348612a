import pytest

from mentoring.domain.tables import requests, tokens, users

ADA, BEN = "ada@example.com", "ben@example.com"


async def told(club, template):
    return [mail.recipient for mail in await club.mail(template)]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_request_is_accepted_held_and_billed_at_the_rate_of_its_request(club):
    request = await club.call(
        "POST", "/requests", club.booking("2026-01-05T09:00Z"), by=club.mentee, expect=201
    )
    assert await told(club, "request_received") == [ADA]
    await club.call("PATCH", "/users/1", {"hourly_rate": 90000, "currency": "HUF"})

    session = await club.call("POST", f"/requests/{request['id']}/accept", by=club.mentor, expect=201)
    accepted = await club.call("GET", f"/requests/{request['id']}")
    assert (accepted["status"], accepted["session_id"]) == ("accepted", session["id"])
    to_ada, to_ben = await club.mail("session_confirmed")
    assert "10:00 (Europe/Paris)" in to_ada.text and "18:00 (Asia/Tokyo)" in to_ben.text
    assert "https://meet.example.com/ada" in to_ben.html and to_ben.calendar == to_ada.calendar is not None
    assert ["Price: €90.00 an hour\n" in mail.text for mail in await club.mail()] == [True] * 3

    await club.call("PATCH", "/users/1", {"hourly_rate": 1, "currency": "USD"})
    assert "too early" in (await club.act(session, "start", by=club.mentee, expect=409))["error"]
    club.clock.step(hours=8, minutes=45)
    await club.act(session, "start", by=club.mentee)
    club.clock.step(minutes=40)
    ended = await club.act(session, "end", by=club.mentor)
    bill = [ended[name] for name in ("status", "billed_minutes", "billed_amount", "currency")]
    assert bill == ["completed", 40, 6000, "EUR"]
    to_ada, to_ben = await club.mail("session_receipt")
    assert "Time billed: 40 min\nYou earn: €60.00" in to_ada.text and "You owe: €60.00" in to_ben.text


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
            body = move if verb == "reschedule" else None
            assert session["status"] in (await club.act(session, verb, body, expect=409))["error"]
        assert await club.call("GET", f"/sessions/{session['id']}") == session
    assert [mail.template for mail in await club.mail()] == ["session_receipt"] * 2


@pytest.mark.stages("sqlite", "postgres")
async def test_a_mentor_cannot_be_double_booked(club):
    request = await club.request(club.at(hours=11), mentee_id=(await club.user("mentee"))["id"])
    first = await club.session(club.at(hours=10), minutes=180)
    for minutes in (541, 600, 779):
        await club.call("POST", "/sessions", club.booking(club.at(minutes=minutes)), expect=409)
    before, _ = await club.session(club.at(hours=9)), await club.session(club.at(hours=13))
    asked = club.booking(club.at(hours=12), mentee_id=request["mentee_id"])
    assert "the mentor has another" in (await club.call("POST", "/requests", asked, expect=409))["error"]
    await club.call("POST", f"/requests/{request['id']}/accept", expect=409)
    await club.act(before, "reschedule", {"starts_at": club.at(hours=9.5)}, expect=409)
    await club.act(before, "reschedule", {"starts_at": club.at(hours=8.5)})
    await club.act(first, "cancel")
    await club.call("POST", f"/requests/{request['id']}/accept")


@pytest.mark.stages("sqlite", "postgres")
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


@pytest.mark.stages("sqlite", "postgres")
async def test_a_move_or_cancellation_tells_both_people_and_drops_stale_mail(club):
    session = await club.call("POST", f"/requests/{(await club.request())['id']}/accept")
    await club.act(session, "reschedule", {"starts_at": session["starts_at"]})
    await club.act(session, "reschedule", {"starts_at": club.at(days=4)}, by=club.mentee)
    await club.act(session, "cancel", by=club.mentor)
    _, *mails = await club.mail()
    assert [(mail.template, mail.recipient, mail.status, mail.calendar.sequence) for mail in mails] == [
        ("session_confirmed", ADA, "dropped", 0),
        ("session_confirmed", BEN, "dropped", 0),
        ("session_moved", ADA, "dropped", 1),
        ("session_moved", BEN, "dropped", 1),
        ("session_cancelled", ADA, "queued", 2),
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


@pytest.mark.stages("sqlite", "postgres")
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


async def test_a_request_at_a_price_that_is_no_longer_the_mentors_is_refused(club):
    for shown in ({"hourly_rate": 900}, {"hourly_rate": 9000, "currency": "usd"}):
        refusal = await club.call("POST", "/requests", club.booking(**shown), expect=409)
        assert "now asks €90.00 an hour" in refusal["error"]
    await club.request(hourly_rate=9000, currency="eur", minutes=30)
    assert "Price: €90.00 an hour, so €45.00" in (await club.mail())[0].text


async def test_a_request_without_a_recorded_price_is_booked_at_the_mentors(club):
    await club.request()
    await club.execute(requests.update().values(hourly_rate=None, currency=None))
    assert (await club.call("GET", "/requests/1"))["currency_exponent"] is None
    assert (await club.call("POST", "/requests/1/accept"))["hourly_rate"] == 9000


async def test_from_its_start_on_a_mentee_can_neither_cancel_a_session_nor_move_it(club):
    soon, forgotten = await club.session(club.at(minutes=1)), await club.session(club.at(hours=-4))
    await club.run("auto-end-sessions")
    club.clock.step(minutes=1)
    await club.act(soon, "reschedule", {"starts_at": club.at(days=1)}, by=club.mentee, expect=403)
    for session in (soon, forgotten):
        await club.act(session, "cancel", by=club.mentee, expect=403)
        assert (await club.act(session, "cancel", by=club.mentor))["status"] == "cancelled"
    assert [mail.status for mail in await club.mail("session_unattended")] == ["dropped"]


async def test_only_its_mentee_withdraws_a_request_and_its_mentor_is_told(club):
    await club.request()
    await club.call("POST", "/requests/1/withdraw", by=club.mentor, expect=403)
    assert (await club.call("POST", "/requests/1/withdraw", by=club.mentee))["status"] == "withdrawn"
    for verb in ("withdraw", "accept", "decline"):
        await club.call("POST", f"/requests/1/{verb}", expect=409)
    assert [(mail.template, mail.recipient, mail.status) for mail in await club.mail()] == [
        ("request_received", ADA, "dropped"),
        ("request_withdrawn", ADA, "queued"),
    ]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_reopened_request_keeps_its_price_and_has_48_hours_again(club):
    await club.request(club.at(days=6))
    await club.call("POST", "/requests/1/reopen", expect=409)
    await club.call("PATCH", "/users/1", {"hourly_rate": 1})
    for _ in range(2):
        club.clock.step(hours=49)
        assert await club.run("expire-requests") == {"expired": 1}
        request = await club.call("POST", "/requests/1/reopen")
        assert (request["status"], request["hourly_rate"]) == ("pending", 9000)
        assert await club.run("expire-requests") == {"expired": 0}
    assert await told(club, "request_expired") == [BEN] * 2
    waiting = [(mail.template, mail.recipient) for mail in await club.mail() if mail.status == "queued"]
    assert waiting == [("request_received", ADA), ("request_reopened", BEN)]
    await club.call("POST", "/requests/1/decline")
    club.clock.step(days=2)
    assert "has passed" in (await club.call("POST", "/requests/1/reopen", expect=409))["error"]


async def mentees_claims(club):
    """Ways for the mentee to get one slot, each with another mentor. The last is only a request."""
    slot, ids = club.at(days=1), [(await club.user("mentor"))["id"] for _ in range(3)]
    await club.act(await club.session(slot), "cancel")
    await club.session(mentor_id=ids[0])
    for id in ids[1:]:
        await club.request(slot, mentor_id=id)
    return [
        ("/sessions/1/reopen", None),
        ("/sessions/2/reschedule", {"starts_at": club.at(days=1, minutes=30)}),
        ("/requests/1/accept", None),
        ("/requests/2/accept", None),
        ("/requests", club.booking(slot)),
    ]


async def test_a_mentee_is_not_booked_twice_unless_the_admin_records_it(club):
    claims = await mentees_claims(club)
    await club.session(club.at(days=1), mentor_id=(await club.user("mentor"))["id"])
    for claim in claims:
        assert "the mentee has another" in (await club.call("POST", *claim, expect=409))["error"]
    await club.call("POST", "/requests/1/decline")
    await club.call("POST", "/requests/1/reopen", expect=409)
    await club.request(club.at(days=1, hours=1))
    await club.session(club.at(days=1))


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("first", range(3), ids=["reopen-move", "move-accept", "accept-accept"])
async def test_of_two_simultaneous_claims_on_a_mentee_one_wins(club, first):
    winner, loser = (await mentees_claims(club))[first : first + 2]
    _, refusal = await club.race(club.call("POST", *winner), club.call("POST", *loser, expect=409))
    assert "the mentee has another" in refusal["error"]


async def test_once_its_time_is_over_a_mentee_cannot_start_a_session(club):
    late, over = await club.session(club.at(minutes=-59)), await club.session(club.at(minutes=-120))
    await club.act(late, "start", by=club.mentee)
    await club.act(over, "start", by=club.mentee, expect=403)
    await club.act(over, "start", by=club.mentor)
