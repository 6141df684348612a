"""Queues runs that have no schedule."""

import json
import os
import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from ...database import micros
from ...database.prepared import Prepared
from ...records import RunRecord
from .. import wakeups
from ..tables import KEY_WAITS, runs
from ..wakeups import SOON
from .attempts import NEWER_RUN, call_off

_INSERT = (
    "INSERT INTO scheduler_runs (schedule, job, args, key, tick, ready_at, origin, status, attempt, pooled)"
)
_QUEUED = ":due, :due, 'enqueued', 'queued', 1, true"
_ONE = f"{_INSERT} VALUES (:name, :job, :args, :key, {_QUEUED})"
_ADD = Prepared(f"{_ONE} RETURNING id")
_ADD_OR_REPLACE = Prepared(
    f"{_ONE} ON CONFLICT (key) WHERE {KEY_WAITS} DO UPDATE SET job = excluded.job, args = excluded.args, "
    "tick = excluded.tick, ready_at = excluded.ready_at, announced = false WHERE scheduler_runs.attempt = "
    "1 RETURNING id"
)
_ADD_MANY = Prepared(
    f"{_INSERT} SELECT CAST(:name AS text) || place, :job, value, NULL, {_QUEUED} "
    "FROM unnest(CAST(:args AS text[])) WITH ORDINALITY AS item(value, place)",
    sqlite=f"{_INSERT} SELECT :name || key, :job, value, NULL, {_QUEUED} FROM json_each(:args)",
)


class OneOff(NamedTuple):
    job: str
    args: str | None
    key: str | None
    due: datetime

    def record(self, id: int) -> RunRecord:
        unset: dict[str, Any] = dict.fromkeys(
            ("last_tick", "started_at", "duration_ms", "error", "stack", "process")
        )
        return RunRecord(
            id,
            self.job,
            self.key or self.job,
            self.due,
            status="queued",
            attempt=1,
            manual=False,
            args=json.loads(self.args or "{}"),
            metrics={},
            bad_rows=0,
            stuck=False,
            origin="enqueued",
            run_id=id,
            start_at=self.due,
            **unset,
        )


def add(connection: sa.Connection, run: OneOff, now: datetime) -> int:
    """Returns its id, which is that of the waiting run that it has replaced, if any."""
    values = {"name": _name(), "job": run.job, "args": run.args, "key": run.key, "due": micros(run.due)}
    while not (added := (_ADD_OR_REPLACE if run.key else _ADD)(connection, **values)):
        call_off(connection, now, "skipped", NEWER_RUN, KEY_WAITS, runs.c.key == run.key, runs.c.attempt > 1)
    if run.due < now + SOON:
        wakeups.notify(connection)
    return int(added[0][0])


def add_many(connection: sa.Connection, job: str, args: Sequence[str | None], due: datetime) -> None:
    for start in range(0, len(args), 10_000):
        _ADD_MANY(connection, name=f"{_name()}-", job=job, args=list(args[start : start + 10_000]), due=due)
    wakeups.notify(connection)


def _name() -> str:
    """In order of time, so that new entries of the ledger's index lie together."""
    return f"~{time.time_ns() // 1000:x}{os.urandom(5).hex()}"
