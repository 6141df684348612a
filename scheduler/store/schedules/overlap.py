"""What a tick does when its schedule's last run is not over."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from ...database import from_micros
from ...database.prepared import Prepared
from ...declaration import Job
from ...log import log
from ...timing import too_late
from ..runs import permits
from ..runs.attempts import HALF_DONE, call_off, cancel
from ..tables import IN_LINE

EVENTS = {"skipped": "tick.skipped", "missed": "tick.missed"}
_LINES = Prepared(
    f"SELECT schedule, id, started_at IS NOT NULL OR {HALF_DONE}, requested, attempt, tick, ready_at FROM "
    f"scheduler_runs WHERE {IN_LINE} AND lock IN :locks"
)


class Unfinished(NamedTuple):
    schedule: str
    id: int
    started: bool
    requested: bool
    attempt: int
    tick: int
    ready_at: int


def lines(connection: sa.Connection, keys: Collection[str]) -> dict[str, list[Unfinished]]:
    """The runs that hold or wait for these schedules' locks."""
    found = defaultdict(list)
    for row in _LINES(connection, locks=[*map(permits.of_schedule, keys)]) if keys else ():
        found[row[0]].append(Unfinished._make(row))
    return found


def make_way(
    connection: sa.Connection, now: datetime, job: Job | None, line: list[Unfinished], *, after_downtime: bool
) -> bool:
    """End what a new tick takes the place of, and say whether that is to be queued."""
    policy, catch_up = (job.overlap, job.catch_up) if job else ("skip", None)
    fates = {}
    for run in line:
        if run.started or run.requested:
            continue
        if run.attempt == 1 and (after_downtime or too_late(from_micros(run.ready_at), now, catch_up)):
            fates[run] = "missed"
        elif run.attempt > 1 or policy != "skip":
            fates[run] = "skipped"
    if policy == "skip" and len(fates) < len(line):
        return False
    if policy == "replace":
        cancel(connection, now, "id IN :runs", patient=False, runs=[run.id for run in line if run.started])
    for run, status in fates.items():
        why = "It gave way to a later tick." if run.attempt == 1 else "The retry gave way to the next tick."
        # On PostgreSQL another process may just have claimed it.
        if not call_off(connection, now, status, why, "id = :run", patient=False, run=run.id):
            return policy != "skip"
        if run.attempt == 1:
            tick = from_micros(run.tick).isoformat()
            log.warning(
                EVENTS[status], job=job and job.name, schedule=run.schedule, tick=tick, last_tick=tick
            )
    return True
