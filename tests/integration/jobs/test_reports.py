"""The clock starts on Monday 5 January 2026, so the next weekly tick is on the 9th, at 06:01."""

from datetime import datetime

import pytest
import sqlalchemy as sa

from mentoring.domain.tables import users


def set_clock(club, instant):
    club.clock.step(datetime.fromisoformat(f"{instant}Z") - club.clock.now())


def nothing(reason):
    return {"reports": 0, "reason": reason}


async def periods(club, template="weekly_report"):
    found = [mail.data for mail in await club.mail(template)]
    return [
        (f"{data['since']:%m-%d %H:%M}", f"{data['until']:%m-%d %H:%M}", data["completed"]) for data in found
    ]


async def weekly(club, instant):
    set_clock(club, instant)
    return (await club.run("weekly-reports"))["reports"]


@pytest.mark.stages("sqlite", "postgres")
async def test_the_weekly_report_has_the_weeks_figures_in_each_currency(club):
    await club.completed()
    await weekly(club, "2026-01-09T06:01")
    set_clock(club, "2026-01-12T12:00")
    await club.completed(minutes=30)
    await club.call("PATCH", "/users/1", {"hourly_rate": 12000, "currency": "JPY"})
    newcomer = await club.user("mentee")
    for _ in range(2):
        await club.completed(mentee_id=newcomer["id"])
    await club.session("2026-01-19T09:00Z")
    await club.session("2026-01-29T09:00Z")
    await club.act(await club.session("2026-01-20T09:00Z"), "cancel")
    await weekly(club, "2026-01-16T06:01")
    text = (await club.mail("weekly_report"))[-1].text
    for line in [
        "From Friday 9 January 2026, 07:01 (Europe/Paris) to Friday 16 January 2026, 07:01 (Europe/Paris).",
        "Sessions completed: 3\nHours billed: 2 h 30 min\nEarnings: €45.00 + ¥24,000\nNew mentees: 1",
        "Upcoming sessions: 1",
        "- Monday 19 January 2026, 10:00 (Europe/Paris): 1 h with Ben, on Careers",
        "/account/",
    ]:
        assert line in text
    await weekly(club, "2026-01-23T06:01")
    assert "Earnings: 0\n" in (await club.mail("weekly_report"))[-1].text


async def test_a_server_down_over_the_tick_sends_the_report_once(club):
    await club.completed()
    set_clock(club, "2026-01-09T05:55")
    for instant in ("05:55", "06:30", "06:40"):
        set_clock(club, f"2026-01-09T{instant}")
        async with club.scheduler:
            await club.clock.advance(5)
    assert await club.run("weekly-reports") == nothing("Already sent for 2026-01-09 06:01 UTC")
    assert await periods(club) == [("01-02 06:01", "01-09 06:01", 1)]


async def test_a_late_run_stops_at_its_tick_and_a_failed_week_is_made_up(club):
    await club.completed()
    set_clock(club, "2026-01-09T06:02")
    await club.completed()
    await weekly(club, "2026-01-09T09:00")
    await weekly(club, "2026-01-23T06:01")
    assert await periods(club) == [("01-02 06:01", "01-09 06:01", 1), ("01-09 06:01", "01-23 06:01", 1)]


@pytest.mark.stages("sqlite", "postgres")
async def test_sessions_billed_late_or_by_a_slow_clock_count_exactly_once(club):
    unattended = await club.session(club.at(hours=-4))
    await club.run("auto-end-sessions")
    await weekly(club, "2026-01-09T06:01")
    await club.act(unattended, "confirm")
    set_clock(club, "2026-01-09T06:00")
    await club.completed()
    await weekly(club, "2026-01-16T06:01")
    await weekly(club, "2026-01-23T06:01")
    assert [completed for *_, completed in await periods(club)] == [0, 2, 0]


async def test_ten_years_on_a_wrong_clock_neither_stop_reports_nor_hide_sessions(club):
    await club.completed()
    set_clock(club, "2036-01-11T06:01")
    await club.scheduler.confirm_date()
    await weekly(club, "2036-01-11T06:01")
    await club.completed()
    set_clock(club, "2026-01-06T00:00")
    await club.completed()
    await weekly(club, "2026-01-09T06:01")
    await weekly(club, "2026-01-16T06:01")
    assert await periods(club) == [
        ("01-05 00:00", "01-11 06:01", 1),
        ("01-02 06:01", "01-09 06:01", 2),
        ("01-09 06:01", "01-16 06:01", 0),
    ]


async def test_the_weekly_report_can_be_switched_off_and_on_without_a_gap(club):
    await weekly(club, "2026-01-09T06:01")
    await club.call("PATCH", "/users/1", {"weekly_report": False}, by=club.mentor)
    await club.completed()
    assert await weekly(club, "2026-01-16T06:01") == 0
    await club.call("PATCH", "/users/1", {"weekly_report": True})
    await weekly(club, "2026-01-23T06:01")
    assert (await periods(club))[1:] == [("01-09 06:01", "01-23 06:01", 1)]


async def test_a_mentor_with_an_unreadable_zone_stops_no_other_report(club):
    await club.user("mentor", active=False)
    last = await club.user("mentor")
    await club.execute(users.update().filter_by(id=1).values(timezone="Mars/Olympus"))
    assert await club.run("weekly-reports", bad_rows=1) == {"reports": 1}
    assert [mail.recipient for mail in await club.mail()] == [last["email"]]


@pytest.mark.stages("sqlite", "postgres")
async def test_summaries_leave_no_gap_or_overlap_and_an_empty_one_is_not_mailed(club):
    await club.schedule("*/15 * * * *", user_id=club.mentee["id"])
    await club.schedule("0 1 * * *", timezone="UTC")
    for busy in (True, False, True, False):
        if busy:
            await club.completed()
        async with club.scheduler:
            await club.clock.advance(minutes=15)
    assert await periods(club, "summary") == [
        ("01-05 00:00", "01-05 00:15", 1),
        ("01-05 00:15", "01-05 00:45", 1),
        ("01-05 00:00", "01-05 01:00", 2),
    ]
    assert "Cost: €90.00\nNew mentors: 1" in (await club.mail("summary"))[0].text
    await weekly(club, "2026-01-09T06:01")
    assert (await periods(club))[0][2] == 2


@pytest.mark.stages("sqlite", "postgres")
async def test_a_repeated_run_mails_once_and_loses_nothing(club):
    await club.schedule("@hourly")
    await club.completed()
    club.clock.step(hours=1)
    assert await club.run("report-1") == {"reports": 1}
    await club.completed()
    assert await club.run("report-1") == nothing("Already sent for 2026-01-05 01:00 UTC")
    club.clock.step(hours=1)
    await club.run("report-1")
    assert [completed for *_, completed in await periods(club, "summary")] == [1, 1]


async def test_an_empty_report_costs_one_query(club, monkeypatch):
    await club.schedule("1 0 * * *", timezone="UTC")
    statements, execute = [], sa.Connection.execute

    def noting(connection, statement, *arguments, **options):
        statements.append(str(statement) if isinstance(statement, sa.Select) else "")
        return execute(connection, statement, *arguments, **options)

    async with club.scheduler:
        await club.clock.advance(59)
        monkeypatch.setattr(sa.Connection, "execute", noting)
        await club.clock.advance(1)
    assert [run.metrics["reports"] for run in await club.scheduler.history(schedule="report-1")] == [0]
    assert sum("report_schedules" in statement for statement in statements) == 1


async def test_a_failed_report_is_retried_once_after_5_seconds_unless_the_member_is_deactivated(club):
    await club.session()
    await club.schedule("*/5 * * * *")
    await club.schedule("*/5 * * * *", user_id=club.mentee["id"])
    await club.execute(users.update().filter_by(id=1).values(timezone="Mars/Olympus"))
    await club.call("PATCH", "/users/2", {"active": False})
    async with club.scheduler:
        await club.clock.advance(minutes=9)
    retry, first = await club.scheduler.history(schedule="report-1")
    assert (first.status, retry.status, (retry.started_at - first.started_at).seconds) == (
        "failed",
        "failed",
        5,
    )
    (only,) = await club.scheduler.history(schedule="report-2")
    assert only.status == "failed" and "deactivated" in only.error
    assert await club.mail() == []


async def test_running_the_report_job_itself_says_to_name_a_schedule(club):
    assert "mentoring run report-7" in (await club.scheduler.run_now("scheduled-report", wait=True)).error
    assert len(await club.scheduler.history("scheduled-report")) == 1


async def test_a_run_that_sent_nothing_says_why(club):
    await club.schedule("@hourly")
    assert (await club.run("report-1"))["reason"].startswith("Empty for ")
    club.clock.step(hours=1)
    empty = "Empty for 2026-01-05 00:00 to 2026-01-05 01:00 UTC, with no session in the seven days after"
    assert await club.run("report-1") == nothing(empty)
    await club.completed()
    await club.run("report-1")
    assert await club.run("report-1") == nothing("Already sent for 2026-01-05 01:00 UTC")
    await club.call("PATCH", "/report-schedules/1", {"enabled": False})
    assert await club.run("report-1") == nothing("Paused: the report is switched off")
    assert (await club.call("GET", "/report-schedules/1/activity"))["runs"][0]["reason"].startswith("Paused")
    await club.call("PATCH", "/users/1", {"weekly_report": False})
    assert await club.run("weekly-reports") == nothing("No active mentor has it switched on")


@pytest.mark.stages("sqlite", "postgres")
async def test_an_unattended_session_is_in_the_weekly_report_until_its_mentor_answers(club):
    session = await club.session("2026-01-04T09:00Z")
    await club.run("auto-end-sessions")
    await weekly(club, "2026-01-09T06:01")
    await weekly(club, "2026-01-16T06:01")
    await club.act(session, "cancel", by=club.mentor)
    await weekly(club, "2026-01-23T06:01")
    line = "- Sunday 4 January 2026, 10:00 (Europe/Paris): 1 h with Ben, on Careers"
    assert [line in mail.text for mail in await club.mail("weekly_report")] == [True, True, False]


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize(
    ("members", "each", "problems"), [(1, 5, []), (3, 1, ["schedules-failed:scheduled-report"])]
)
async def test_one_members_failing_reports_are_no_problem_and_everyones_are(club, members, each, problems):
    for _ in range(members):
        member = await club.user("mentee")
        for _ in range(each):
            await club.schedule("5 0 * * *", user_id=member["id"])
        await club.call("PATCH", f"/users/{member['id']}", {"active": False})
    async with club.scheduler:
        await club.clock.advance(minutes=10)
        assert len(await club.scheduler.history("scheduled-report", status="failed")) == members * each
        assert [problem.key for problem in (await club.scheduler.health()).problems] == problems
