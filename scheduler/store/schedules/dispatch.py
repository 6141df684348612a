"""Turns due ticks into rows of the ledger and moves their schedules on, in the caller's transaction."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from ...database import Instant, insert
from ...database.sql import among, once_per_dialect
from ...declaration import Job
from ...errors import describe_error
from ...log import log
from ...records import Row
from ...timing import Timing, too_late
from .. import wakeups
from ..runs import overlap
from ..runs.attempts import Claim, Queue, call_off
from ..tables import LOCKED, WAITING, runs, schedules
from . import due, ticks

DOWNTIME = timedelta(minutes=1)
"""A tick that is found this late had no server to find it."""
MOST_LINED_UP = 1_000
"""Ticks of `catch_up="all"` in one transaction. The rest stay due."""

r, s = runs.c, schedules.c
_tick = sa.bindparam("due_tick", type_=Instant)

_ADVANCE = schedules.update().where(among(s.key, "keys"))
_LATER_TICK = "It gave way to a later tick."


class Dispatch:
    """Given a process's free slots, so many runs begin as its claims, which saves writing them twice."""

    def __init__(
        self,
        connection: sa.Connection,
        now: datetime,
        jobs: Mapping[str, Job],
        process: str = "",
        slots: int = 0,
        up_since: datetime | None = None,
    ) -> None:
        self._connection, self._now, self._jobs = connection, now, jobs
        self._process, self._slots = process, slots
        self.down_until = max(now - DOWNTIME, min(up_since, now)) if up_since else now - DOWNTIME
        self._gaps: list[dict[str, Any]] = []
        self._to_run: dict[tuple[datetime, datetime, str, bool], list[str]] = defaultdict(list)
        self._to_line_up: list[dict[str, Any]] = []
        self._to_advance: dict[tuple[Any, ...], list[str]] = defaultdict(list)
        self.more = False
        """Ticks have been left due."""

    def account_for(self, groups: Iterable[due.Group]) -> list[Claim]:
        connection = self._connection
        claims: list[Claim] = []
        for group in groups:
            self._plan(group)
        if self._gaps:
            connection.execute(_extend_gap(connection), self._gaps)
        for (tick, start_at, job, pooled), keys in self._to_run.items():
            free = self._slots - len(claims)
            if not free or start_at != tick or self._jobs[job].limit:
                free = 0
            rows = self._write_runs(tick, start_at, keys[:free], "running")
            queue: Queue = "pool" if pooled else "declared"
            started = [Claim(run, job, key, tick, 1, False, queue, args, tick) for run, key, args in rows]
            claims += started
            if len(started) + len([*self._write_runs(tick, start_at, keys[free:], "queued")]) < len(keys):
                connection.execute(_skip_unqueued(connection), {"due_tick": tick, "keys": keys})
        if self._to_line_up:
            connection.execute(_line_up(connection), self._to_line_up)
            overlap.move_up(connection, self._now, self._jobs, {row["one"] for row in self._to_line_up})
        for (next_tick, upcoming, status, start), keys in self._to_advance.items():
            values = {
                "next_tick": next_tick,
                "upcoming": upcoming,
                "stretch_status": status,
                "stretch_start": start,
            }
            connection.execute(_ADVANCE, values | {"computed_at": self._now, "keys": keys})
        return claims

    def _write_runs(self, tick: datetime, start_at: datetime, keys: list[str], status: str) -> Iterable[Row]:
        if not keys:
            return []
        claim = (self._process, self._now) if status == "running" else (None, None)
        values = {
            "due_tick": tick,
            "ready": start_at,
            "keys": keys,
            "as_status": status,
            "me": claim[0],
            "now": claim[1],
        }
        return self._connection.execute(_queue(self._connection), values).all()

    def _plan(self, group: due.Group) -> None:
        job, first, key = self._jobs.get(group.job), group.next_tick, group.keys[0]
        replaying = group.replay_until is not None and first < group.replay_until
        try:
            due.check_args(group)
            timing = Timing.read(group.cron, group.timezone, group.extras)
            if group.keys[1:] and (replaying or timing.jitter or overlap.lines_up(job)):
                return self._plan_singly(group)
            if job and job.every_tick and not group.paused and len(self._to_line_up) >= MOST_LINED_UP:
                self.more = True
                return None
            plan = self._ticks(group, timing, "paused" if group.paused else None, replaying)
        except (ValueError, TypeError, OverflowError, StopIteration, RecursionError) as error:
            return self._plan_singly(group) if group.keys[1:] else set_aside(self._connection, key, error)

        move = overlap.decide(job, self._holder(group)) if plan.runs else "start"
        if move == "displace" and group.keys[1:]:
            return self._plan_singly(group)
        if move == "skip" or (
            move != "start" and not self._make_way(group, move) and not overlap.lines_up(job)
        ):
            # Whatever holds the lock now, it is not why the ticks of downtime did not run.
            obstacle = "missed" if first <= self.down_until else "skipped"
            plan = self._ticks(group, timing, obstacle, replaying)
        self._note(group, timing, plan, replaying)
        return None

    def _ticks(self, group: due.Group, timing: Timing, obstacle: str | None, replaying: bool) -> ticks.Plan:
        job, first, key, now = self._jobs.get(group.job), group.next_tick, group.keys[0], self._now
        if job and job.every_tick and not obstacle:
            plan = ticks.plan_all(timing, first, now, MOST_LINED_UP)
        else:
            plan = ticks.plan(timing, key, first, now, obstacle, job.catch_up if job else None)
        return (
            ticks.without(plan, timing, _recorded(self._connection, key, first, now)) if replaying else plan
        )

    def _holder(self, group: due.Group) -> overlap.Holder | None:
        if group.holder != "first" or group.waits_since is None:
            return group.holder
        job = self._jobs.get(group.job)
        after_downtime = group.next_tick <= self.down_until
        return (
            "stale"
            if after_downtime or too_late(group.waits_since, self._now, job.catch_up if job else None)
            else "first"
        )

    def _make_way(self, group: due.Group, move: overlap.Move) -> bool:
        """Says whether the lock is free now. On PostgreSQL another process may just have claimed the run."""
        connection, now, its = self._connection, self._now, r.schedule == group.keys[0]
        if move == "cancel":
            connection.execute(runs.update().where(its, LOCKED, r.cancel_at.is_(None)).values(cancel_at=now))
            wakeups.notify(connection)
            self.more = True
        if move != "displace":
            return False
        if group.holder == "retry":
            return bool(call_off(connection, now, "skipped", overlap.GAVE_WAY, its, WAITING))
        status = "missed" if self._holder(group) == "stale" else "skipped"
        if called_off := call_off(connection, now, status, _LATER_TICK, its, WAITING):
            _log_gap(group, ticks.Gap(status, since := group.waits_since or now, since))
        return bool(called_off)

    def _note(self, group: due.Group, timing: Timing, plan: ticks.Plan, replaying: bool) -> None:
        job, first, key = self._jobs.get(group.job), group.next_tick, group.keys[0]
        status, start = group.stretch_status, group.stretch_start
        for gap in plan.gaps:
            if (gap.status, gap.first) != (status, first):
                status, start = gap.status, gap.first
            row = {"job": group.job, "pooled": group.pooled, "status": status, "attempt": 0, "tick": start}
            self._gaps += [row | {"schedule": key, "last_tick": gap.last} for key in group.keys]
            _log_gap(group, gap)
        for tick in plan.runs:
            start_at = tick + timing.delay(key, tick)
            if not (job and overlap.lines_up(job)):
                self._to_run[tick, start_at, group.job, group.pooled] += group.keys
                continue
            if not job.every_tick and call_off(
                self._connection, self._now, "skipped", _LATER_TICK, r.schedule == key, overlap.BEHIND
            ):
                log.warning("tick.skipped", job=group.job, schedule=key, gave_way_to=tick.isoformat())
            self._to_line_up.append({"one": key, "due_tick": tick, "ready": start_at, "now": self._now})
        if plan.runs or not plan.gaps or (replaying and timing.after(plan.gaps[-1].last) != plan.next_tick):
            status = start = None
        self.more |= bool(plan.next_tick and plan.next_tick <= self._now)
        self._to_advance[*due.next_columns(group.extras, plan.next_tick).values(), status, start] += (
            group.keys
        )

    def _plan_singly(self, group: due.Group) -> None:
        for key in group.keys:
            for single in due.of_key(self._connection, key, self._now):
                self._plan(single)


def settle(connection: sa.Connection, key: str, now: datetime, jobs: Mapping[str, Job]) -> None:
    """Record what is due of a locked schedule, before it is changed."""
    while groups := due.of_key(connection, key, now):
        Dispatch(connection, now, jobs).account_for(groups)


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
    values |= {
        "tick": _tick,
        "start_at": sa.bindparam("ready", type_=Instant),
        "attempt": sa.text("1"),
        "flag": sa.true(),
    }
    values["status"] = sa.bindparam("as_status", type_=sa.Text)
    values |= {"process": sa.bindparam("me", type_=sa.Text), "started_at": sa.bindparam("now", type_=Instant)}
    rows = sa.select(*values.values()).where(among(s.key, "keys"))
    statement = insert(connection, runs).from_select(list(values), rows).on_conflict_do_nothing()
    return statement.returning(runs.c.id, runs.c.schedule, runs.c.args)


@once_per_dialect
def _line_up(connection: sa.Connection) -> sa.Executable:
    ready, now = (sa.bindparam(name, type_=Instant) for name in ("ready", "now"))
    values: dict[str, Any] = {
        "schedule": s.key,
        "job": s.job,
        "args": s.args,
        "pooled": s.pooled,
        "tick": _tick,
    }
    values |= {"ready_at": ready, "last_tick": now, "attempt": sa.text("1"), "status": sa.text("'queued'")}
    rows = sa.select(*values.values()).where(s.key == sa.bindparam("one"))
    return insert(connection, runs).from_select(list(values), rows).on_conflict_do_nothing()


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
