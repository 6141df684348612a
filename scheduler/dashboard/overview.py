"""The first screen, each job's page, and what an operator can do to a schedule."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from ..errors import UnknownName
from ..problem import Problem
from ..store.history import in_progress
from ..store.summaries import summarize
from . import pictures
from .section import Section, Visit
from .timeline import timeline

RECENT_RUNS = 15


async def overview(visit: Visit) -> Response:
    scheduler, now = visit.scheduler, visit.scheduler.clock.now()
    health = await scheduler.health()
    jobs, busy, day = [], [], None
    if health.database_id:
        async with scheduler.reading() as connection:
            jobs = await connection.run_sync(summarize, scheduler.jobs, now)
            busy = await connection.run_sync(in_progress, RECENT_RUNS)
            day = await connection.run_sync(timeline, jobs, now)
    return visit.page(
        "overview.html",
        health=health,
        problems=[(problem, _place_of(visit, problem)) for problem in health.problems],
        jobs=jobs,
        busy=busy,
        day=day,
        hour=pictures.stagger(scheduler.jobs.values(), now),
        clashes=scheduler.stagger_warnings(),
    )


async def job(visit: Visit) -> Response:
    scheduler, now, name = visit.scheduler, visit.scheduler.clock.now(), visit.text("name")
    if name not in scheduler.jobs:
        raise HTTPException(404, f"This server has no such job: {UnknownName('job', name, scheduler.jobs)}")
    async with scheduler.reading() as connection:
        jobs = await connection.run_sync(summarize, {name: scheduler.jobs[name]}, now)
        day = await connection.run_sync(timeline, jobs, now)
        charts = await connection.run_sync(pictures.week, name, now)
    runs = await scheduler.history(name, limit=RECENT_RUNS)
    return visit.page("job.html", job=jobs[0], day=day, charts=charts, runs=runs)


async def run_now(visit: Visit) -> str:
    run = await visit.scheduler.run_now(visit.text("key", strip=False))
    return f"{run.schedule} is queued as run {run.id}."


async def pause(visit: Visit) -> str:
    schedule = await visit.scheduler.pause(visit.text("key", strip=False))
    return f"{schedule.key} is paused. Its ticks are passed over until it is resumed."


async def resume(visit: Visit) -> str:
    schedule = await visit.scheduler.resume(visit.text("key", strip=False))
    return f"{schedule.key} is resumed."


def _place_of(visit: Visit, problem: Problem) -> tuple[str, str] | None:
    """The name and address of the page on which a problem is dealt with."""
    kind, _, name = problem.key.partition(":")
    if kind.startswith("job-") and name in visit.scheduler.jobs:
        return name, visit.url(f"/jobs/{name}")
    for section in visit.sections:
        if section.problems and problem.key.startswith(section.problems):
            return section.title, visit.url(section.path)
    return None


SECTION = Section(
    "Overview", {"/": overview, "/jobs/{name}": job}, {"/run": run_now, "/pause": pause, "/resume": resume}
)
