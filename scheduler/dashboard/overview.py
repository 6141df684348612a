"""The first screen, each job's page, and what an operator can do to a schedule."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa
from starlette.exceptions import HTTPException
from starlette.responses import Response

from ..errors import SchedulerError, UnknownName
from ..health import Health
from ..monitoring.stagger import as_scheduled, clashes
from ..operating import actions
from ..operating.parameters import fields_of
from ..store.cluster.processes import list_processes
from ..store.queries.summaries import JobSummary, summarize
from ..store.queries.unfinished import backfills, in_progress
from . import pictures
from .alerts import places_of
from .processes import able_to_start
from .rows import rows_of
from .section import Section, Visit
from .timeline import View, timeline

RECENT_RUNS = 15
HALTING = {"database", "database-unwritable", "queue"}
"""While one of these problems stands, no job can start."""


async def overview(visit: Visit) -> Response:
    scheduler, now, view = visit.scheduler, visit.scheduler.clock.now(), View.of(visit)

    def read(connection: sa.Connection) -> dict[str, Any]:
        return {
            "jobs": (jobs := summarize(connection, scheduler.jobs, now)),
            "busy": in_progress(connection, RECENT_RUNS),
            "backfills": backfills(connection, [job.name for job in jobs if job.unfinished]),
            "day": timeline(connection, jobs, view, now),
            "staffed": bool(able_to_start(scheduler, list_processes(connection), now)),
        }

    async def figures() -> dict[str, Any]:
        async with scheduler.reading() as connection:
            found = await connection.run_sync(read)
        waiting = [(await each.waiting(), each) for each in visit.sections if each.waiting]
        chores = [(sentence, each.title, each.path) for sentence, each in waiting if sentence]
        return found | {"busy": await rows_of(visit, found["busy"]), "chores": chores}

    reading = asyncio.create_task(figures())
    try:
        if not (health := await scheduler.health()).database_id:
            return _overview(visit, view, health)
        return _overview(visit, view, health, **await reading)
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
    chores: Iterable[tuple[str, str, str]] = (),
    staffed: bool = True,
    **figures: Any,
) -> Response:
    known, now, keys = (
        visit.scheduler.jobs,
        visit.scheduler.clock.now(),
        {each.key for each in health.problems},
    )
    pauses = [
        (
            f"The {'critical ' * known[job.name].critical}job {job.name} is paused.",
            job.name,
            f"/jobs/{job.name}",
        )
        for job in jobs
        if job.paused and f"job-paused:{job.name}" not in keys
    ]
    timed = as_scheduled(
        {job.name: known[job.name] for job in jobs}, filter(None, (job.schedule for job in jobs))
    )
    return visit.page(
        "overview.html",
        busy=figures.get("busy"),
        backfills=figures.get("backfills", ()),
        day=figures.get("day"),
        health=health,
        staffed=staffed,
        halted=not staffed or bool(keys & HALTING),
        problems=[(problem, places_of(visit, problem)) for problem in health.problems],
        chores=[*pauses, *chores],
        jobs=jobs,
        view=view,
        hour=pictures.stagger(timed, now),
        clashes=clashes(timed, now),
    )


async def job(visit: Visit) -> Response:
    scheduler, now, name = visit.scheduler, visit.scheduler.clock.now(), visit.text("name")
    if name not in scheduler.jobs:
        raise HTTPException(404, f"This server has no such job: {UnknownName('job', name, scheduler.jobs)}")
    async with scheduler.reading() as connection:
        jobs = await connection.run_sync(summarize, {name: scheduler.jobs[name]}, now)
        day = await connection.run_sync(timeline, jobs, view := View.of(visit), now)
        charts = await connection.run_sync(pictures.week, name, now, visit.zone)
    rows = await rows_of(visit, await scheduler.history(name, limit=RECENT_RUNS))
    fields = fields_of(scheduler.jobs[name])
    return visit.page("job.html", job=jobs[0], day=day, view=view, charts=charts, rows=rows, fields=fields)


async def run_now(visit: Visit) -> str:
    run = await visit.scheduler.run_now(visit.text("key", strip=False))
    visit.claim = f"queued:{run.id}"
    held = await actions.if_held(visit.scheduler, run.job) if run.queue else ""
    return f"{run.schedule} is queued as run {run.id}.{held}"


async def pause(visit: Visit) -> str:
    visit.claim = f"paused:{(key := visit.text('key', strip=False))}"
    return (await actions.pause(visit.scheduler, key)).or_refused()


async def resume(visit: Visit) -> str:
    key = visit.text("key", strip=False)
    if (owner := (await visit.owners_of([key])).get(key)) and owner.stopped:
        raise SchedulerError(f"{key} was stopped by its owner, and only they can switch it on again")
    was_paused, schedule = await actions.is_paused(visit.scheduler, key), await visit.scheduler.resume(key)
    if not was_paused:
        raise SchedulerError(f"{schedule.key} was not paused.")
    visit.claim = f"resumed:{schedule.key}"
    following = f" Its next tick is at {visit.time(schedule.next_tick)}." if schedule.next_tick else ""
    return f"{schedule.key} is resumed.{following}"


SECTION = Section(
    "Overview", {"/": overview, "/jobs/{name}": job}, {"/run": run_now, "/pause": pause, "/resume": resume}
)
