"""Reminders, expiry and auto-end, on a real database."""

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


@pytest.mark.stages("sqlite", "postgres")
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


@pytest.mark.stages("sqlite", "postgres")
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


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("job_first", [True, False])
async def test_accept_and_expire_have_exactly_one_winner(club, job_first):
    await club.request()
    club.clock.step(hours=49)
    job = club.run("expire-requests")
    accept = club.call("POST", "/requests/1/accept", expect=409 if job_first else 201)
    await (club.race(job, accept) if job_first else club.race(accept, job))
    assert (await club.call("GET", "/requests/1"))["status"] == ("expired" if job_first else "accepted")
    told = [mail.template for mail in await club.mail()][1:]
    assert told == (["request_expired"] if job_first else ["session_confirmed"] * 2)


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("job_first", [True, False])
async def test_end_and_auto_end_have_exactly_one_winner(club, job_first):
    session = await club.act(await club.session(), "start")
    club.clock.step(hours=4)
    job, end = club.run("auto-end-sessions"), club.act(session, "end", expect=409 if job_first else 200)
    await (club.race(job, end) if job_first else club.race(end, job))
    assert len(await club.mail("session_auto_ended")) == (2 if job_first else 0)
    assert len((await club.execute(unreported.select())).all()) == 1


@pytest.mark.stages("sqlite", "postgres")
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


@pytest.mark.stages("sqlite", "postgres")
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
