"""Finds the schedules whose next tick has come, in groups that are alike in all but key and arguments."""

import json
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from scheduler.database import Instant
from scheduler.store.sql import among, gathered
from scheduler.store.tables import LOCKED, QUEUED, READABLE, runs, schedules

BATCH = 500

s = schedules.c


class Group(NamedTuple):
    job: str
    cron: str
    timezone: str
    pooled: bool
    next_tick: datetime
    paused: bool
    replay_until: datetime | None
    stretch_status: str | None
    stretch_start: datetime | None
    locked: bool
    """One of its runs holds the overlap lock."""
    retry_waits: bool
    keys: list[str]
    args: str | None
    """Of all, joined by commas."""


_DERIVED = {
    "paused": s.paused_at.is_not(None),
    "locked": runs.c.id.is_not(None),
    "retry_waits": sa.case((sa.and_(QUEUED, runs.c.attempt > 1), sa.true()), else_=sa.false()),
}
_SHARED = Group._fields[:-2]
_DUE = (
    sa.select(
        s.key, s.args, *(_DERIVED[name].label(name) if name in _DERIVED else s[name] for name in _SHARED)
    )
    .outerjoin(runs, sa.and_(runs.c.schedule == s.key, LOCKED))
    .where(READABLE, s.next_tick <= sa.bindparam("now", type_=Instant))
)


def _grouped(due: sa.Subquery) -> sa.Executable:
    shared = [due.c[name] for name in _SHARED]
    groups = sa.select(*shared, gathered(due.c.key), sa.func.aggregate_strings(due.c.args, ","))
    return groups.group_by(*shared).order_by(due.c.next_tick)


_IN_QUEUE = _grouped(
    _DUE.where(sa.or_(runs.c.process.is_(None), among(runs.c.process, "alive")))
    .where(s.pooled == sa.bindparam("in_pool"), among(s.job, "jobs"))
    .order_by(s.next_tick)
    .limit(sa.literal_column(str(BATCH)))
    .with_for_update(of=schedules, skip_locked=True)
    .subquery()
)
_ONE = _grouped(_DUE.where(s.key == sa.bindparam("one")).subquery())


def in_queue(
    connection: sa.Connection, now: datetime, jobs: Collection[str], alive: Sequence[str], *, pooled: bool
) -> list[Group]:
    """Locks one batch. A tick that meets the lock of a process that is not known to be `alive` stays due."""
    values = {"now": now, "in_pool": pooled, "jobs": jobs, "alive": alive}
    return [Group._make(row) for row in connection.execute(_IN_QUEUE, values)]


def of_key(connection: sa.Connection, key: str, now: datetime) -> list[Group]:
    return [Group._make(row) for row in connection.execute(_ONE, {"now": now, "one": key})]


def check_args(group: Group) -> None:
    kinds = json.loads(f"[{group.args or ''}]", object_hook=type)
    if kinds.count(dict) < len(kinds):
        raise ValueError("the arguments are not a JSON object")
