"""What the engine and the store say to each other about a run, and what several parts do to one."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from ...database import Instant, insert
from ...database.sql import once_per_dialect
from ..tables import runs, schedules

r, s = runs.c, schedules.c

NEWER_RUN = "The retry gave way to a newer run of its key."
_SAME = ("schedule", "job", "tick", "manual", "pooled", "args", "origin", "key")

Queue = Literal["declared", "pool", "backfill"]


class Claim(NamedTuple):
    id: int
    job: str
    schedule: str
    tick: datetime
    attempt: int
    manual: bool
    queue: Queue
    args: str | None
    ready_at: datetime
    """From when it could have started."""
    origin: str = "schedule"
    failures: int = 0
    """Of its earlier attempts. An interruption is none."""
    keyed: bool = False
    requested: bool = False


class Result(NamedTuple):
    started_at: datetime
    status: str
    duration_ms: int
    metrics: str | None = None
    error: str | None = None
    stack: str | None = None
    bad_rows: int = 0
    progress: str | None = None
    retry_at: datetime | None = None
    stuck: bool = False
    """The work goes on, so the run keeps its lock. Another result follows when it stops."""


Ended = tuple[Claim, Result]

STILL_WANTED = sa.or_(
    r.origin == "enqueued",
    r.manual & (r.schedule == r.job),
    sa.exists().where(
        s.key == r.schedule,
        s.job == r.job,
        s.args.is_not_distinct_from(r.args),
        sa.func.coalesce(s.since_run, 0) < sa.func.coalesce(r.first_id, r.id),
        r.manual | (r.origin == "backfill") | s.paused_at.is_(None),
    ),
)
"""Its schedule has been neither paused, replaced nor deleted, so another attempt may follow."""


def call_off(connection: sa.Connection, now: datetime, status: str, why: str, *which: Any) -> int:
    """End those of these runs that still wait."""
    # With `|| ''` the conditions in `which` choose the index, and not that of all queued runs.
    waiting = runs.update().where(r.status + "" == "queued", *which)
    return connection.execute(waiting.values(status=status, flag=None, error=why, called_off_at=now)).rowcount


def queue_again(
    connection: sa.Connection, run: int, at: datetime, failures: int, *, requested: bool = False
) -> int | None:
    """Queue the attempt after this one. None if it is no longer wanted, or another run has its place."""
    values = {"run": run, "at": at, "so_far": failures, "asked": requested}
    queued: int | None = connection.scalar(_again(connection), values)
    return queued


def give_way(connection: sa.Connection, run: int, now: datetime) -> None:
    """Record that the attempt after this one does not follow, because a newer run waits under its key."""
    values: dict[str, Any] = {name: r[name] for name in _SAME}
    values |= {
        "attempt": r.attempt + 1,
        "first_id": sa.func.coalesce(r.first_id, r.id),
        "status": sa.literal("skipped"),
    }
    values |= {"error": sa.literal(NEWER_RUN), "called_off_at": sa.literal(now, Instant)}
    connection.execute(
        runs.insert().from_select(list(values), sa.select(*values.values()).where(r.id == run))
    )


def each_value(connection: sa.Connection, column: sa.Column[str], *conditions: Any) -> Iterator[str]:
    """The distinct values of an index's next column, without reading the million rows that may share one."""
    following = sa.select(column).where(*conditions, column > sa.bindparam("after")).order_by(column).limit(1)
    value: str | None = ""
    while value := connection.scalar(following, {"after": value}):
        yield value


@once_per_dialect
def _again(connection: sa.Connection) -> sa.Executable:
    at, asked = (
        sa.cast(sa.bindparam("at", type_=Instant), sa.BigInteger),
        sa.bindparam("asked", type_=sa.Boolean),
    )
    locks = r.origin == "schedule"
    values: dict[str, Any] = {name: r[name] for name in _SAME}
    values |= {
        "attempt": r.attempt + 1,
        "status": sa.literal_column("'queued'"),
        "flag": sa.case((locks, sa.true())),
        "start_at": sa.case((locks, at)),
        "ready_at": sa.case((~locks, at)),
        "last_tick": sa.case((~locks, at)),
        "first_id": sa.func.coalesce(r.first_id, r.id),
        "failures": sa.bindparam("so_far", type_=sa.Integer),
        "requested": asked,
    }
    again = sa.select(*(value.label(name) for name, value in values.items()))
    again = again.where(r.id == sa.bindparam("run"), asked | STILL_WANTED)
    return insert(connection, runs).from_select(list(values), again).on_conflict_do_nothing().returning(r.id)
