"""Reminders, expiry and auto-end, on a real database."""

import asyncio
from datetime import timedelta

import pytest
import sqlalchemy as sa

from mentoring import transactions
from mentoring.domain.tables import requests, sessions, unreported, users


class TestOverSmtp:
    @pytest.fixture
    def settings(self, settings, mailbox):
        return settings.model_copy(update={"smtp_url": mailbox.url})

    async def test_each_person_gets_one_reminder_in_their_own_zone(self, club, mailbox):
        await club.session("2026-01-05T01:40Z")
        async with club.scheduler:
            await club.clock.advance(minutes=29)
            assert mailbox.messages == []
            await club.clock.advance(minutes=80)
        (to_ada,), (to_ben,) = mailbox.to("ada@example.com"), mailbox.to("ben@example.com")
        assert "Ben starts at 02:40 (Europe/Paris)" in to_ada["Subject"]
        assert "Ada starts at 10:40 (Asia/Tokyo)" in to_ben["Subject"]
        assert "https://meet.example.com/ada" in to_ben.get_body("plain").get_content()


async def test_a_session_moved_away_and_back_is_reminded_each_time(club):
    session = await club.session(club.at(minutes=30))
    assert [await club.run("session-reminders") for _ in range(2)] == [{"reminded": 1}, {"reminded": 0}]
    for minutes in (60, 30):
        await club.act(session, "reschedule", {"starts_at": club.at(minutes=minutes)})
        assert await club.run("session-reminders") == {"reminded": 1}
    mails = await club.mail("session_reminder")
    assert [mail.status for mail in mails] == ["dropped"] * 4 + ["queued"] * 2
    assert mails[-1].expires_at.isoformat() == club.at(minutes=30) and mails[-1].critical


async def test_requests_expire_after_48_hours_or_at_their_start_and_the_mentee_is_told_once(club):
    await club.request(club.at(hours=1))
    await club.request(club.at(days=9))
    for hours, expired in [(0.9, 0), (0.1, 1), (47, 0), (0.1, 1), (1, 0)]:
        club.clock.step(hours=hours)
        assert await club.run("expire-requests") == {"expired": expired}
    assert len(await club.call("GET", "/requests?status=expired")) == 2
    assert [mail.recipient for mail in await club.mail("request_expired")] == ["ben@example.com"] * 2


async def test_a_session_left_running_bills_its_booked_length_and_both_are_told(club):
    session = await club.act(await club.session(club.at(), minutes=30), "start")
    for hours, ended in [(3, 0), (0.1, 1), (1, 0)]:
        club.clock.step(hours=hours)
        assert (await club.run("auto-end-sessions"))["ended"] == ended
    session = await club.call("GET", f"/sessions/{session['id']}")
    assert (session["status"], session["billed_minutes"], session["billed_amount"]) == ("completed", 30, 4500)
    assert ["€45.00" in mail.text for mail in await club.mail()] == [True, True]


async def test_a_session_never_started_is_unbilled_until_its_mentor_confirms_it(club):
    session = await club.session(club.at(hours=-4))
    assert await club.run("auto-end-sessions") == {"ended": 0, "unattended": 1}
    (found,) = await club.call("GET", "/sessions?status=unattended")
    assert found["billed_amount"] is None
    assert [mail.recipient for mail in await club.mail()] == ["ada@example.com"]
    await club.act(session, "confirm", by=club.mentee, expect=403)
    assert (await club.act(session, "confirm", by=club.mentor))["billed_amount"] == 9000


async def race(club, job, paths):
    """The API works from the other end, and starts once the job has chosen its rows."""
    chosen = asyncio.Event()

    @sa.event.listens_for(club.platform.context.database.engine.sync_engine, "after_cursor_execute")
    def notice(connection, cursor, statement, *_):
        if statement.startswith(("SELECT requests.id \n", "SELECT sessions.id \n")):
            chosen.set()

    async def by_hand():
        await chosen.wait()
        return [(await club.api.post(path)).status_code for path in reversed(paths)]

    return await asyncio.gather(club.run(job), by_hand())


async def test_accept_and_expire_have_exactly_one_winner(club):
    ids = [(await club.request(club.at(days=day)))["id"] for day in range(3, 33)]
    club.clock.step(hours=49)
    metrics, codes = await race(club, "expire-requests", [f"/api/requests/{id}/accept" for id in ids])
    assert codes.count(409) == metrics["expired"] == len(await club.mail("request_expired")) > 0
    assert codes.count(201) == 30 - metrics["expired"] == len(await club.call("GET", "/sessions")) > 0


async def test_end_and_auto_end_have_exactly_one_winner(club):
    ids = [(await club.act(await club.session(club.at(days=day)), "start"))["id"] for day in range(30)]
    club.clock.step(hours=4)
    metrics, codes = await race(club, "auto-end-sessions", [f"/api/sessions/{id}/end" for id in ids])
    assert codes.count(409) == metrics["ended"] == len(await club.mail()) / 2 > 0
    assert codes.count(200) == 30 - metrics["ended"] > 0
    assert len((await club.execute(unreported.select())).all()) == 30


@pytest.mark.parametrize(
    "damage",
    [
        users.update().filter_by(id=3).values(timezone="Mars/Olympus"),
        sessions.update().filter_by(id=2).values(created_at=sa.literal(2**62, sa.BigInteger)),
    ],
)
async def test_a_bad_row_stops_no_other_and_is_taken_up_once_mended(club, damage):
    other = await club.user("mentee")
    for minutes, mentee in [(10, club.mentee), (20, other), (30, club.mentee)]:
        await club.session(club.at(minutes=minutes), minutes=5, mentee_id=mentee["id"])
    await club.execute(damage)
    assert await club.run("session-reminders", bad_rows=1) == {"reminded": 2}
    assert len(await club.mail()) == 4
    await club.execute(users.update().values(timezone="UTC"))
    await club.execute(sessions.update().values(created_at=club.clock.now()))
    assert await club.run("session-reminders") == {"reminded": 1}


async def test_a_backlog_of_several_pages_is_cleared_in_bounded_transactions(club, monkeypatch):
    monkeypatch.setattr(transactions, "PAGE", 12)
    old = club.clock.now() - timedelta(days=3)
    row = club.booking(old) | {"status": "pending", "created_at": old}
    await club.execute(requests.insert(), [row] * 40)
    updates = [0]
    engine = club.platform.context.database.engine.sync_engine
    sa.event.listen(engine, "commit", lambda _: updates.append(0))

    @sa.event.listens_for(engine, "after_cursor_execute")
    def count(connection, cursor, statement, *_):
        updates[-1] += statement.startswith("UPDATE requests")

    assert await club.run("expire-requests") == {"expired": 40}
    assert max(updates) == transactions.BATCH
