"""Turns due ticks into rows of the ledger and moves their schedules on, in the caller's transaction."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from scheduler.cron import Cron
from scheduler.database import Instant, insert
from scheduler.declaration import Job
from scheduler.errors import describe_error
from scheduler.log import log
from scheduler.records import Row
from scheduler.store import due, ticks
from scheduler.store.runs import Claim
from scheduler.store.sql import among, once_per_dialect
from scheduler.store.tables import WAITING, runs, schedules

s = schedules.c
_tick = sa.bindparam("due_tick", type_=Instant)

_ADVANCE = schedules.update().where(among(s.key, "keys"))
_GAVE_WAY = "The retry gave way to the next tick."


class Dispatch:
    """Given a process's free slots, so many runs begin as its claims, which saves writing them twice."""

    def __init__(
        self,
        connection: sa.Connection,
        now: datetime,
        jobs: Mapping[str, Job],
        process: str = "",
        slots: int = 0,
    ) -> None:
        self._connection, self._now, self._jobs = connection, now, jobs
        self._process, self._slots = process, slots
        self._gaps: list[dict[str, Any]] = []
        self._to_run: dict[tuple[datetime, str, bool], list[str]] = defaultdict(list)
        self._to_advance: dict[tuple[datetime, str | None, datetime | None], list[str]] = defaultdict(list)

    def account_for(self, groups: Iterable[due.Group]) -> list[Claim]:
        connection = self._connection
        claims: list[Claim] = []
        for group in groups:
            self._plan(group)
        if self._gaps:
            connection.execute(_extend_gap(connection), self._gaps)
        for (tick, job, pooled), keys in self._to_run.items():
            free = self._slots - len(claims)
            rows = self._write_runs(tick, keys[:free], "running")
            started = [Claim(run, job, key, tick, 1, False, pooled, args) for run, key, args in rows]
            claims += started
            if len(started) + len([*self._write_runs(tick, keys[free:], "queued")]) < len(keys):
                connection.execute(_skip_unqueued(connection), {"due_tick": tick, "keys": keys})
        for (next_tick, status, start), keys in self._to_advance.items():
            values = {"next_tick": next_tick, "stretch_status": status, "stretch_start": start}
            connection.execute(_ADVANCE, values | {"computed_at": self._now, "keys": keys})
        return claims

    def _write_runs(self, tick: datetime, keys: list[str], status: str) -> Iterable[Row]:
        if not keys:
            return []
        claim = (self._process, self._now) if status == "running" else (None, None)
        values = {"due_tick": tick, "keys": keys, "as_status": status, "me": claim[0], "now": claim[1]}
        return self._connection.execute(_queue(self._connection), values)

    def _plan(self, group: due.Group) -> None:
        connection, now, first, key = self._connection, self._now, group.next_tick, group.keys[0]
        replaying = group.replay_until is not None and first < group.replay_until
        retry_waits = not group.paused and group.retry_waits
        if (replaying or retry_waits) and group.keys[1:]:
            self._plan_singly(group)
            return

        obstacle = "paused" if group.paused else "skipped" if group.locked else None
        if retry_waits and call_off(connection, key, "skipped", _GAVE_WAY, from_attempt=2):
            obstacle = None
        try:
            due.check_args(group)
            cron, job = Cron.parse(group.cron, group.timezone), self._jobs.get(group.job)
            plan = ticks.plan(cron, first, now, obstacle, job.catch_up if job else None)
        except (ValueError, TypeError, OverflowError, StopIteration) as error:
            if group.keys[1:]:
                self._plan_singly(group)
            else:
                set_aside(connection, key, error)
            return
        if replaying:
            plan = ticks.without(plan, cron, _recorded(connection, key, first, now))

        status, start = group.stretch_status, group.stretch_start
        for gap in plan.gaps:
            if (gap.status, gap.first) != (status, first):
                status, start = gap.status, gap.first
            row = {"job": group.job, "pooled": group.pooled, "status": status, "attempt": 0, "tick": start}
            self._gaps += [row | {"schedule": key, "last_tick": gap.last} for key in group.keys]
            _log_gap(group, gap)
        if plan.run:
            self._to_run[plan.run, group.job, group.pooled] += group.keys
        if plan.run or not plan.gaps or (replaying and cron.after(plan.gaps[-1].last) != plan.next_tick):
            status = start = None
        self._to_advance[plan.next_tick, status, start] += group.keys

    def _plan_singly(self, group: due.Group) -> None:
        for key in group.keys:
            for single in due.of_key(self._connection, key, self._now):
                self._plan(single)


def queue_one(connection: sa.Connection, key: str, now: datetime, jobs: Mapping[str, Job]) -> None:
    """Record what is due of a locked schedule, before it is changed."""
    Dispatch(connection, now, jobs).account_for(due.of_key(connection, key, now))


def call_off(connection: sa.Connection, key: str, status: str, why: str, *, from_attempt: int = 1) -> bool:
    """End a schedule's run if that is still waiting."""
    waiting = runs.update().where(runs.c.schedule == key, WAITING)
    waiting = waiting.where(runs.c.attempt >= from_attempt)
    return bool(connection.execute(waiting.values(status=status, flag=None, error=why)).rowcount)


def set_aside(connection: sa.Connection, key: str, error: Exception) -> None:
    log.error("schedule.unreadable", schedule=key, error=describe_error(error))
    connection.execute(schedules.update().where(s.key == key).values(unreadable=describe_error(error)))


def _log_gap(group: due.Group, gap: ticks.Gap) -> None:
    first, last = gap.first.isoformat(), gap.last.isoformat()
    event = {"skipped": "tick.skipped", "missed": "tick.missed"}.get(gap.status, "")
    for key in group.keys if event else ():
        log.warning(event, job=group.job, schedule=key, tick=first, last_tick=last)


def _recorded(
    connection: sa.Connection, key: str, first: datetime, now: datetime
) -> list[tuple[datetime, datetime]]:
    ran = sa.select(runs.c.tick, runs.c.tick).where(runs.c.schedule == key, runs.c.tick.between(first, now))
    pruned = sa.select(s.pruned_from, s.pruned_through).where(s.key == key, s.pruned_from.is_not(None))
    ran = ran.where(runs.c.attempt == 1, ~runs.c.manual)
    return [(low, high) for query in (ran, pruned) for low, high in connection.execute(query)]


@once_per_dialect
def _queue(connection: sa.Connection) -> sa.Executable:
    values: dict[str, Any] = {"schedule": s.key, "job": s.job, "args": s.args, "pooled": s.pooled}
    values |= {"tick": _tick, "start_at": _tick.label("start_at"), "attempt": sa.text("1"), "flag": sa.true()}
    values["status"] = sa.bindparam("as_status", type_=sa.Text)
    values |= {"process": sa.bindparam("me", type_=sa.Text), "started_at": sa.bindparam("now", type_=Instant)}
    rows = sa.select(*values.values()).where(among(s.key, "keys"))
    statement = insert(connection, runs).from_select(list(values), rows).on_conflict_do_nothing()
    return statement.returning(runs.c.id, runs.c.schedule, runs.c.args)


@once_per_dialect
def _skip_unqueued(connection: sa.Connection) -> sa.Executable:
    """On PostgreSQL a manual run or a retry can take the lock between the query for due ticks and this."""
    has_row = sa.exists().where(runs.c.schedule == s.key, runs.c.tick == _tick)
    constants = (sa.text("0"), sa.text("'skipped'"))
    lost = sa.select(s.key, s.job, s.pooled, _tick, _tick.label("last_tick"), *constants)
    columns = ["schedule", "job", "pooled", "tick", "last_tick", "attempt", "status"]
    return runs.insert().from_select(columns, lost.where(among(s.key, "keys"), ~has_row))


@once_per_dialect
def _extend_gap(connection: sa.Connection) -> sa.Executable:
    statement = insert(connection, runs)
    return statement.on_conflict_do_update(
        index_elements=["schedule", "tick", "attempt"], set_={"last_tick": statement.excluded.last_tick}
    )
