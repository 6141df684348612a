"""Typed jobs, flow control, steps and children at the dashboard."""

from datetime import timedelta
from decimal import Decimal

import pytest

from scheduler.testing import crash
from tests.support.dashboard import marks
from tests.support.ledger import at, problems, statuses
from tests.support.studio import Plan

pytestmark = pytest.mark.stages("sqlite", "postgres")


@pytest.fixture
def shop(studio):
    """What `operator` signs in to."""
    return studio


@pytest.mark.stages("sqlite")
async def test_a_job_is_queued_by_its_parameters_and_a_wrong_call_is_refused(studio, operator, clock):
    async def queue(shown="welcome", **texts):
        typed = {f"arg.{name}": text for name, text in texts.items()}
        return await operator.press(f"/enqueue?job={shown}", "Queue the run", job="welcome", **typed)

    page = await operator.read("/enqueue", job="welcome")
    assert "user Required: a whole number." in page and "free paid Optional. The default is free." in page
    assert "user of 'welcome' is 'seven': give a whole number" in await queue(user="seven")
    assert "user of 'welcome' is missing: give a whole number" in await queue(user=" ", plan="paid")
    assert "Nothing is queued yet. These are the parameters of welcome" in await queue("resize", file="a")
    assert "welcome is queued as run 1" in await queue(user="7", price="19.90", plan="", trial="1:30")
    await clock.advance(1)
    assert studio.welcomed == [(7, Decimal("19.90"), Plan.FREE, timedelta(minutes=90))]


async def test_a_backlog_is_explained_paused_cancelled_and_retried(studio, operator, clock):
    studio.broken = {"a", "b"}
    await studio.scheduler.enqueue_many("resize", [{"file": file} for file in "abcde"])
    await clock.advance(21)
    page = await operator.read("/one-offs")
    assert "resize 2 1 2 Retry all" in page and page.count("limit of runs at once is reached") == 2

    page = await operator.press("/one-offs", "Pause resize")
    assert "Until it is resumed, its runs wait. 1 run at work goes on." in page
    assert page.count("Its job is paused.") == 2
    page = await operator.press("/jobs/resize", "Cancel 2 waiting and 1 running of resize")
    assert "Cancelled 2 waiting runs of resize. Asked 1 run of resize at work to stop." in page
    await clock.advance(6)
    studio.broken = set()
    page = await operator.press("/jobs/resize", "Retry all that failed of resize")
    assert "Queued 2 failed runs of resize again. resize is paused" in page
    await operator.press("/jobs/resize", "Resume resize")
    await clock.advance(30)
    assert sorted(await statuses(studio.scheduler, "resize")) == [
        *["cancelled"] * 3,
        *["failed"] * 2,
        *["succeeded"] * 2,
    ]


@pytest.mark.stages("sqlite")
async def test_a_cancel_says_whether_the_run_has_stopped(studio, operator, clock):
    for _ in range(2):
        await studio.scheduler.enqueue("resize", {"file": "a"})
    await clock.advance(1)
    late = await operator.form("/runs/2", "Cancel run 2")
    # No cycle follows, so the run is not told to stop.
    await crash(studio.scheduler)
    assert "Run 1 has been asked to stop, and goes on" in await operator.press("/runs/1", "Cancel run 1")
    await studio.scheduler.cancel(2)
    assert "Nothing was changed: Run 2 had already ended" in await operator.submit(*late)


async def test_queues_are_listed_with_their_slots(studio, operator, clock):
    await studio.scheduler.enqueue("resize", {"file": "a"})
    await studio.scheduler.enqueue("render")
    await studio.scheduler.enqueue("welcome", {"user": 1}, queue="mail", delay=60)
    await clock.advance(1)
    page = await operator.read("/processes")
    assert "default: 0 of 3 images: 1 of 2 video: left to others" in page
    assert "images Served 2 1 resize mail Served shares 3 with default 0 welcome" in page
    assert "video Not served runs are waiting 0 0 render" in page
    assert "No live process has slots for the queue 'video'" in await operator.read("/runs/2")


async def test_a_runs_page_has_its_steps_its_sleep_and_its_children(studio, operator, clock):
    studio.broken = {"a"}
    await studio.scheduler.enqueue("publish", {"files": ["a", "b", "c"]})
    await clock.advance(minutes=30)
    page = await operator.read("/runs/1")
    assert (
        "Run 1 of publish Sleeping" in page
        and 'create 2026-01-05 00:00:00 UTC 2 s {"album": "Summer"}' in page
    )
    assert "Sleeps until 2026-01-05 01:00:02 UTC" in page and "Healthy" in await operator.read()
    assert "It sleeps until 2026-01-05 01:00:02 UTC" in await operator.read("/history", job="publish")

    await clock.advance_to(at("01:00") + timedelta(seconds=25))
    page = await operator.read("/runs/1")
    assert (
        "Slept until" in page and "Children 2 of 3 children done, 1 failed" in page and "a is damaged" in page
    )
    assert "Waiting 2 s Its children have not all ended." in await operator.read("/history", job="publish")
    child = (await studio.scheduler.history("resize"))[0]
    assert 'Child of</dt><dd><a href="/scheduler/runs/1">' in await operator.open(f"/runs/{child.id}")


async def test_a_run_that_goes_on_after_crashes_and_a_deploy_is_one_run(studio, operator, clock):
    await clock.advance(minutes=10, seconds=5)
    (first,) = await studio.scheduler.history("export")
    for _ in range(2):
        await crash(studio.scheduler, same_host=True)
        await studio.scheduler.start()
        await clock.advance(5)
    assert "job-failed:export" not in await problems(studio.scheduler)
    assert (await operator.cells("export"))["Last run"] == "none yet"
    await studio.scheduler.stop()
    await studio.scheduler.start()
    await clock.advance(90)
    assert await statuses(studio.scheduler, "export") == ["interrupted", "interrupted", "succeeded"]

    for path in ("/history?job=export", "/jobs/export"):
        page = await operator.read(path)
        assert page.count("export #") == 1 and "Succeeded went on after 2 crashes" in page
    page = await operator.read(f"/runs/{first.id}")
    assert f"Run {first.id} of export Succeeded" in page and "Went on after 2 crashes" in page
    assert "Interrupted" not in page and "Error" not in page
    assert (await operator.cells("export"))["Failures, 24 h"] == "0"
    assert [*marks(await operator.open(zoom="hour"), "export")] == ["succeeded"]
    assert (await operator.read("/history", status="interrupted")).count("Went on") == 2
