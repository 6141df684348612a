"""Finds the schedules whose next tick has come, in groups that are alike in all but key and arguments."""

import json
from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import compress
from typing import Any, NamedTuple

import sqlalchemy as sa

from ...database import Instant
from ...database.prepared import Prepared
from ...database.sql import among, gathered, joined
from ...records import NEVER
from ..runs.overlap import Holder
from ..tables import LOCKED, NEXT_TICKS, runs, schedules

BATCH = 500

r, s = runs.c, schedules.c


class Group(NamedTuple):
    job: str
    cron: str
    timezone: str
    extras: str | None
    pooled: bool
    next_tick: datetime
    paused: bool
    replay_until: datetime | None
    stretch_status: str | None
    stretch_start: datetime | None
    holder: Holder | None
    """What has the overlap lock."""
    waits_since: datetime | None
    keys: list[str]
    args: str | None
    """Of all, joined by commas."""


_HOLDER = sa.literal_column(
    "CASE WHEN scheduler_runs.id IS NULL THEN NULL WHEN process IS NOT NULL THEN 'running' WHEN requested "
    "OR (manual AND attempt = 1) THEN 'requested' WHEN attempt = 1 THEN 'first' ELSE 'retry' END",
    sa.Text,
)
_SHARED = Group._fields[:-2]


def _due(tick: sa.Column[datetime], indexed: sa.TextClause) -> sa.Select[Any]:
    derived: dict[str, Any] = {
        "extras": s.extras if tick is s.upcoming else sa.cast(sa.null(), sa.Text),
        "next_tick": tick,
        "paused": s.paused_at.is_not(None),
        "holder": _HOLDER,
        "waits_since": sa.case((r.process.is_(None), r.start_at)),
    }
    columns = (derived[name].label(name) if name in derived else s[name] for name in _SHARED)
    due = sa.select(s.key, s.args, *columns).outerjoin(runs, sa.and_(r.schedule == s.key, LOCKED))
    return due.where(indexed, tick <= sa.bindparam("now", type_=Instant))


def _grouped(due: sa.Subquery) -> sa.Executable:
    shared = [due.c[name] for name in _SHARED]
    groups = sa.select(*shared, gathered(due.c.key), joined(due.c.args))
    return groups.group_by(*shared).order_by(due.c.next_tick)


_ANY = Prepared(
    "SELECT "
    + ", ".join(
        f"(SELECT 1 FROM scheduler_schedules WHERE {indexed} AND pooled = :pooled AND {tick.name} <= :now "
        f"ORDER BY {tick.name} LIMIT 1)"
        for tick, indexed in NEXT_TICKS
    )
)
_IN_QUEUE = [
    _grouped(
        _due(tick, indexed)
        .where(sa.or_(r.process.is_(None), among(r.process, "alive")))
        .where(s.pooled == sa.bindparam("in_pool"), among(s.job, "jobs"))
        .order_by(tick)
        .limit(sa.literal_column(str(BATCH)))
        .with_for_update(of=schedules, skip_locked=True)
        .subquery()
    )
    for tick, indexed in NEXT_TICKS
]
_ONE = [_grouped(_due(*column).where(s.key == sa.bindparam("one")).subquery()) for column in NEXT_TICKS]


def in_queue(
    connection: sa.Connection, now: datetime, jobs: Collection[str], alive: Sequence[str], *, pooled: bool
) -> list[Group]:
    """Locks one batch. A tick that meets the lock of a process that is not known to be `alive` stays due."""
    values = {"now": now, "in_pool": pooled, "jobs": jobs, "alive": alive}
    queries = compress(_IN_QUEUE, _ANY(connection, now=now, pooled=pooled)[0])
    return [Group._make(row) for query in queries for row in connection.execute(query, values)]


def of_key(connection: sa.Connection, key: str, now: datetime) -> list[Group]:
    return [Group._make(row) for query in _ONE for row in connection.execute(query, {"now": now, "one": key})]


def next_columns(extras: str | None, tick: datetime | None) -> dict[str, datetime | None]:
    """How a schedule's next tick is stored."""
    return {"next_tick": NEVER, "upcoming": tick} if extras else {"next_tick": tick, "upcoming": None}


def check_args(group: Group) -> None:
    kinds = json.loads(f"[{group.args or ''}]", object_hook=type)
    if kinds.count(dict) < len(kinds):
        raise ValueError("the arguments are not a JSON object")
