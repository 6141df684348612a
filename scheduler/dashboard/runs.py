"""One-off runs, and what an operator can do to any run."""

import sqlalchemy as sa
from starlette.responses import Response

from .. import typed
from ..database import MICROSECOND
from ..errors import InvalidArgument, SchedulerError, UnknownName
from ..operating import actions, parameters
from ..operating.words import counted
from ..records import RunRecord
from ..store.queries.history import find_run, timing_now
from ..store.queries.steps import with_steps
from ..store.queries.unfinished import list_one_offs, loads
from ..store.queries.waiting import explained
from .rows import rows_of
from .section import Section, Visit

SHOWN = 50
ARGUMENT = "arg."
"""Begins the name of each parameter's field."""


async def one_offs(visit: Visit) -> Response:
    def read(connection: sa.Connection) -> dict[str, list[RunRecord]]:
        now, found = visit.scheduler.clock.now(), list_one_offs(connection, SHOWN + 1)
        return {
            kind: with_steps(connection, explained(connection, runs, now)) for kind, runs in found.items()
        }

    async with visit.scheduler.reading() as connection:
        found, by_job = (
            await connection.run_sync(read),
            await connection.run_sync(loads, visit.scheduler.jobs),
        )
    rows = {kind: await rows_of(visit, runs) for kind, runs in found.items()}
    return visit.page("one_offs.html", found=rows, shown=SHOWN, loads=by_job)


async def enqueue_form(visit: Visit) -> Response:
    jobs = visit.scheduler.jobs
    job = jobs.find(visit.text("job")) or jobs[min(jobs.own() or jobs)]
    fields, others = parameters.fields_of(job), parameters.takes_others(job)
    typed_in = visit.form if visit.text("shown") in ("", job.name) else {}
    fault = getattr(visit.request.state, "fault", None)
    return visit.page("enqueue.html", job=job, fields=fields, others=others, typed=typed_in, fault=fault)


async def enqueue(visit: Visit) -> str:
    job = visit.scheduler.jobs.named(visit.text("job"))
    texts = {
        name.removeprefix(ARGUMENT): text.replace("\r\n", "\n")
        for name, text in visit.form.items()
        if name.startswith(ARGUMENT) and text.strip()
    }
    given = typed.arguments("Arguments", visit.form.get("args"))
    # Without the page's script, the fields are still those of the job that was chosen before.
    if visit.text("shown") not in ("", job.name) and (texts or (job.signature.parameters and not given)):
        return ""
    try:
        run = await visit.scheduler.enqueue(
            job,
            parameters.arguments(job, texts, given),
            delay=typed.duration("Delay", visit.text("delay")),
            key=visit.text("key") or None,
        )
    except InvalidArgument as error:
        visit.request.state.fault = error.field
        raise
    visit.claim, held = f"queued:{run.id}", await actions.if_held(visit.scheduler, run.job)
    return f"{run.job} is queued as run {run.id}, due at {visit.time(run.tick)}.{held}"


async def cancel(visit: Visit) -> str:
    return (await actions.cancel(visit.scheduler, visit.number("run") or 0)).or_refused()


async def cancel_all(visit: Visit) -> str:
    return (await actions.cancel_all(visit.scheduler, visit.text("job"))).or_refused()


async def retry(visit: Visit) -> str:
    run = await visit.scheduler.retry(visit.number("run") or 0)
    visit.claim, held = (
        f"queued:{run.id}",
        await actions.if_held(visit.scheduler, run.job) if run.queue else "",
    )
    return f"{run.job} is queued again, as attempt {run.attempt}.{held}"


async def retry_failed(visit: Visit) -> str:
    return (await actions.retry_failed(visit.scheduler, visit.text("job"))).or_refused()


async def dismiss(visit: Visit) -> str:
    if not (count := await visit.scheduler.dismiss(visit.number("run") or visit.text("job"))):
        raise SchedulerError("no failed run was left to dismiss")
    return f"Dismissed {counted(count, 'failed run')}."


async def backfill(visit: Visit) -> str:
    async with visit.scheduler.reading() as connection:
        gap = await connection.run_sync(find_run, visit.number("run") or 0)
        timing = await connection.run_sync(timing_now, gap.schedule) if gap else None
    if gap is None:
        raise UnknownName("run", visit.text("run"))
    if timing and any(timing.latest(tick) != tick for tick in (gap.tick, gap.last_tick or gap.tick)):
        raise InvalidArgument(
            "run",
            f"{gap.schedule} has been rescheduled since, and no longer has these ticks: run it now, or "
            "backfill a range by command",
        )
    count = await visit.scheduler.backfill(gap.schedule, gap.tick, (gap.last_tick or gap.tick) + MICROSECOND)
    if not count:
        raise SchedulerError("none of those ticks is left to run")
    return (
        f"Queued {counted(count, 'tick')} of {gap.schedule}.{await actions.if_held(visit.scheduler, gap.job)}"
    )


SECTION = Section(
    "One-off runs",
    {"/one-offs": one_offs, "/enqueue": enqueue_form},
    {
        "/enqueue": enqueue,
        "/cancel": cancel,
        "/cancel-all": cancel_all,
        "/retry": retry,
        "/retry-failed": retry_failed,
        "/dismiss": dismiss,
        "/backfill": backfill,
    },
    problems=("runs-", "job-unknown"),
)
