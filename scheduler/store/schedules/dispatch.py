"""Turns due ticks into rows of the ledger and moves their schedules on, in the caller's transaction."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from ...database import micros
from ...database.prepared import Prepared
from ...declaration import Job
from ...errors import describe_error
from ...log import log
from ...timing import Timing
from ..runs import inserts, permits
from ..runs.attempts import Claim
from ..tables import DECLARED, DEFAULT, runs, schedules
from . import due, overlap, pruned, ticks

DOWNTIME = timedelta(minutes=1)
"""A tick that is found this late had no server to find it."""
MOST_LINED_UP = 1_000
"""Ticks of `catch_up="all"` in one transaction. The rest stay due."""

r, s = runs.c, schedules.c
_ADVANCE = Prepared(
    "UPDATE scheduler_schedules SET next_tick = :next_tick, gap_status = :status, gap_start = :start, "
    "computed_at = :now WHERE key IN :keys"
)


class Dispatch:
    """`room` says how many runs of a job and queue may begin as claims, and so be written only once."""

    def __init__(
        self,
        connection: sa.Connection,
        now: datetime,
        jobs: Mapping[str, Job],
        process: str = "",
        room: Callable[[str, str], int] = lambda job, queue: 0,
        started: Callable[[list[Claim]], object] = len,
        up_since: datetime | None = None,
    ) -> None:
        self._connection, self._now, self._jobs = connection, now, jobs
        self._process, self._room, self._started = process, room, started
        self.down_until = max(now - DOWNTIME, min(up_since, now)) if up_since else now - DOWNTIME
        self._to_run: dict[tuple[Any, ...], list[tuple[str, str | None]]] = defaultdict(list)
        self._to_advance: dict[tuple[Any, ...], list[str]] = defaultdict(list)
        self._lined_up = 0
        self.more = False
        """Ticks have been left due, or a run has been asked to stop."""
        self.queued = False
        """Runs have been left waiting."""

    def account_for(self, groups: Sequence[due.Group]) -> list[int]:
        """Returns their next ticks."""
        keys = [key for group in groups if not self._every_tick(group) for key, _ in group.members]
        lines = overlap.lines(self._connection, keys)
        for group in groups:
            self._plan(group, lines)
        for (name, declared, tick, ready_at, free), members in self._to_run.items():
            self._add_runs(name, declared, tick, ready_at, members, free=free)
        for (next_tick, status, start), keys in self._to_advance.items():
            _ADVANCE(
                self._connection, next_tick=next_tick, status=status, start=start, now=self._now, keys=keys
            )
        return [micros(tick) for tick, _, _ in self._to_advance if tick]

    def _plan(self, group: due.Group, lines: Mapping[str, list[overlap.Unfinished]]) -> None:
        job, first, (key, _) = self._jobs.get(group.job), group.next_tick, group.members[0]
        replaying = group.replay_until is not None and first < group.replay_until
        if group.members[1:] and lines and (busy := [each for each in group.members if each[0] in lines]):
            self._plan_singly(group._replace(members=busy), lines)
            free = [each for each in group.members if each[0] not in lines]
            return self._plan(group._replace(members=free), {}) if free else None
        if self._every_tick(group) and not group.paused and self._lined_up >= MOST_LINED_UP:
            self.more = True
            return None
        try:
            _check_args(group)
            timing = Timing.read(*group.timing)
            if group.members[1:] and (replaying or timing.jitter or self._every_tick(group)):
                return self._plan_singly(group, lines)
            plan = self._ticks(group, timing, "paused" if group.paused else None, replaying)
        except (ValueError, TypeError, OverflowError, StopIteration, RecursionError) as error:
            if group.members[1:]:
                return self._plan_singly(group, lines)
            return set_aside(self._connection, key, error)
        if plan.runs and key in lines:
            late = first <= self.down_until
            self.more |= bool(job and job.overlap == "replace")
            if not overlap.make_way(self._connection, self._now, job, lines[key], after_downtime=late):
                # Whatever holds the lock now, it is not why the ticks of downtime did not run.
                plan = self._ticks(group, timing, "missed" if late else "skipped", replaying)
        return self._note(
            group, timing, plan, replaying, free=key not in lines and not self._every_tick(group)
        )

    def _plan_singly(self, group: due.Group, lines: Mapping[str, list[overlap.Unfinished]]) -> None:
        for member in group.members:
            self._plan(group._replace(members=[member]), lines)

    def _every_tick(self, group: due.Group) -> bool:
        return group.job in self._jobs and self._jobs[group.job].every_tick

    def _ticks(self, group: due.Group, timing: Timing, obstacle: str | None, replaying: bool) -> ticks.Plan:
        job, first, key, now = self._jobs.get(group.job), group.next_tick, group.members[0][0], self._now
        if job and job.every_tick and not obstacle:
            plan = ticks.plan_all(timing, first, now, MOST_LINED_UP)
            self._lined_up += len(plan.runs)
        else:
            plan = ticks.plan(timing, key, first, now, obstacle, job.catch_up if job else None)
        return (
            ticks.without(plan, timing, _recorded(self._connection, key, first, now)) if replaying else plan
        )

    def _note(
        self, group: due.Group, timing: Timing, plan: ticks.Plan, replaying: bool, *, free: bool
    ) -> None:
        status, start, keys = group.gap_status, group.gap_start, [key for key, _ in group.members]
        for gap in plan.gaps:
            if (gap.status, gap.first) != (status, group.next_tick):
                status, start = gap.status, gap.first
            add_gaps(self._connection, self._now, group.job, keys, gap._replace(first=start or gap.first))
            span = {"tick": gap.first.isoformat(), "last_tick": gap.last.isoformat()}
            for key in keys if gap.status in overlap.EVENTS else ():
                log.warning(overlap.EVENTS[gap.status], job=group.job, schedule=key, **span)
        for tick in plan.runs:
            ready_at = tick + timing.delay(keys[0], tick)
            self._to_run[group.job, group.declared, tick, ready_at, free and ready_at == tick] += (
                group.members
            )
        if plan.runs or not plan.gaps or (replaying and timing.after(plan.gaps[-1].last) != plan.next_tick):
            status = start = None
        self.more |= bool(plan.next_tick and plan.next_tick <= self._now)
        self._to_advance[plan.next_tick, status, start] += keys

    def _add_runs(
        self,
        name: str,
        declared: bool,
        tick: datetime,
        ready_at: datetime,
        members: list[tuple[str, str | None]],
        *,
        free: bool,
    ) -> None:
        shared = inserts.placed(name, self._jobs.get(name), DECLARED if declared else DEFAULT)
        shared |= {"origin": "tick", "tick": tick, "ready_at": ready_at, "created_at": self._now}
        rows = [(args, key, permits.of_schedule(key)) for key, args in members]
        columns, room = ("args", "schedule", "lock"), self._room(name, shared["queue"]) if free else 0
        if room:
            running = shared | {"status": "running", "process": self._process, "started_at": self._now}
            added = inserts.add(self._connection, running, columns, rows[:room], conflict=inserts.PASS_OVER)
            by_key: dict[Any, tuple[Any, ...]] = {row[1]: row for row in rows[:room]}
            same: tuple[Any, ...] = (
                micros(tick),
                micros(tick),
                micros(self._now),
                shared["queue"],
                shared["priority"],
            )
            claims = [Claim(run, name, *by_key[key], *same) for run, key in added]
            permits.take(
                self._connection, self._now, [(claim.lock or "", 0, claim.id, None) for claim in claims]
            )
            self._started(claims)
        if rows[room:]:
            self.queued = True
            inserts.add(
                self._connection, shared, columns, rows[room:], conflict=inserts.PASS_OVER, returning=False
            )


def settle(connection: sa.Connection, key: str, now: datetime, jobs: Mapping[str, Job]) -> None:
    """Record what is due of a locked schedule, before it is changed."""
    while groups := due.of_key(connection, key, now):
        Dispatch(connection, now, jobs).account_for(groups)


def add_gaps(
    connection: sa.Connection,
    now: datetime,
    job: str,
    keys: list[str],
    gap: ticks.Gap,
    why: str | None = None,
) -> None:
    shared = inserts.placed(job, None) | {"origin": "tick", "attempt": 0, "status": gap.status, "note": why}
    shared |= {"tick": gap.first, "last_tick": gap.last, "ended_at": gap.last, "created_at": now}
    rows = [(key,) for key in keys]
    inserts.add(connection, shared, ("schedule",), rows, conflict=inserts.EXTEND_GAP, returning=False)


def set_aside(connection: sa.Connection, key: str, error: Exception) -> None:
    log.error("schedule.unreadable", schedule=key, error=describe_error(error))
    connection.execute(schedules.update().where(s.key == key).values(unreadable=describe_error(error)))


def _check_args(group: due.Group) -> None:
    kinds = json.loads(f"[{','.join([args for _, args in group.members if args])}]", object_hook=type)
    if kinds.count(dict) < len(kinds):
        raise ValueError("the arguments are not a JSON object")


def _recorded(
    connection: sa.Connection, key: str, first: datetime, now: datetime
) -> list[tuple[datetime, datetime]]:
    ran = sa.select(r.tick).where(r.schedule == key, r.tick.between(first, now), r.attempt == 1)
    kept = [(tick, tick) for tick in connection.scalars(ran.where(r.origin != "manual"))]
    return kept + [(span.first, span.last) for span in pruned.spans(connection, key, first, now)]
