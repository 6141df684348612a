"""Queues runs that have no schedule."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from ...database.prepared import Prepared
from ...declaration import Job
from ...records import RunRecord
from .. import wakeups
from ..tables import DEFAULT, IN_LINE, runs
from . import inserts, permits
from .attempts import give_way

PIECE = 1_000_000
"""Characters of arguments in one statement, roughly."""

_WAITING = Prepared(
    f"SELECT id FROM scheduler_runs WHERE {IN_LINE} AND lock = :lock AND process IS NULL ORDER BY id "
    "DESC LIMIT 1"
)


class Placing(NamedTuple):
    """What the caller says of where and when runs wait. None leaves that to the job."""

    now: datetime
    due: datetime
    priority: int | None = None
    queue: str | None = None
    trace: str | None = None
    parent_id: int | None = None

    def columns(self, job: Job) -> dict[str, Any]:
        now, due, *_ = self
        given = {
            name: value for name, value in zip(self._fields[2:], self[2:], strict=True) if value is not None
        }
        times = {"created_at": now, "tick": due, "ready_at": due}
        return inserts.placed(job.name, job) | times | given | {"origin": "enqueued", "owed": True}

    def part(self, job: Job, args: str | None) -> str:
        return permits.part_of(job, args) if job.per and self.due <= self.now else ""


def add(
    connection: sa.Connection, job: Job, args: str | None, placing: Placing, key: str | None, replace: bool
) -> RunRecord:
    """Its id is that of the waiting run that it has replaced, if any."""
    values, now, due = placing.columns(job) | {"args": args}, placing.now, placing.due
    if job.per:
        values["part"] = placing.part(job, args)
    if key:
        values |= {"key": key, "lock": (lock := permits.of_key(job.name, key))}
        if not replace and (waiting := _WAITING(connection, lock=lock)):
            return _record(connection, waiting[0][0])
    conflict = "" if not key else inserts.REPLACE if replace else inserts.KEEP
    ((added, _),) = inserts.add(connection, values, conflict=conflict)
    if key:
        give_way(connection, now, [lock])
    if due < now + wakeups.SOON:
        wakeups.notify(connection)
    if key and not replace:
        return _record(connection, added)
    return RunRecord(
        id=added,
        run_id=added,
        job=job.name,
        schedule=key or job.name,
        tick=due,
        last_tick=None,
        start_at=due,
        status="queued",
        attempt=1,
        manual=False,
        origin="enqueued",
        args=json.loads(args or "{}"),
        started_at=None,
        duration_ms=None,
        metrics={},
        error=None,
        stack=None,
        bad_rows=0,
        process=None,
        stuck=False,
        queue=placing.queue or job.queue or DEFAULT,
        priority=job.priority if placing.priority is None else placing.priority,
    )


def add_many(connection: sa.Connection, calls: Iterable[tuple[Job, str | None]], placing: Placing) -> int:
    """In order, and a piece at a time, so that no more than that is in memory twice. Returns how many."""
    count = 0
    for job, its in groupby(calls, itemgetter(0)):
        while piece := _piece(its, placing):
            inserts.add(connection, placing.columns(job), ("args", "part"), piece, returning=False)
            count += len(piece)
    wakeups.notify(connection)
    return count


def _record(connection: sa.Connection, run: int) -> RunRecord:
    return RunRecord.from_row(connection.execute(runs.select().where(runs.c.id == run)).one())


def _piece(calls: Iterator[tuple[Job, str | None]], placing: Placing) -> list[tuple[str | None, str]]:
    piece, size = [], 0
    for job, args in calls:
        piece.append((args, placing.part(job, args) if job.per else ""))
        if (size := size + len(args or "") + 100) > PIECE:
            break
    return piece
