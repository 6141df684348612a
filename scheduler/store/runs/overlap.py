"""What a tick does when its schedule's last run is not over, and the line of ticks that wait for that."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from ...database.prepared import Prepared
from ...declaration import Job
from ..tables import IN_LINE, LOCKED, WAITING, runs
from .attempts import call_off

r = runs.c

Holder = Literal["running", "requested", "first", "stale", "retry"]
"""The run that has the overlap lock. All but the first wait: one that a person asked for, a tick's first
attempt, such a one from before downtime, and a retry."""
Move = Literal["start", "skip", "wait", "displace", "cancel"]

BEHIND = sa.and_(IN_LINE, r.origin == "schedule")
GAVE_WAY = "The retry gave way to the next tick."

_BEHIND = f"{IN_LINE} AND origin = 'schedule'"
_LINES = Prepared(
    f"WITH RECURSIVE line(name) AS (SELECT min(schedule) FROM scheduler_runs WHERE {_BEHIND} UNION ALL "
    f"SELECT (SELECT min(schedule) FROM scheduler_runs WHERE {_BEHIND} AND schedule > name) FROM line WHERE "
    "name IS NOT NULL) SELECT name FROM line WHERE name IS NOT NULL"
)
_HOLDER = f"SELECT 1 FROM scheduler_runs WHERE {LOCKED} AND schedule = scheduler_schedules.key"
# Whoever else takes the overlap lock has locked the schedule's row.
_MOVABLE = Prepared(
    f"SELECT key, job, EXISTS ({_HOLDER}) FROM scheduler_schedules WHERE key IN :keys AND EXISTS (SELECT 1 "
    f"FROM scheduler_runs WHERE {_BEHIND} AND schedule = scheduler_schedules.key) AND NOT EXISTS ({_HOLDER} "
    "AND (process IS NOT NULL OR attempt = 1 OR requested)) FOR UPDATE SKIP LOCKED"
)
_MOVE_UP = Prepared(
    "UPDATE scheduler_runs SET flag = true, start_at = ready_at, last_tick = NULL WHERE status || '' = "
    f"'queued' AND id = (SELECT id FROM scheduler_runs WHERE {_BEHIND} AND schedule = :key ORDER BY tick "
    f"LIMIT 1) AND NOT EXISTS (SELECT 1 FROM scheduler_runs WHERE {LOCKED} AND schedule = :key)"
)


def lines_up(job: Job | None) -> bool:
    return bool(job and (job.every_tick or job.overlap != "skip"))


def decide(job: Job | None, holder: Holder | None) -> Move:
    """For a tick that would run. After "cancel" it waits until the run has stopped."""
    policy = job.overlap if job else "skip"
    if holder is None:
        return "start"
    if job and job.every_tick:
        return "wait"
    if holder in ("retry", "stale") or (holder == "first" and policy != "skip"):
        return "displace"
    if policy == "skip":
        return "skip"
    return "cancel" if policy == "replace" and holder == "running" else "wait"


def move_up(
    connection: sa.Connection, now: datetime, jobs: Mapping[str, Job], keys: Collection[str] | None
) -> None:
    """Give each free overlap lock to the oldest tick behind it. None stands for every schedule."""
    keys = [name for (name,) in _LINES(connection)] if keys is None else list(keys)
    for key, job, retry_waits in _MOVABLE(connection, keys=keys) if keys else ():
        if retry_waits and decide(jobs.get(job), "retry") == "displace" and job in jobs:
            call_off(connection, now, "skipped", GAVE_WAY, r.schedule == key, WAITING)
        _MOVE_UP(connection, key=key)
