"""One-off runs, and what an operator can do to any run."""

from starlette.responses import Response

from .. import typed
from ..database import MICROSECOND
from ..errors import InvalidArgument, UnknownName
from ..store.queries.history import find_run, list_one_offs, timing_now
from .section import Section, Visit
from .words import counted

SHOWN = 50


async def one_offs(visit: Visit) -> Response:
    async with visit.scheduler.reading() as connection:
        found = await connection.run_sync(list_one_offs, SHOWN + 1)
    return visit.page("one_offs.html", found=found, shown=SHOWN)


async def enqueue_form(visit: Visit) -> Response:
    return visit.page("enqueue.html")


async def enqueue(visit: Visit) -> str:
    run = await visit.scheduler.enqueue(
        visit.text("job"),
        typed.arguments("Arguments", visit.form.get("args")),
        delay=typed.duration("Delay", visit.text("delay")),
        key=visit.text("key") or None,
    )
    visit.claim = f"queued:{run.id}"
    return f"{run.job} is queued as run {run.id}, due at {visit.time(run.tick)}."


async def cancel(visit: Visit) -> str:
    run = visit.number("run") or 0
    return (
        f"Run {run} is cancelled." if await visit.scheduler.cancel(run) else f"Run {run} had already ended."
    )


async def retry(visit: Visit) -> str:
    run = await visit.scheduler.retry(visit.number("run") or 0)
    visit.claim = f"queued:{run.id}"
    return f"{run.job} is queued again, as attempt {run.attempt}."


async def dismiss(visit: Visit) -> str:
    count = await visit.scheduler.dismiss(visit.number("run") or visit.text("job"))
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
    return (
        f"Queued {counted(count, 'tick')} of {gap.schedule}."
        if count
        else "None of those ticks is left to run."
    )


SECTION = Section(
    "One-off runs",
    {"/one-offs": one_offs, "/enqueue": enqueue_form},
    {"/enqueue": enqueue, "/cancel": cancel, "/retry": retry, "/dismiss": dismiss, "/backfill": backfill},
    problems="runs-",
)
