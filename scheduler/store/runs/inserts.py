"""The one way into the ledger, for ticks, gaps, one-off runs, backfills and retries."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any

import sqlalchemy as sa

from ...database import micros
from ...database.prepared import Prepared, arrays
from ...declaration import Job
from ..tables import DEFAULT, runs
from .attempts import STILL_WANTED

PASS_OVER = "DO NOTHING"
EXTEND_GAP = (
    "(schedule, tick, attempt) WHERE schedule IS NOT NULL DO UPDATE SET last_tick = excluded.last_tick, "
    "ended_at = excluded.ended_at"
)
_OF_THE_KEY = "(job, key) WHERE key IS NOT NULL AND attempt = 1 AND started_at IS NULL AND ended_at IS NULL"
_REPLACED = "args origin owed requested tick ready_at created_at queue priority part blocked_by trace"
REPLACE = (
    f"{_OF_THE_KEY} DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _REPLACED.split())}"
)
KEEP = f"{_OF_THE_KEY} DO UPDATE SET key = excluded.key"
"""What to do about a row that is in the way: the same tick, the same gap, or a waiting run of the key."""

_TYPES = {sa.Text: "text", sa.Boolean: "boolean"}
_KEPT = (
    "job",
    "args",
    "origin",
    "schedule",
    "key",
    "tick",
    "queue",
    "priority",
    "lock",
    "parent_id",
    "trace",
)
_LAST_ID = Prepared("SELECT coalesce(max(id), 0) FROM scheduler_runs")
_ADDED = Prepared("SELECT id, schedule FROM scheduler_runs WHERE id > :last")
_EARLIER = Prepared(
    f"SELECT {', '.join(_KEPT)}, attempt + 1, coalesce(first_id, id), origin IN ('enqueued', 'backfill') "
    f"FROM scheduler_runs WHERE id = :run AND (:requested OR {STILL_WANTED})"
)
_FAILED_CHILDREN = Prepared(
    "SELECT id, failures + 1 FROM scheduler_runs AS child WHERE parent_id = :run AND ended_at IS NOT "
    "NULL AND "
    "status <> 'succeeded' AND NOT EXISTS (SELECT 1 FROM scheduler_runs WHERE first_id = "
    "coalesce(child.first_id, child.id) AND attempt > child.attempt)"
)
_RESOLVE = Prepared(
    "UPDATE scheduler_runs SET owed = false WHERE id = (SELECT id FROM scheduler_runs WHERE id = :run FOR "
    "UPDATE SKIP LOCKED)"
)


def placed(name: str, job: Job | None, queue: str = DEFAULT) -> dict[str, Any]:
    """The columns that say where a job's run waits. `queue` is for a job that names none."""
    return {"job": name, "queue": (job and job.queue) or queue, "priority": job.priority if job else 0}


def add(
    connection: sa.Connection,
    shared: Mapping[str, Any],
    columns: tuple[str, ...] = (),
    rows: Sequence[tuple[Any, ...]] = ((),),
    *,
    conflict: str = "",
    returning: bool = True,
) -> Sequence[tuple[int, str | None]]:
    """Rows that share some columns and differ in others. Gives the id and schedule of each that was added."""
    if len(rows) == 1:
        values = {**shared, **dict(zip(columns, rows[0], strict=True))}
        return _insert(tuple(values), (), conflict, returning)(connection, **values)
    insert = _insert(tuple(shared), columns, conflict, returning)
    if connection.dialect.name != "sqlite":
        return insert(connection, **shared, **arrays(columns, rows))
    # SQLite's driver returns nothing from many rows, but nobody else is writing.
    last = last_id(connection) if returning else 0
    same = tuple([micros(value) if isinstance(value, datetime) else value for value in shared.values()])
    insert.many(connection, [same + row for row in rows])
    return _ADDED(connection, last=last) if returning else ()


def again(
    connection: sa.Connection,
    run: int,
    now: datetime,
    at: datetime,
    failures: int,
    *,
    requested: bool = False,
    crashes: int = 0,
) -> int | None:
    """Queue the attempt after this one, unless that is no longer wanted, and repeat its failed children."""
    for row in _EARLIER(connection, run=run, requested=requested):
        values = dict(zip((*_KEPT, "attempt", "first_id", "owed"), row, strict=True))
        values |= {"created_at": now, "ready_at": at, "failures": failures, "requested": requested}
        for added, _ in add(connection, values | {"crashes": crashes}, conflict=PASS_OVER):
            # A crash is no reason to repeat a child that has failed for good.
            for child, its_failures in (
                () if crashes else _FAILED_CHILDREN(connection, run=values["first_id"])
            ):
                _RESOLVE(connection, run=child)
                again(connection, child, now, at, its_failures, requested=True)
            return added
    return None


def last_id(connection: sa.Connection) -> int:
    return int(_LAST_ID(connection)[0][0])


@cache
def _insert(shared: tuple[str, ...], columns: tuple[str, ...], conflict: str, returning: bool) -> Prepared:
    def typed(name: str, array: str = "") -> str:
        return f"CAST(:{name} AS {_TYPES.get(type(runs.c[name].type), 'bigint')}{array})"

    into = f"INSERT INTO scheduler_runs ({', '.join(shared + columns)})"
    unless, back = conflict and f"ON CONFLICT {conflict}", "RETURNING id, schedule" if returning else ""
    one = f"{into} VALUES ({', '.join(f':{name}' for name in shared + columns)}) {unless}"
    if not columns:
        return Prepared(f"{one} {back}", brief=True)
    lists = ", ".join(typed(name, "[]") for name in columns)
    return Prepared(
        f"{into} SELECT {', '.join(map(typed, shared))}, * FROM unnest({lists}) {unless} {back}", sqlite=one
    )
