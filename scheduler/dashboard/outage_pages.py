"""The outages, what each cost, and the way to make up for it or to confirm a doubtful date."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from ..clock import SKEW
from ..database import EPOCH, MICROSECOND
from ..errors import SchedulerError
from ..monitoring.notices import Cost, cost_of, how_many
from ..operating.words import counted
from ..store.cluster import leaps, outages
from ..store.cluster.outages import Outage
from ..store.queries import missed
from .section import Section, Visit

SHOWN = 200
BATCH = 25
"""Schedules in one transaction, for which other writers wait."""


async def listing(visit: Visit) -> Response:
    now = visit.scheduler.clock.now()
    async with visit.scheduler.reading() as connection:
        found = await connection.run_sync(outages.between, EPOCH, now + SKEW, deploys=True, limit=SHOWN)
        leap = await connection.run_sync(leaps.doubt, now)
    believed_at = leap and leap.seen_at + leaps.BELIEVED_AFTER
    return visit.page("outages.html", outages=found, cut=len(found) == SHOWN, leap=leap, until=believed_at)


async def page(visit: Visit) -> Response:
    outage, cost = await _with_cost(visit)
    async with visit.scheduler.reading() as connection:
        gaps = [gap for gaps in cost.missed.values() for gap in gaps]
        made_up = await connection.run_sync(missed.made_up, gaps)
    left = {
        job: missed.left(gaps, made_up[job])
        for job, gaps in cost.missed.items()
        if job in visit.scheduler.jobs
    }
    return visit.page("outage.html", outage=outage, cost=cost, made_up=made_up, left=left, how_many=how_many)


async def run_gaps(visit: Visit) -> str:
    scheduler, (_, cost), only = visit.scheduler, await _with_cost(visit), visit.text("job")
    gaps = [gap for job, gaps in cost.missed.items() if only in ("", job) for gap in gaps]
    refusals = [f"{gap.schedule} no longer has these ticks" for gap in gaps if not gap.can_run]
    gaps, queued = [gap for gap in gaps if gap.can_run], 0
    for first in range(0, len(gaps), BATCH):
        async with scheduler.database.write() as connection:
            for gap in gaps[first : first + BATCH]:
                try:
                    end = gap.last + MICROSECOND
                    queued += await scheduler.backfill(gap.schedule, gap.first, end, connection=connection)
                except SchedulerError as error:
                    refusals.append(str(error))
    if not queued:
        raise SchedulerError(refusals[0] if refusals else "none of those ticks is left to run")
    done = f"Queued {counted(queued, 'missed tick')}."
    return f"{done} Left out {counted(len(refusals), 'gap')}: {refusals[0]}." if refusals else done


async def confirm_date(visit: Visit) -> str:
    if not await visit.scheduler.confirm_date():
        raise SchedulerError("the date is not in doubt")
    now = visit.time(visit.scheduler.clock.now(), seconds=False)
    return f"The date is confirmed as {now}. The jobs that waited go on at their next ticks."


async def _with_cost(visit: Visit) -> tuple[Outage, Cost]:
    number, scheduler = visit.number("id") or 0, visit.scheduler
    async with scheduler.reading() as connection:
        outage = await connection.run_sync(outages.find, number)
    if outage is None:
        raise HTTPException(404, f"There is no outage {number}. Those of over 90 days ago are pruned.")
    return outage, await cost_of(scheduler.database, outage, scheduler._losses)


SECTION = Section(
    "Outages",
    {"/outages": listing, "/outages/{id}": page},
    {"/outages/confirm-date": confirm_date, "/outages/{id}/run": run_gaps},
    problems=("clock-", "outage:"),
)
