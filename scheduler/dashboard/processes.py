"""The processes, and the slots that they give each queue."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from starlette.responses import Response

from ..records import Row
from ..scheduler import Scheduler
from ..store.cluster.processes import duties_by_process, list_processes, runs_by_process
from ..store.queries.unfinished import slots_taken
from ..store.runs import lanes
from ..store.tables import BACKFILL, DECLARED, DEFAULT
from .section import Section, Visit


class Queue(NamedTuple):
    name: str
    jobs: list[str]
    slots: int
    """Its own, in all live processes."""
    shared: int
    """Those of the default queue, in the processes that do not name it."""
    running: int
    due: bool


async def page(visit: Visit) -> Response:
    scheduler, now = visit.scheduler, visit.scheduler.clock.now()
    async with scheduler.reading() as connection:
        rows = await connection.run_sync(list_processes)
        running = await connection.run_sync(runs_by_process)
        leads = await connection.run_sync(duties_by_process)
        taken = await connection.run_sync(slots_taken)
        waiting = await connection.run_sync(lanes.find, now)
    staff = able_to_start(scheduler, rows, now)
    used: Counter[tuple[str, str]] = Counter()
    for row in rows:
        for (process, queue), count in taken.items():
            used[row.id, queue if queue in (row.queues or ()) else DEFAULT] += count * (process == row.id)
    queues = _queues(scheduler, staff, taken, waiting)
    return visit.page(
        "processes.html",
        processes=rows,
        running=running,
        leads=leads,
        staff=[row.id for row in staff],
        used=used,
        queues=queues,
    )


def able_to_start(scheduler: Scheduler, processes: Iterable[Row], now: datetime) -> list[Row]:
    """The live ones that start runs. With a transport, servers leave that to workers."""
    role = "worker" if scheduler._transport else "server"
    return [
        row for row in processes if row.role == role and (now - row.renewed_at).total_seconds() <= row.lease
    ]


def _queues(
    scheduler: Scheduler,
    staff: Sequence[Row],
    taken: Mapping[tuple[str, str], int],
    waiting: Sequence[lanes.Found],
) -> list[Queue]:
    uses = {
        (job.queue or DEFAULT, name)
        for name, job in scheduler.jobs.own().items()
        if job.queue or not job.timing
    }
    uses |= {(each.lane.queue, each.lane.job) for each in waiting}
    offers = [row.queues or {} for row in staff]
    names = {DEFAULT, *(queue for queue, _ in uses), *(queue for _, queue in taken)}.union(*offers)
    return [
        Queue(
            name,
            sorted(job for queue, job in uses if queue == name),
            sum(slots.get(name, 0) for slots in offers),
            sum(slots.get(DEFAULT, 0) for slots in offers if name not in slots),
            sum(count for (_, queue), count in taken.items() if queue == name),
            any(each.due and each.lane.queue == name for each in waiting),
        )
        for name in sorted(names - {DECLARED, BACKFILL}, key=lambda name: (name != DEFAULT, name))
    ]


SECTION = Section(
    "Processes", {"/processes": page}, problems=("pool-", "queue-unserved", "crash-loop", "loop-blocked")
)
