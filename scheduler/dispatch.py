"""Turns due ticks into rows of the ledger and moves their schedules on, in the caller's transaction."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from scheduler import ticks
from scheduler.cron import Cron
from scheduler.database import Instant, insert
from scheduler.declaration import Job
from scheduler.errors import describe_error
from scheduler.log import log
from scheduler.records import Row
from scheduler.sql import among, once_per_dialect
from scheduler.tables import FLAGGED, QUEUED, READABLE, runs, schedules

BATCH = 500

s = schedules.c
_tick = sa.bindparam("due_tick", type_=Instant)
_now = sa.bindparam("now", type_=Instant)

_STATE = (
    sa.select(s.key, s.job, s.cron, s.timezone, s.args, s.next_tick, s.paused_at, s.replay_until)
    .add_columns(s.stretch_status, s.stretch_start, s.pooled)
    .add_columns(sa.case((QUEUED, runs.c.attempt), else_=sa.cast(runs.c.flag, sa.Integer)).label("holder"))
    .outerjoin(runs, sa.and_(runs.c.schedule == s.key, FLAGGED))
    .where(READABLE, s.next_tick <= _now)
)
"""`holder` is NULL without a running flag, and over 1 if the flag is that of a waiting retry."""

_DUE = (
    _STATE.where(sa.or_(runs.c.process.is_(None), among(runs.c.process, "alive")))
    .where(s.pooled == sa.bindparam("in_pool"), among(s.job, "jobs"))
    .order_by(s.next_tick)
    .limit(sa.literal_column(str(BATCH)))
    .with_for_update(of=schedules, skip_locked=True)
)
_ONE = _STATE.where(s.key == sa.bindparam("one"))
_ADVANCE = schedules.update().where(among(s.key, "keys")).values(computed_at=_now)


def queue_due(
    connection: sa.Connection, now: datetime, jobs: Mapping[str, Job], alive: Sequence[str], *, pooled: bool
) -> bool:
    """Handle one batch of a lane's due schedules for these jobs, and say whether more may be due.

    A tick that meets the flag of a process that is not known to be `alive` stays due.
    """
    rows = connection.execute(_DUE, {"now": now, "in_pool": pooled, "jobs": jobs, "alive": alive}).all()
    _account(connection, rows, now, jobs)
    return len(rows) == BATCH


def queue_one(connection: sa.Connection, key: str, now: datetime, jobs: Mapping[str, Job]) -> None:
    """Record what is due of a locked schedule, before it is changed."""
    _account(connection, connection.execute(_ONE, {"now": now, "one": key}).all(), now, jobs)


def call_off(connection: sa.Connection, key: str, status: str, why: str, *, from_attempt: int = 1) -> bool:
    """End a schedule's run if that is still waiting."""
    waiting = runs.update().where(runs.c.schedule == key, FLAGGED, runs.c.process.is_(None))
    waiting = waiting.where(runs.c.attempt >= from_attempt)
    return bool(connection.execute(waiting.values(status=status, flag=None, error=why)).rowcount)


def set_aside(connection: sa.Connection, key: str, error: Exception) -> None:
    log.error("schedule.unreadable", schedule=key, error=describe_error(error))
    connection.execute(schedules.update().where(s.key == key).values(unreadable=describe_error(error)))


def _account(connection: sa.Connection, rows: Sequence[Row], now: datetime, jobs: Mapping[str, Job]) -> None:
    # Schedules that fall due together mostly share their ticks, so each statement serves a group of them.
    to_run: dict[datetime, list[str]] = defaultdict(list)
    to_advance: dict[tuple[datetime, str | None, datetime | None], list[str]] = defaultdict(list)
    stretches: list[dict[str, Any]] = []
    plans: dict[tuple[Any, ...], ticks.Plan] = {}

    for key, job, text, zone, args, first, paused_at, replay_until, status, start, pooled, holder in rows:
        obstacle = "paused" if paused_at else None
        if holder and not obstacle:
            gave_way = holder > 1 and call_off(connection, key, "skipped", _GAVE_WAY, from_attempt=2)
            obstacle = None if gave_way else "skipped"
        try:
            if args:
                dict(json.loads(args))
            if (due := plans.get(case := (job, text, zone, first, obstacle))) is None:
                catch_up = jobs[job].catch_up if job in jobs else None
                due = plans[case] = ticks.plan(Cron.parse(text, zone), first, now, obstacle, catch_up)
        except (ValueError, TypeError, OverflowError, StopIteration) as error:
            set_aside(connection, key, error)
            continue
        if replay_until and first < replay_until:
            due = ticks.without(due, Cron.parse(text, zone), _recorded(connection, key, first, now))

        for stretch in due.stretches:
            if (stretch.status, stretch.first) != (status, first):
                status, start = stretch.status, stretch.first
            row = {"schedule": key, "job": job, "pooled": pooled, "status": status, "attempt": 0}
            stretches.append(row | {"tick": start, "last_tick": stretch.last})
            _log_stretch(key, job, stretch)
        if due.run:
            to_run[due.run].append(key)
        if due.run or not due.stretches or (replay_until and _is_cut_short(due, text, zone)):
            status = start = None
        to_advance[due.next_tick, status, start].append(key)

    if stretches:
        connection.execute(_extend_stretch(connection), stretches)
    for tick, keys in to_run.items():
        values = {"due_tick": tick, "keys": keys}
        if connection.execute(_queue(connection), values).rowcount < len(keys):
            connection.execute(_skip_unqueued(connection), values)
    for (next_tick, status, start), keys in to_advance.items():
        values = {"next_tick": next_tick, "stretch_status": status, "stretch_start": start}
        connection.execute(_ADVANCE, values | {"now": now, "keys": keys})


_GAVE_WAY = "The retry gave way to the next tick."


def _is_cut_short(due: ticks.Plan, text: str, zone: str) -> bool:
    return Cron.parse(text, zone).after(due.stretches[-1].last) != due.next_tick


def _log_stretch(key: str, job: str, stretch: ticks.Stretch) -> None:
    if stretch.status != "paused":
        first, last = stretch.first.isoformat(), stretch.last.isoformat()
        log.warning(f"tick.{stretch.status}", job=job, schedule=key, tick=first, last_tick=last)


def _recorded(
    connection: sa.Connection, key: str, first: datetime, now: datetime
) -> list[tuple[datetime, datetime]]:
    ran = sa.select(runs.c.tick, runs.c.tick).where(runs.c.schedule == key, runs.c.tick.between(first, now))
    pruned = sa.select(s.pruned_from, s.pruned_through).where(s.key == key, s.pruned_from.is_not(None))
    ran = ran.where(runs.c.attempt == 1, ~runs.c.manual)
    return [(low, high) for query in (ran, pruned) for low, high in connection.execute(query)]


@once_per_dialect
def _queue(connection: sa.Connection) -> sa.Executable:
    constants = (sa.text("1"), sa.text("'queued'"), sa.true())
    due = sa.select(s.key, s.job, s.args, s.pooled, _tick, _tick.label("start_at"), *constants)
    columns = ["schedule", "job", "args", "pooled", "tick", "start_at", "attempt", "status", "flag"]
    statement = insert(connection, runs).from_select(columns, due.where(among(s.key, "keys")))
    return statement.on_conflict_do_nothing().execution_options(preserve_rowcount=True)


@once_per_dialect
def _skip_unqueued(connection: sa.Connection) -> sa.Executable:
    """On PostgreSQL a manual run or a retry can take the flag between the query for due ticks and this."""
    has_row = sa.exists().where(runs.c.schedule == s.key, runs.c.tick == _tick)
    constants = (sa.text("0"), sa.text("'skipped'"))
    lost = sa.select(s.key, s.job, s.pooled, _tick, _tick.label("last_tick"), *constants)
    columns = ["schedule", "job", "pooled", "tick", "last_tick", "attempt", "status"]
    return runs.insert().from_select(columns, lost.where(among(s.key, "keys"), ~has_row))


@once_per_dialect
def _extend_stretch(connection: sa.Connection) -> sa.Executable:
    statement = insert(connection, runs)
    return statement.on_conflict_do_update(
        index_elements=["schedule", "tick", "attempt"], set_={"last_tick": statement.excluded.last_tick}
    )
