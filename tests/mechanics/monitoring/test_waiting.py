"""Problems of runs that no schedule's next tick makes up for."""

from datetime import timedelta

import pytest

from scheduler import job
from tests.support.ledger import HOURLY, MONDAY, YEARLY, Probe, problems


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("kind", ["one-off", "stored", "backfill"])
async def test_bad_rows_are_a_problem_in_any_kind_of_run(start, clock, kind):
    bad = [7, 8]

    @job("sweep", YEARLY)
    async def sweep(run):
        for row in bad:
            run.pass_over(f"row {row}", KeyError(row))

    scheduler = await start(sweep)
    if kind == "one-off":
        await scheduler.enqueue(sweep)
    elif kind == "stored":
        await scheduler.put_schedule("r", job=sweep, cron=HOURLY)
    else:
        await scheduler.backfill(sweep, MONDAY - timedelta(days=9), MONDAY)
    await clock.advance(hours=1)
    (problem,) = (await problems(scheduler)).values()
    assert problem.summary == "sweep passed over 2 bad rows, first row 7: KeyError: 7"

    bad.clear()
    await scheduler.enqueue(sweep)
    await clock.advance(hours=1)
    assert list(await problems(scheduler)) == ([] if kind == "stored" else ["job-bad-rows:sweep"])
    await scheduler.dismiss(problem.run)
    assert await problems(scheduler) == {}


@pytest.mark.parametrize("kind", ["one-off", "delayed", "backfill"])
async def test_a_run_whose_job_no_live_process_has_is_a_problem_at_once(start, make_scheduler, clock, kind):
    older = make_scheduler(old := Probe("old", YEARLY))
    if kind == "backfill":
        await older.backfill("old", MONDAY - timedelta(days=9), MONDAY)
    else:
        await older.enqueue("old", delay=600 * (kind == "delayed"))
    scheduler = await start(Probe("new", None))
    assert "no live process has that job" in (await problems(scheduler))["job-unknown:old"].summary
    await clock.advance(minutes=30)
    assert list(await problems(scheduler)) == ["job-unknown:old"]
    await start(old)
    assert (len(old.finished), await problems(scheduler)) == (1, {})
