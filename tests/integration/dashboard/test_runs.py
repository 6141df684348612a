"""One-off runs, gaps and timings at the dashboard."""

import asyncio
from functools import partial

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

from mentoring.domain.tables import sessions
from scheduler.dashboard import Dashboard
from scheduler.testing import crash
from tests.support.dashboard import HOSTILE, TOKEN, Operator, client_of, text_of
from tests.support.ledger import at, ledger, statuses


async def test_a_run_is_queued_with_arguments_and_cancelled_while_it_waits(shop, operator):
    page = await operator.press(
        "/enqueue", "Queue the run", job="report", args=' {"user": 7}\r\n', delay="2 H", key=HOSTILE
    )
    assert "report is queued as run 1" in page and "starts in 2 h" in page and HOSTILE in page
    assert (await operator.cells("report"))["Now"] == "1 queued"
    assert "Run 1 is cancelled" in await operator.press("/one-offs", "Cancel run 1")
    assert await statuses(shop.scheduler, "report") == ["cancelled"]


async def test_bad_arguments_are_explained_and_kept_in_the_form(shop, operator):
    page = await operator.press("/enqueue", "Queue the run", job="report", args="{user: 7}")
    assert "write a JSON object" in page and page.count("{user: 7}") == 2
    assert await shop.scheduler.history() == []


async def test_failed_runs_are_retried_or_dismissed_from_their_problem(shop, operator, clock):
    shop.error = "no"
    await shop.scheduler.enqueue_many("tidy", [{}, {}])
    await clock.advance(60)
    assert "2 one-off or backfilled runs of tidy failed for good" in await operator.read()
    assert 'href="/scheduler/one-offs">Open One-off runs' in await operator.open()
    shop.error = None
    assert "as attempt 3" in await operator.press("/one-offs", "Retry run 3")
    assert "Dismissed 1 failed run." in await operator.press("/jobs/tidy", "Dismiss all")
    await clock.advance(5)
    assert "Healthy" in await operator.read()
    assert (await statuses(shop.scheduler, "tidy"))[-1] == "succeeded"


@pytest.mark.stages("sqlite", "postgres")
async def test_the_missed_ticks_of_a_gap_are_run_once(shop, operator, clock):
    await crash(shop.scheduler)
    await clock.advance_to(at("02:30"))
    await shop.scheduler.start()
    await clock.advance(5)
    (gap,) = await shop.scheduler.history("tidy", status="missed")
    tabs = [await operator.form("/jobs/tidy", f"Run 2 missed ticks of run {gap.id}") for _ in range(2)]
    said = [await operator.submit(*form) for form in tabs]
    assert "Queued 2 ticks of tidy" in said[0] and "none of those ticks is left" in said[1]
    await clock.advance(1)
    assert "Being made up" in await operator.read("/history")
    assert "A backfill of tidy has 1 tick running and 1 waiting" in await operator.read()
    assert "Earlier ticks of its backfill go first" in await operator.read("/one-offs")
    await clock.advance(9)
    for path in ("/jobs/tidy", f"/runs/{gap.id}"):
        page = await operator.read(path)
        assert "Made up" in page and "2 ticks made up by a backfill" in page and "missed tick" not in page
    assert await ledger(shop.scheduler) == [
        "00:10..01:10 missed",
        "00:10 succeeded",
        "01:10 succeeded",
        "02:10 succeeded",
    ]


async def test_a_timing_is_previewed_saved_marked_and_reset(shop, operator):
    typed = {"cron": "", "every": "90 min", "timezone": "utc"}
    assert "2026-01-05 00:10:00" in await operator.read("/edit", key="tidy")
    preview = await operator.press("/edit?key=tidy", "Save", preview="1", **typed)
    assert "not saved yet" in preview and "2026-01-05 03:00:00" in preview
    assert "give one of the two" in await operator.press(
        "/edit?key=tidy", "Save", **typed | {"cron": "@daily"}
    )
    assert "Differs from the code" not in await operator.read()

    assert "tidy is saved: Every 90 minutes" in await operator.press("/edit?key=tidy", "Save", **typed)
    assert "Differs from the code" in await operator.read()
    assert "follows the code again" in await operator.press("/jobs/tidy", "Reset to the code")
    assert (await shop.scheduler.schedule("tidy")).next_tick == at("00:10")


async def test_saving_unchanged_overrides_nothing_and_a_gap_of_an_earlier_timing_says_so(
    shop, operator, clock
):
    assert "tidy is as it was" in await operator.press(
        "/edit?key=tidy", "Save", cron=" 10 * * * *", timezone="utc"
    )
    await shop.scheduler.pause("tidy")
    await clock.advance(minutes=15)
    assert not (await shop.scheduler.schedule("tidy")).rescheduled
    await shop.scheduler.resume("tidy")
    (gap,) = await shop.scheduler.history("tidy")
    stale = await operator.form("/jobs/tidy", f"Run 1 missed tick of run {gap.id}")
    await shop.scheduler.reschedule("tidy", cron="5 * * * *")
    page = await operator.submit(*stale)
    assert (
        "has been rescheduled since" in page
        and "no longer has these ticks" in page
        and "missed tick" not in page
    )


async def test_a_long_gap_is_counted_on_its_own_page(shop, operator, clock):
    await shop.scheduler.pause("tidy")
    clock.step(days=10)
    await shop.scheduler.resume("tidy")
    await operator.sign_in()
    (gap,) = await shop.scheduler.history("tidy")
    assert "Over 200 ticks not run. Count the missed ticks" in await operator.read("/jobs/tidy")
    assert "Queued 240 ticks" in await operator.press(
        f"/runs/{gap.id}", f"Run 240 missed ticks of run {gap.id}"
    )


async def test_of_a_cron_and_an_interval_the_one_typed_last_counts_and_the_overview_follows(shop, operator):
    save = partial(operator.press, "/edit?key=tidy", "Save", timezone="UTC")
    assert "tidy is saved: Every 90 minutes" in await save(cron="10 * * * *", every="1:30")
    assert "tidy starts at" not in await operator.open()
    assert "tidy is saved: At minute 7" in await save(cron="7 * * * *", every="90 min")
    page = await operator.open()
    assert "tidy starts at minute 7" in page and "heartbeat and tidy both start at minute 7" in page
    assert "use at least 1 second" in await save(every="0.5")


@pytest.mark.stages("sqlite", "postgres")
async def test_a_form_that_comes_twice_acts_once_also_on_two_replicas(shop, operator):
    action, fields = await operator.form("/enqueue?job=report", "Queue the run")
    fields |= {"job": "report", "delay": "1h"}
    async with client_of(Starlette(routes=[Mount("/scheduler", Dashboard(shop.scheduler, TOKEN))])) as client:
        client.cookies = operator.client.cookies
        pages = await asyncio.gather(operator.submit(action, fields), Operator(client).submit(action, fields))
    assert all("report is queued as run 1" in page for page in pages)
    assert sorted("acted once" in page for page in pages) == [False, True]
    assert "queued as run 2" in await operator.submit(action, fields | {"delay": "2h"})

    pause = await operator.form("/", "Pause tidy")
    await operator.submit(*pause)
    await shop.scheduler.resume("tidy")
    await operator.submit(*pause)
    assert not (await shop.scheduler.schedule("tidy")).paused


async def test_a_form_that_was_refused_can_be_sent_again(shop, operator, clock):
    await shop.scheduler.run_now("tidy")
    form = await operator.form("/", "Run now tidy")
    assert "Nothing was changed" in await operator.submit(*form)
    await clock.advance(5)
    assert "tidy is queued as run" in await operator.submit(*form)


async def test_a_failure_is_told_in_the_light_of_what_followed(shop, operator, clock):
    shop.error = "no room"
    await clock.advance(minutes=12)
    failed = (await shop.scheduler.history("tidy"))[0]
    shop.error = None
    await shop.scheduler.wait((await shop.scheduler.enqueue("tidy")).id)
    page = await operator.read()
    assert f"Run {failed.id} of tidy failed, and no run of its schedule has succeeded since" in page
    assert "The last run" not in page and "Succeeded a one-off run" in page

    await shop.scheduler.backfill("tidy", at("00:00"), at("00:11"))
    await clock.advance(5)
    assert "Healthy" in await operator.read()
    page = await operator.read(f"/runs/{failed.id}")
    assert f"Run {failed.id} of tidy Succeeded This page shows attempt 2, whose outcome was: failed" in page
    assert "succeeded later" in await operator.read("/history", status="failed")


async def test_the_verdict_is_not_calm_while_a_job_is_paused_or_none_can_start(shop, operator):
    await operator.press("/", "Pause report")
    page = await operator.read()
    assert "No problem, but 1 thing waits for you" in page and "The job report is paused" in page
    assert "report was already paused" in await operator.submit(
        "/scheduler/pause", (await operator.form("/", "Pause tidy"))[1] | {"key": "report"}
    )
    assert "Nothing needs you" in await operator.press("/", "Resume report")
    await shop.scheduler.stop()
    page = await operator.open()
    assert 'class="verdict bad"' in page and "No job can start No live process" in text_of(page)


async def test_a_critical_pause_and_unattended_sessions_wait_on_the_platforms_first_screen(club):
    await (operator := Operator(club.api)).sign_in(club.platform.admin_token)
    await club.session(club.at(minutes=5))
    await club.execute(sessions.update().values(status="unattended"))
    await club.scheduler.pause("session-reminders")
    async with club.scheduler:
        page = await operator.read()
    assert "2 things wait for you" in page and "The critical job session-reminders is paused" in page
    assert "1 unattended session waits to be confirmed or cancelled. Open Sessions" in page
