"""A member's own choice about a report, beside what operators do to its schedule."""

import asyncio
import os
import sys
from datetime import timedelta

import pytest

from mentoring.domain.reports.unsubscribe import link
from tests.integration.account.test_forms import notice
from tests.support.dashboard import Operator, text_of

REPORT = "/report-schedules/1"


async def unsubscribe(club):
    """By the link in the report's mail. Returns the page's text."""
    answer = await club.api.post(link(club.platform.context.settings, 1, 1))
    return text_of(answer.raise_for_status().text)


@pytest.mark.parametrize(
    "timing", [{"every": timedelta(weeks=1)}, {"every": 5400}, {"cron": "*/5 * * * * *"}]
)
async def test_a_report_is_the_members_to_switch_and_edit_whatever_timing_an_operator_gave_it(
    club, visitor, timing
):
    await club.schedule()
    given = await club.scheduler.reschedule("report-1", **timing, jitter=1)
    ada = await visitor(club.mentor)
    assert "You are unsubscribed" in await unsubscribe(club)
    for switch in ("on", "off", "on"):
        assert notice(await ada.post(f"reports/1/{switch}")).startswith(f"The report is switched {switch}.")
    await club.call("PATCH", REPORT, {"report": "upcoming_sessions"}, by=club.mentor)
    now = await club.scheduler.schedule("report-1")
    assert (now.cron, now.every, now.jitter, now.paused) == (given.cron, given.every, 1, False)
    moved = await club.call("PATCH", REPORT, {"timezone": "Asia/Tokyo"}, by=club.mentor)
    assert (moved["timezone"], moved["description"]) == ("Asia/Tokyo", given.description)
    assert "Nothing differed" in notice(await ada.post("reports/1", preset="keep"))
    await club.call("PATCH", REPORT, {"fortnightly": True}, by=club.mentor, expect=422)
    assert "is saved" in notice(await ada.post("reports/1", preset="0 17 * * 5"))
    assert (await club.call("GET", REPORT))["cron"] == "0 17 * * 5"


async def test_a_fortnightly_report_keeps_its_hour_in_another_zone(club):
    await club.schedule("0 6 * * FRI", fortnightly=True, timezone="Europe/London")
    await club.call("PATCH", REPORT, {"timezone": "Europe/Paris"}, by=club.mentor)
    assert (await club.call("GET", REPORT))["next_tick"] == "2026-01-09T05:00:00Z"
    await club.scheduler.reschedule("report-1", timezone="Europe/Athens")
    report = await club.call("GET", REPORT)
    assert (report["cron"], report["next_tick"]) == ("0 6 * * 5", "2026-01-09T04:00:00Z")


@pytest.mark.stages("sqlite", "postgres")
async def test_no_resume_subscribes_a_member_again(club):
    await club.schedule()
    await (operator := Operator(club.api)).sign_in(club.platform.admin_token)
    await operator.press("/schedules", "Pause report-1")
    assert "Paused" in await operator.read("/members/1")
    resume = await operator.form("/schedules", "Resume report-1")
    await club.call("PATCH", REPORT, {"enabled": False}, by=club.mentor)
    for path in ("/schedules", "/members/1"):
        page = await operator.read(path)
        assert "Unsubscribed" in page and "Paused" not in page and "Resume report-1" not in page
    assert "only they can switch it on" in await operator.submit(*resume)

    await club.session()
    await club.scheduler.resume("report-1")
    assert await club.run("report-1") == {"reports": 0, "reason": "The member has unsubscribed"}
    report = await club.call("GET", REPORT)
    assert (report["subscribed"], report["enabled"], report["next_tick"]) == (False, False, None)
    await club.call("PATCH", REPORT, {"enabled": True}, by=club.mentor)
    assert await club.run("report-1") == {"reports": 1}


@pytest.mark.slow
async def test_nor_does_the_command(club, settings):
    await club.schedule()
    await club.call("PATCH", REPORT, {"enabled": False}, by=club.mentor)
    command = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "mentoring", "resume", "report-1"),
        env=os.environ | {"MENTORING_DATABASE_URL": settings.database_url},
        stderr=asyncio.subprocess.PIPE,
    )
    assert b"member 1 has unsubscribed" in (await command.communicate())[1] and command.returncode == 2
    assert (await club.scheduler.schedule("report-1")).paused


@pytest.mark.parametrize("how", ["link", "off", "delete"])
async def test_stopping_ones_monday_report_does_not_start_the_monday_mail(club, visitor, how):
    await club.schedule("0 6 * * MON")
    await club.session(club.at(days=8))
    if how == "link":
        assert "The Monday mail is off too" in await unsubscribe(club)
    else:
        assert "The Monday mail" in notice(await (await visitor(club.mentor)).post(f"reports/1/{how}"))
    club.clock.step(days=7, hours=6)
    await club.run("monday-mail")
    assert [mail.recipient for mail in await club.mail("monday_mail")] == ["ben@example.com"]


async def test_the_monday_mail_stays_when_another_days_report_stops_or_an_operator_pauses_one(club):
    await club.schedule("0 6 * * FRI")
    await club.schedule("0 6 * * MON")
    await club.call("PATCH", REPORT, {"enabled": False}, by=club.mentor)
    await club.call("PATCH", "/report-schedules/2", {"enabled": False})
    assert (await club.call("GET", "/users/1"))["monday_mail"]


async def test_a_run_with_arguments_sends_the_report_that_they_name(club):
    await club.schedule()
    await club.session()
    async with club.scheduler:
        runs = [await club.scheduler.enqueue("scheduled-report", {"id": id}) for id in (1, -1)]
        await club.clock.advance(1)
        sent, refused = [await club.scheduler.wait(run.id) for run in runs]
    assert sent.metrics == {"reports": 1} and "name one" in refused.error
