"""One-off runs, gaps and timings at the dashboard."""

from scheduler.testing import crash
from tests.support.dashboard import HOSTILE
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
    assert "2 one-off or backfilled run(s) of tidy failed for good" in await operator.read()
    assert 'href="/scheduler/one-offs">Open One-off runs' in await operator.open()
    shop.error = None
    assert "as attempt 3" in await operator.press("/one-offs", "Retry run 3")
    assert "Dismissed 1 failed run." in await operator.press("/jobs/tidy", "Dismiss all")
    await clock.advance(5)
    assert "Healthy" in await operator.read()
    assert (await statuses(shop.scheduler, "tidy"))[-1] == "succeeded"


async def test_the_missed_ticks_of_a_gap_are_run_once(shop, operator, clock):
    await crash(shop.scheduler)
    await clock.advance_to(at("02:30"))
    await shop.scheduler.start()
    await clock.advance(5)
    (gap,) = await shop.scheduler.history("tidy", status="missed")
    said = [await operator.press("/jobs/tidy", f"Run the missed ticks of run {gap.id}") for _ in range(2)]
    assert "Queued 2 ticks of tidy" in said[0] and "None of those ticks is left" in said[1]
    await clock.advance(10)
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
    await shop.scheduler.reschedule("tidy", cron="5 * * * *")
    (gap,) = await shop.scheduler.history("tidy")
    assert "has been rescheduled since" in await operator.press("/jobs/tidy", f"ticks of run {gap.id}")
