"""Mail is compared with the rows that it is about. Those change here by SQL, which marks no mail."""

import pytest

from mentoring.domain.tables import report_schedules, requests, sessions, users
from mentoring.mail import Desk, hold_after_restore


async def outdated(club):
    desk = Desk(club.platform.context.outbox)
    return {(await desk.prospect(mail.id)).outdated for mail in await club.mail()}


@pytest.fixture
async def booked(club):
    """Both people have a confirmation and a reminder waiting, and nothing else."""
    request = await club.request(club.at(hours=1))
    await club.call("POST", f"/requests/{request['id']}/accept")
    await club.run("session-reminders")
    return [mail.id for mail in await club.mail() if mail.template.startswith("session_")]


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (sessions.update().values(topic="Another"), None),
        (sessions.update().values(status="cancelled"), "The session was cancelled."),
        (sessions.update().values(starts_at=sessions.c.created_at), "The session was moved."),
        (users.update().values(active=False), "The member is deactivated."),
    ],
    ids=["true", "cancelled", "moved", "deactivated"],
)
async def test_mail_about_a_session(club, booked, change, reason):
    await club.execute(change)
    desk = Desk(club.platform.context.outbox)
    assert [(await desk.prospect(id)).outdated for id in booked] == [reason] * 4
    await hold_after_restore(club.platform.context.database, club.clock.now())
    assert await desk.release("held") == (0 if reason else 4)


async def test_a_confirmation_lasts_as_long_as_its_session(club, booked):
    desk = Desk(club.platform.context.outbox)
    club.clock.step(minutes=119)
    assert (await desk.prospect(booked[0])).outdated is None
    club.clock.step(minutes=1)
    assert (await desk.prospect(booked[0])).outdated == "The session's time has passed."


@pytest.mark.stages("sqlite", "postgres")
async def test_mail_about_a_request(club):
    await club.request()
    assert await outdated(club) == {None}
    await club.execute(requests.update().values(status="declined"))
    assert await outdated(club) == {"The request is declined by now."}


@pytest.mark.stages("sqlite", "postgres")
async def test_reports(club):
    await club.session()
    key = f"report-{(await club.schedule(report='upcoming_sessions'))['id']}"
    await club.run(key)
    await club.run("weekly-reports")
    assert len(await club.mail()) == 2 and await outdated(club) == {None}
    await club.execute(users.update().values(weekly_report=False))
    await club.scheduler.pause(key)
    assert await outdated(club) == {"The report was switched off."}
    await club.execute(report_schedules.delete())
    assert await outdated(club) == {"The report was switched off.", "The report was deleted."}


async def test_the_sender_drops_what_waits_for_a_deactivated_member(club, booked):
    await club.execute(users.update().filter_by(role="mentee").values(active=False))
    async with club.scheduler:
        await club.clock.advance(5)
    fates = {(mail.recipient[:3], mail.status) for mail in await club.mail() if mail.id in booked}
    assert fates == {("ada", "captured"), ("ben", "dropped")}


async def test_a_date_in_doubt_makes_nothing_out_of_date(club, booked):
    async def fates():
        async with club.scheduler:
            await club.clock.advance(5)
        return [mail.status for mail in await club.mail() if mail.id in booked]

    await club.run("heartbeat")
    club.clock.step(days=1100)
    await club.link("magic-link")
    assert await fates() == ["queued"] * 4
    assert [mail.status for mail in await club.mail("magic_link")] == ["captured"]
    club.clock.step(days=-1100)
    assert await fates() == ["captured"] * 4
