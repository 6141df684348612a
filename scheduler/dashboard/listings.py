"""The ledger, and each run's page."""

import sqlalchemy as sa
from starlette.exceptions import HTTPException
from starlette.responses import Response

from ..records import RunRecord
from ..store import tables
from ..store.queries.history import attempts_at, find_run
from ..store.queries.sequels import children
from ..store.queries.steps import MOST_SHOWN, with_steps
from ..store.queries.waiting import explained
from ..store.requests import MOST_BACKFILLED
from .rows import rows_of
from .section import Section, Visit

PAGE = 50


async def history(visit: Visit) -> Response:
    filters = {
        "job": visit.text("job") or None,
        "schedule": visit.text("schedule") or None,
        "status": visit.choice("status", tables.STATUSES),
    }
    before = visit.number("before")
    job, schedule, status = filters.values()
    named = visit.scheduler.jobs.get(schedule or "")
    if named and named.timing and job in (None, schedule):
        # These runs and the job's one-off ones, from an index that has them in order.
        job, schedule = schedule, None
    runs = await visit.scheduler.history(job, schedule=schedule, status=status, limit=PAGE + 1, before=before)
    return visit.page(
        "history.html",
        rows=await rows_of(visit, runs[:PAGE], fold=not status),
        owners=await visit.owners_of(run.schedule for run in runs if run.schedule != run.job),
        filters=filters,
        statuses=tables.STATUSES,
        first=before is not None and visit.url("/history", **filters),
        more=runs[PAGE:] and visit.url("/history", **filters, before=runs[PAGE - 1].id),
    )


async def run(visit: Visit) -> Response:
    number, skip = visit.number("id") or 0, visit.number("children") or 0

    def read(connection: sa.Connection) -> tuple[list[RunRecord], list[RunRecord]]:
        if (asked := find_run(connection, number)) is None:
            raise HTTPException(404, f"There is no run {number}. Old history is pruned.")
        attempts = attempts_at(connection, number, PAGE) if asked.attempt else []
        attempts = attempts if number in (each.id for each in attempts) else [asked, *attempts]
        its, now = children(connection, asked.run_id, PAGE + 1, skip), visit.scheduler.clock.now()
        return explained(connection, attempts, now), explained(connection, its, now)

    async with visit.scheduler.reading() as connection:
        attempts, its = await connection.run_sync(read)
    rows = await rows_of(visit, attempts, ticks=MOST_BACKFILLED)
    # An attempt that a crash has cut short is shown as the one that went on from it.
    shown = next(row for row in rows if row.run.id >= number or row is rows[-1])
    async with visit.scheduler.reading() as connection:
        (with_its_steps,) = await connection.run_sync(with_steps, [shown.run])
    here = f"/runs/{number}"
    return visit.page(
        "run.html",
        number=number,
        row=shown,
        steps=with_its_steps.steps,
        most_steps=MOST_SHOWN,
        attempts=rows,
        children=await rows_of(visit, its[:PAGE]),
        first=skip and f"{visit.url(here)}#children",
        more=its[PAGE:] and f"{visit.url(here, children=skip + PAGE)}#children",
        owner=(await visit.owners_of([shown.run.schedule])).get(shown.run.schedule),
    )


HISTORY = Section("History", {"/history": history, "/runs/{id}": run})
