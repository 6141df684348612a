"""The one answer to "why is this run waiting?"."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa

from ...database.sql import among
from ...records import Row, RunRecord
from ..cluster.processes import Staffing
from ..runs import permits
from ..runs.pauses import paused
from ..tables import BACKFILL, DECLARED, runs

r = runs.c
_HOW = sa.select(r.id, r.job, r.queue, r.blocked_by, r.ready_at, r.attempt, r.started_at).where(
    among(r.id, "ids"), r.status + "" == "queued"
)
_BLOCKED = {
    "schedule": "An earlier run of its schedule has not ended.",
    "backfill": "Earlier ticks of its backfill go first.",
    "key": "An earlier run of its key has not ended.",
    "limit": "Its job's limit of runs at once is reached{}.",
    "rate": "Its job's rate is used up{}.",
    permits.CHILDREN: "Its children have not all ended.",
    permits.DATE: "The clock has leapt, and it waits until the date is confirmed.",
}


def explained(connection: sa.Connection, records: Sequence[RunRecord], now: datetime) -> list[RunRecord]:
    """The same records, each that is queued with its `why_waiting`."""
    if not (ids := [record.id for record in records if record.status == "queued"]):
        return list(records)
    rows, staffing = connection.execute(_HOW, {"ids": ids}).all(), Staffing(connection)
    held = paused(connection, {row.job for row in rows})
    why = {row.id: _why(row, now, staffing, row.job in held) for row in rows}
    return [replace(each, why_waiting=why[each.id]) if each.id in why else each for each in records]


def _why(row: Row, now: datetime, staffing: Staffing, is_paused: bool) -> str:
    kind, *rest = (row.blocked_by or "").split(" ", 2)
    if is_paused and (row.queue != DECLARED or row.started_at):
        return "Its job is paused."
    if kind in _BLOCKED:
        return _BLOCKED[kind].format(f" for {rest[1][1:]}" if rest[1:] and rest[1] else "")
    if row.ready_at > now:
        what = (
            "It sleeps until"
            if row.started_at
            else "Its retry is due at"
            if row.attempt > 1
            else "It is due at"
        )
        return f"{what} {row.ready_at:%Y-%m-%d %H:%M:%S} UTC."
    if not staffing.anybody:
        return "No scheduler is running."
    if not staffing.knows(row.job):
        return "No live process has its job."
    if not staffing.serves(row.job, row.queue):
        return f"No live process has slots for the queue {row.queue!r}."
    if kind == permits.WORKER:
        return "It waits for a worker to fetch it."
    if row.queue == DECLARED:
        return "It is about to start."
    return "It waits for a free slot" + (
        " for backfills." if row.queue == BACKFILL else f" in the queue {row.queue!r}."
    )
