"""The first screen, each job's page, and what an operator can do to a schedule."""

import asyncio
from collections.abc import Sequence

from starlette.exceptions import HTTPException
from starlette.responses import Response

from ..errors import SchedulerError, UnknownName
from ..health import Health
from ..records import RunRecord
from ..store.queries.history import in_progress
from ..store.queries.summaries import JobSummary, summarize
from . import pictures
from .alerts import places_of
from .section import Section, Visit
from .timeline import View, timeline

RECENT_RUNS = 15


async def overview(visit: Visit) -> Response:
    scheduler, now, view = visit.scheduler, visit.scheduler.clock.now(), View.of(visit)

    async def figures() -> tuple[list[JobSummary], Sequence[RunRecord], pictures.Lanes]:
        async with scheduler.reading() as connection:
            jobs = await connection.run_sync(summarize, scheduler.jobs, now)
            busy = await connection.run_sync(in_progress, RECENT_RUNS)
            return jobs, busy, await connection.run_sync(timeline, jobs, view, now)

    reading = asyncio.create_task(figures())
    try:
        if not (health := await scheduler.health()).database_id:
            return _overview(visit, view, health)
        return _overview(visit, view, health, *await reading)
    finally:
        reading.cancel()


async def without_database(visit: Visit, error: Exception) -> Response:
    """The verdict alone. If the database answers after all, the error stands."""
    if (health := await visit.scheduler.health()).database_id:
        raise error
    return _overview(visit, View.of(visit), health)


def _overview(
    visit: Visit,
    view: View,
    health: Health,
    jobs: Sequence[JobSummary] = (),
    busy: Sequence[RunRecord] = (),
    day: pictures.Lanes | None = None,
) -> Response:
    scheduler, now = visit.scheduler, visit.scheduler.clock.now()
    return visit.page(
        "overview.html",
        health=health,
        problems=[(problem, places_of(visit, problem)) for problem in health.problems],
        jobs=jobs,
        busy=busy,
        day=day,
        view=view,
        hour=pictures.stagger(scheduler.jobs.values(), now),
        clashes=scheduler.stagger_warnings(),
    )


async def job(visit: Visit) -> Response:
    scheduler, now, name = visit.scheduler, visit.scheduler.clock.now(), visit.text("name")
    if name not in scheduler.jobs:
        raise HTTPException(404, f"This server has no such job: {UnknownName('job', name, scheduler.jobs)}")
    async with scheduler.reading() as connection:
        jobs = await connection.run_sync(summarize, {name: scheduler.jobs[name]}, now)
        day = await connection.run_sync(timeline, jobs, view := View.of(visit), now)
        charts = await connection.run_sync(pictures.week, name, now, visit.zone)
    runs = await scheduler.history(name, limit=RECENT_RUNS)
    return visit.page("job.html", job=jobs[0], day=day, view=view, charts=charts, runs=runs)


async def run_now(visit: Visit) -> str:
    run = await visit.scheduler.run_now(visit.text("key", strip=False))
    visit.claim = f"queued:{run.id}"
    return f"{run.schedule} is queued as run {run.id}."


async def pause(visit: Visit) -> str:
    schedule = await visit.scheduler.pause(visit.text("key", strip=False))
    visit.claim = f"paused:{schedule.key}"
    return f"{schedule.key} is paused. Its ticks are passed over until it is resumed."


async def resume(visit: Visit) -> str:
    key = visit.text("key", strip=False)
    if (owner := (await visit.owners_of([key])).get(key)) and owner.stopped:
        raise SchedulerError(f"{key} was stopped by its owner, and only they can switch it on again")
    schedule = await visit.scheduler.resume(key)
    visit.claim = f"resumed:{schedule.key}"
    return f"{schedule.key} is resumed."


SECTION = Section(
    "Overview", {"/": overview, "/jobs/{name}": job}, {"/run": run_now, "/pause": pause, "/resume": resume}
)
