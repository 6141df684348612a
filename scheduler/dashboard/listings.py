"""The ledger and the processes."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from ..store import tables
from ..store.cluster.processes import duties_by_process, list_processes, runs_by_process
from ..store.queries.history import attempts_at, find_run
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
        runs=runs[:PAGE],
        owners=await visit.owners_of(run.schedule for run in runs if run.schedule != run.job),
        filters=filters,
        statuses=tables.STATUSES,
        first=before is not None and visit.url("/history", **filters),
        more=runs[PAGE:] and visit.url("/history", **filters, before=runs[PAGE - 1].id),
    )


async def run(visit: Visit) -> Response:
    number = visit.number("id") or 0
    async with visit.scheduler.reading() as connection:
        found = await connection.run_sync(find_run, number)
        if found is None:
            raise HTTPException(404, f"There is no run {number}. Old history is pruned.")
        attempts = await connection.run_sync(attempts_at, found.id, PAGE)
    owner = (await visit.owners_of([found.schedule])).get(found.schedule)
    return visit.page("run.html", run=found, attempts=attempts, owner=owner)


async def processes(visit: Visit) -> Response:
    async with visit.scheduler.reading() as connection:
        rows = await connection.run_sync(list_processes)
        running = await connection.run_sync(runs_by_process)
        leads = await connection.run_sync(duties_by_process)
    return visit.page("processes.html", processes=rows, running=running, leads=leads)


HISTORY = Section("History", {"/history": history, "/runs/{id}": run})
PROCESSES = Section("Processes", {"/processes": processes}, problems=("pool-", "crash-loop", "loop-blocked"))
