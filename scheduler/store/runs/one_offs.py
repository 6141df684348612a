"""Queues runs that have no schedule."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from ...declaration import Job
from ...records import RunRecord
from .. import wakeups
from . import inserts, permits
from .attempts import give_way

PIECE = 1_000_000
"""Characters of arguments in one statement, roughly."""


class OneOff(NamedTuple):
    job: Job
    args: str | None
    key: str | None
    due: datetime

    def record(self, id: int) -> RunRecord:
        name, args = self.job.name, json.loads(self.args or "{}")
        fields: tuple[Any, ...] = (id, name, self.key or name, self.due, None, "queued", 1, False, args)
        fields += (None, None, {}, None, None, 0, None, False, "enqueued", id, self.due)
        return RunRecord(*fields)


def add(connection: sa.Connection, run: OneOff, now: datetime) -> int:
    """Returns its id, which is that of the waiting run that it has replaced, if any."""
    values = _shared(run.job, now, run.due) | {"args": run.args}
    if run.job.per and run.due <= now:
        values["part"] = permits.part_of(run.job, run.args)
    if run.key:
        values |= {"key": run.key, "lock": permits.of_key(run.job.name, run.key)}
    ((added, _),) = inserts.add(connection, values, conflict=inserts.REPLACE if run.key else "")
    if run.key:
        give_way(connection, now, [permits.of_key(run.job.name, run.key)])
    if run.due < now + wakeups.SOON:
        wakeups.notify(connection)
    return added


def add_many(
    connection: sa.Connection, job: Job, args: Iterable[str | None], now: datetime, due: datetime
) -> int:
    """A piece at a time, so that no more than that is in memory twice. Returns how many."""
    shared, count, size = _shared(job, now, due), 0, 0
    piece: list[tuple[str | None, str]] = []
    for count, each in enumerate(args, 1):  # noqa: B007
        piece.append((each, permits.part_of(job, each) if job.per and due <= now else ""))
        if (size := size + len(each or "") + 100) > PIECE:
            inserts.add(connection, shared, ("args", "part"), piece, returning=False)
            piece, size = [], 0
    if piece:
        inserts.add(connection, shared, ("args", "part"), piece, returning=False)
    wakeups.notify(connection)
    return count


def _shared(job: Job, now: datetime, due: datetime) -> dict[str, Any]:
    times = {"created_at": now, "tick": due, "ready_at": due}
    return inserts.placed(job.name, job) | times | {"origin": "enqueued", "owed": True}
