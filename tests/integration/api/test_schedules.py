import asyncio
from collections import Counter

import pytest
import sqlalchemy as sa

from jobs.scheduled_report import DELETED, PAUSED
from mentoring.domain.reports import schedules
from mentoring.transactions import write
from mentoring.wiring import open_platform

PATH = "/report-schedules/1"


@pytest.mark.stages("sqlite", "postgres")
async def test_a_schedule_is_made_in_the_members_zone_and_shows_its_next_times(club):
    club.clock.step(days=80)
    body = {"report": " Summary", "cron": " 0  6 * * * "}
    made = await club.call("POST", "/report-schedules", body, by=club.mentor, expect=201)
    assert (made["timezone"], made["next_tick"], made["enabled"]) == (
        "Europe/Paris",
        "2026-03-26T05:00:00Z",
        True,
    )
    assert "06:00" in made["description"]
    assert [made] == [await club.call("GET", PATH)] == await club.call("GET", "/report-schedules")
    times = [f"2026-03-{day}T06:00:00+0{1 if day < 29 else 2}:00" for day in range(26, 31)]
    assert await club.call("GET", f"{PATH}/activity") == {"next_ticks": times, "runs": []}


async def test_an_edit_reaches_the_scheduler_and_never_fires_at_once(club):
    await club.session()
    await club.schedule()
    async with club.scheduler:
        edited = await club.call(
            "PATCH", PATH, {"cron": "@hourly", "timezone": "utc", "report": "upcoming_sessions"}
        )
        assert edited["next_tick"] == "2026-01-05T01:00:00Z"
        await club.clock.advance(minutes=59)
        assert await club.mail() == []
        await club.clock.advance(minutes=1)
    assert [mail.template for mail in await club.mail()] == ["upcoming_sessions"]
    run = {
        "tick": "2026-01-05T01:00:00Z",
        "status": "succeeded",
        "attempt": 1,
        "mailed": True,
        "reason": None,
    }
    assert (await club.call("GET", f"{PATH}/activity"))["runs"] == [run]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_change_made_in_another_process_takes_effect_within_5_seconds(club, settings):
    await club.session()
    async with open_platform(settings, club.clock) as other, other.scheduler:
        await club.clock.advance(minutes=4, seconds=55)
        await club.schedule("*/5 * * * *")
        await club.clock.advance(5)
        assert len(await club.mail()) == 1
        await club.clock.advance(minutes=4, seconds=55)
        await club.call("PATCH", PATH, {"cron": "@hourly"})
        await club.clock.advance(minutes=10)
        assert len(await club.mail()) == 1


@pytest.mark.stages("sqlite", "postgres")
async def test_a_change_that_rolls_back_leaves_no_schedule_row(club):
    with pytest.raises(KeyError):
        async with write(club.platform) as tx:
            await schedules.create(tx, schedules.NewSchedule(user_id=1, report="summary", cron="@daily"))
            raise KeyError
    assert await club.scheduler.schedules() == await club.call("GET", "/report-schedules") == []


async def test_bad_schedules_are_refused_by_field_and_change_nothing(club):
    made = await club.schedule()
    for field, value in [("cron", "* * * * *"), ("cron", "0 0 6 * * *"), ("cron", ""), ("timezone", "Mars")]:
        assert list((await club.schedule(**{field: value}, expect=422))["fields"]) == [field]
        assert list((await club.call("PATCH", PATH, {field: value}, expect=422))["fields"]) == [field]
    for user_id in (None, 99):
        assert list((await club.schedule(user_id=user_id, expect=422))["fields"]) == ["user_id"]
    assert await club.call("GET", "/report-schedules") == [made]


@pytest.mark.stages("sqlite", "postgres")
async def test_a_member_has_at_most_20_even_when_asking_all_at_once(club):
    body = {"user_id": 1, "report": "summary", "cron": "@daily"}
    answers = await asyncio.gather(*(club.api.post("/api/report-schedules", json=body) for _ in range(23)))
    assert Counter(answer.status_code for answer in answers) == {201: 20, 409: 3}
    assert "at most 20" in (await club.schedule(expect=409))["error"]
    await club.schedule(user_id=club.mentee["id"])


class TestOtherLimits:
    @pytest.fixture
    def settings(self, settings):
        return settings.model_copy(
            update={"max_schedules": 1, "min_schedule_interval": 2, "max_cron_fields": 6}
        )

    async def test_each_limit_is_a_setting(self, club):
        await club.schedule("* * * * * *", expect=422)
        await club.schedule("*/2 * * * * *")
        await club.schedule(expect=409)


@pytest.mark.parametrize(("method", "body"), [("DELETE", None), ("PATCH", {"enabled": False})])
async def test_a_stopped_schedule_sends_neither_its_queued_mail_nor_its_queued_run(club, method, body):
    await club.session()
    await club.schedule()
    await club.run("report-1")
    club.clock.step(days=1)
    await club.scheduler.run_now("report-1")
    await club.call(method, PATH, body)
    async with club.scheduler:
        await club.clock.advance(hours=6)
    assert [mail.status for mail in await club.mail()] == ["dropped"]


@pytest.mark.stages("postgres")
@pytest.mark.parametrize(("method", "body"), [("DELETE", None), ("PATCH", {"enabled": False})])
async def test_a_run_that_is_under_way_when_its_schedule_stops_sends_nothing(club, method, body):
    """On SQLite nothing can commit during the run's transaction."""
    await club.session()
    await club.schedule()
    stopped = []

    @sa.event.listens_for(club.platform.context.database.engine.sync_engine, "after_cursor_execute")
    def once_it_has_found_news(connection, cursor, statement, *_):
        if "AS news" in statement:
            stopped.append(sa.util.await_only(club.call(method, PATH, body)))

    assert await club.run("report-1") == {"reports": 0, "reason": DELETED if method == "DELETE" else PAUSED}
    assert len(stopped) == 1 and await club.mail() == []


@pytest.mark.stages("sqlite", "postgres")
async def test_deleting_and_creating_again_gives_a_new_schedule_that_sends(club):
    await club.session()
    await club.schedule()
    await club.run("report-1")
    await club.call("DELETE", PATH, expect=204)
    await club.call("GET", PATH, expect=404)
    assert (await club.schedule())["id"] == 2
    await club.run("report-2")
    assert [mail.status for mail in await club.mail()] == ["dropped", "queued"]


async def enabled(club):
    stored = [schedule["enabled"] for schedule in await club.call("GET", "/report-schedules")]
    return [*stored, (await club.call("GET", "/users/1"))["weekly_report"]]


@pytest.mark.parametrize(
    ("job", "left"), [("report-1", [False, True, True]), ("weekly-reports", [True, True, False])]
)
async def test_one_click_switches_off_that_report_only_and_a_get_changes_nothing(club, job, left):
    await club.session(club.at(days=1))
    await club.schedule()
    await club.schedule()
    await club.run(job)
    (mail,) = await club.mail()
    link = mail.unsubscribe_url
    del club.api.headers["Authorization"]
    assert "<form" in (await club.api.get(link)).text
    assert (await club.api.head(link)).status_code == 200
    assert "<form" in (await club.api.get(link)).text
    for damaged in (
        link[:-3],
        link.replace("token=W", "token=X"),
        link.partition("?")[0],
        link.replace("=", "=%00%ff"),
    ):
        assert (await club.api.post(damaged)).status_code == 404
    for _ in range(2):
        assert "unsubscribed" in (await club.api.post(link, data={"List-Unsubscribe": "One-Click"})).text
    club.api.headers["Authorization"] = f"Bearer {club.platform.admin_token}"
    assert await enabled(club) == left
    assert [mail.status for mail in await club.mail()] == ["dropped"]


async def test_the_link_of_a_deleted_report_says_that_it_is_off(club):
    await club.session()
    await club.schedule()
    await club.run("report-1")
    await club.call("DELETE", PATH)
    await club.schedule()
    answer = await club.api.post((await club.mail())[0].unsubscribe_url)
    assert answer.status_code == 200 and await enabled(club) == [True, True]


async def test_a_report_every_two_weeks_keeps_its_hour_and_through_edits_its_week(club):
    async def next_ticks():
        return (await club.call("GET", f"{PATH}/activity"))["next_ticks"][:2]

    club.clock.step(days=71)
    made = await club.schedule("0 6 * * fri", fortnightly=True)
    assert made["description"] == "At 06:00 on Friday, every two weeks"
    assert await next_ticks() == ["2026-03-20T06:00:00+01:00", "2026-04-03T06:00:00+02:00"]
    await club.completed(30)
    async with club.scheduler:
        club.clock.step(days=4)
        await club.clock.advance(1)
        assert [mail.template for mail in await club.mail()].count("summary") == 1
    for change in ({"enabled": False}, {"enabled": True}, {"cron": "30 7 * * FRI"}):
        await club.call("PATCH", PATH, change)
    assert await next_ticks() == ["2026-04-03T07:30:00+02:00", "2026-04-17T07:30:00+02:00"]
    refusal = await club.call("PATCH", PATH, {"cron": "0 6 * * *"}, expect=422)
    assert "one time and one weekday" in str(refusal)
    assert (await club.call("PATCH", PATH, {"fortnightly": False}))["next_tick"] == "2026-03-27T06:30:00Z"
