"""Correcting and reopening, and what the reports make of it. The clock starts on Monday 5 January 2026."""

import asyncio

import pytest

from mentoring.domain.reports import unreported
from mentoring.domain.tables import sessions


async def next_week(club, *jobs):
    club.clock.step(days=7)
    for job in jobs or ["weekly-reports"]:
        await club.run(job)


async def counted(club, template="weekly_report", to="ada@example.com"):
    found = [mail.data for mail in await club.mail(template) if mail.recipient == to]
    return [(data["completed"], data["billed_minutes"], data["amounts"].get("EUR")) for data in found]


async def mistaken(club):
    """Start and End, tapped ten minutes before its time."""
    session = await club.session(club.at(minutes=10))
    await club.act(session, "start", by=club.mentee)
    return await club.act(session, "end", by=club.mentee)


@pytest.mark.stages("sqlite", "postgres")
async def test_a_correction_is_a_new_entry_with_a_receipt_for_both(club):
    session = await club.completed()
    await club.call("PATCH", "/users/1", {"hourly_rate": 1})
    await club.correct(session, "It began <late>", billed_minutes=45)
    shown = await club.correct(session, billed_amount=7000)
    assert (shown["billed_minutes"], shown["billed_amount"], shown["currency_exponent"]) == (45, 7000, 2)
    assert shown["billed_at"] == session["billed_at"]
    assert await club.entries() == [("bill", 60, 9000), ("correction", -15, -2250), ("correction", 0, 250)]
    to_ada, to_ben, *_ = await club.mail("session_corrected")
    assert "You earn: €67.50" in to_ada.text and "You owe: €67.50" in to_ben.text
    assert "Before: €90.00 for 1 h\nDifference: -€22.50\nReason: It began <late>" in to_ben.text
    assert [mail.status for mail in await club.mail()] == ["queued"] * 6
    assert await club.call("GET", "/entries?user_id=1", by=await club.user("mentee")) == []


async def test_a_correction_needs_a_bill_a_reason_and_one_figure(club):
    session = await club.completed()
    for wrong in (
        {},
        {"billed_minutes": 1, "billed_amount": 1},
        {"billed_minutes": 181},
        {"billed_amount": -1},
    ):
        await club.correct(session, expect=422, **wrong)
    await club.correct(session, " ", billed_minutes=1, expect=422)
    await club.correct(await club.session(), billed_minutes=1, expect=409)
    assert await club.entries() == [("bill", 60, 9000)]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_double_click_makes_one_correction(club):
    session = await club.completed()
    first, second = await club.race(*(club.correct(session, billed_minutes=45) for _ in range(2)))
    assert first == second == await club.correct(session, billed_minutes=45)
    assert (len(await club.entries()), len(await club.mail("session_corrected"))) == (2, 2)


@pytest.mark.stages("sqlite", "postgres")
async def test_start_and_end_by_mistake_are_reversed_and_the_session_is_billed_anew(club):
    session = await mistaken(club)
    club.clock.step(minutes=15)
    reopened, _ = await club.race(club.act(session, "reopen"), club.act(session, "reopen", expect=409))
    assert (reopened["status"], reopened["started_at"], reopened["billed_amount"]) == (
        "scheduled",
        None,
        None,
    )
    assert [mail.calendar.sequence for mail in await club.mail("session_reopened")] == [1, 1]
    assert ["Difference: -€1.50" in mail.text for mail in await club.mail("session_corrected")] == [True] * 2
    await club.act(session, "start")
    club.clock.step(minutes=55)
    await club.act(session, "end")
    assert await club.entries() == [("bill", 1, 150), ("reversal", -1, -150), ("bill", 55, 8250)]
    assert len(await club.mail("session_receipt")) == 4
    assert "correct its bill" in (await club.act(session, "reopen", expect=409))["error"]
    await next_week(club)
    assert await counted(club) == [(1, 55, 8250)]


async def test_a_cancelled_session_is_reopened_only_into_a_free_slot_and_is_reminded_again(club):
    session = await club.session(club.at(minutes=30))
    await club.run("session-reminders")
    await club.act(session, "cancel")
    rival = await club.session(club.at(minutes=80), mentee_id=(await club.user("mentee"))["id"])
    assert "the mentor has another" in (await club.act(session, "reopen", expect=409))["error"]
    await club.act(rival, "cancel")
    await club.act(session, "reopen")
    assert [mail.status for mail in await club.mail("session_cancelled")][:2] == ["dropped"] * 2
    assert await club.run("session-reminders") == {"reminded": 1}
    assert len(await club.mail("session_reminder")) == 4
    assert await club.entries() == []


@pytest.mark.stages("sqlite", "postgres")
async def test_the_next_report_of_each_kind_counts_the_difference_once(club):
    await club.schedule(user_id=club.mentee["id"])
    session = await club.completed()
    await next_week(club, "report-1")
    await club.correct(session, "Cut short", billed_minutes=45)
    await next_week(club, "report-1", "weekly-reports")
    await club.correct(session, billed_amount=0)
    for _ in range(2):
        await next_week(club, "report-1", "weekly-reports")
    assert await counted(club) == [(1, 45, 6750), (0, 0, -6750), (0, 0, None)]
    assert await counted(club, "summary", "ben@example.com") == [
        (1, 60, 9000),
        (0, -15, -2250),
        (0, 0, -6750),
    ]
    text = (await club.mail("summary"))[1].text
    assert "Hours billed: -15 min\nCost: -€22.50" in text
    assert "- -€22.50 for the session with Ada on Friday 2 January 2026: Cut short" in text


async def test_a_reported_bill_that_is_reversed_comes_off_the_next_report(club):
    club.clock.step(days=4, hours=6)
    session = await mistaken(club)
    club.clock.step(minutes=1)
    await club.run("weekly-reports")
    for verb in ("reopen", "start", "end"):
        await club.act(session, verb)
    await club.correct(session, billed_minutes=60)
    await next_week(club)
    assert await counted(club) == [(1, 1, 150), (1, 59, 8850)]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_report_made_during_a_correction_loses_nothing(club, monkeypatch):
    session, enter, runs = await club.completed(), unreported.enter, []

    async def giving_way(*arguments):
        await enter(*arguments)
        runs.append(asyncio.create_task(next_week(club)))
        await asyncio.wait(runs, timeout=0.4)

    monkeypatch.setattr(unreported, "enter", giving_way)
    await club.correct(session, billed_minutes=45)
    await runs[0]
    await next_week(club)
    assert await counted(club) == [(1, 45, 6750), (0, 0, None)]


async def test_a_corrected_report_goes_once_and_the_next_leaves_its_corrections_out(club):
    first = await club.completed()
    await next_week(club)
    second = await club.completed()
    await next_week(club)
    await club.call("POST", "/reports/1/resend", expect=409)
    await club.correct(first, billed_minutes=45)
    await club.correct(second, billed_amount=8000)
    resend = "POST", "/reports/1/resend"
    await club.race(club.call(*resend), club.call(*resend, expect=409))
    assert [each["outdated"] for each in await club.call("GET", "/reports", by=club.mentor)] == [False, True]
    assert await club.call("GET", "/reports", by=club.mentee) == []
    (mail,) = await club.mail("report_corrected")
    assert mail.subject == "Corrected: your weekly report, Friday 9 January 2026"
    assert "Sessions completed: 1\nHours billed: 45 min\nEarnings: €67.50" in mail.text
    await next_week(club)
    assert (await counted(club))[2:] == [(0, 0, -1000)]


async def test_a_report_that_was_switched_off_is_not_sent_again(club):
    await club.schedule()
    session = await club.completed()
    await next_week(club, "weekly-reports", "report-1")
    await club.correct(session, billed_minutes=45)
    for id, path, switch in [(1, "/users/1", "weekly_report"), (2, "/report-schedules/1", "enabled")]:
        await club.call("PATCH", path, {switch: False})
        assert "switched" in (await club.call("POST", f"/reports/{id}/resend", expect=409))["error"]
        await club.call("PATCH", path, {switch: True})
        assert (await club.call("POST", f"/reports/{id}/resend"))["figures"]["amounts"] == {"EUR": 6750}


@pytest.mark.stages("sqlite", "postgres")
async def test_imported_history_has_no_entry_but_is_a_meeting_and_can_be_corrected(club):
    history = {"status": "completed", "billed_minutes": 0, "billed_amount": 0, "created_at": club.clock.now()}
    terms = {"hourly_rate": 9000, "currency": "EUR"}
    await club.execute(sessions.insert().values(club.booking(club.clock.now()) | history | terms))
    await club.completed()
    await club.correct({"id": 1}, billed_minutes=30)
    assert await club.entries() == [("bill", 60, 9000), ("bill", 30, 4500)]
    statement = await club.api.get("/api/statement?month=2026-01&by=mentor")
    assert statement.text.splitlines()[1] == "1,Ada,ada@example.com,2,90,135.00,EUR"
    await next_week(club)
    assert "Earnings: €135.00\nNew mentees: 0" in (await club.mail("weekly_report"))[0].text
