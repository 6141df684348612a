"""Changes to schedules. Each first records the ticks that are already due."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from ...database import insert
from ...database.prepared import Prepared
from ...database.sql import once_per_dialect
from ...declaration import Job
from ...errors import InvalidSchedule, UnknownName, storable
from ...records import Row, Schedule, next_tick_of, readable_timing
from ...timing import JUST_NOW, Timing
from ...values import MAX_KEY
from .. import wakeups
from ..cluster.processes import declared_names
from ..runs.attempts import call_off
from ..runs.overlap import BEHIND
from ..tables import IN_LINE, UNREADABLE, WAITING, runs, schedules
from . import dispatch
from .clock_steps import WAIT_OUT, recompute
from .due import next_columns

r, s = runs.c, schedules.c

_CHANGE = schedules.update().where(s.key == sa.bindparam("one")).returning(schedules)
# SQLite has no FOR UPDATE, and a transaction on the host's own engine holds no lock until it writes.
_LOCK = _CHANGE.values(cron=s.cron)
_LAST_RECORDED = (
    sa.select(sa.case((r.attempt == 0, r.last_tick), else_=r.tick))
    .where(r.schedule == sa.bindparam("one"), ~r.manual)
    .order_by(r.tick.desc())
    .limit(1)
)
_LAST_RUN = sa.select(sa.func.coalesce(sa.func.max(r.id), 0))
_CREATE_UNUSED = Prepared(
    "INSERT INTO scheduler_schedules (key, job, cron, timezone, extras, args, pooled, paused_at, "
    "next_tick, upcoming, computed_at, since_run) SELECT :key, :job, :cron, :timezone, :extras, :args, "
    "true, :paused_at, :next_tick, :upcoming, :now, 0 WHERE NOT EXISTS (SELECT 1 FROM scheduler_runs WHERE "
    "schedule = :key) ON CONFLICT DO NOTHING RETURNING 1"
)


class Edits:
    def __init__(self, connection: sa.Connection, jobs: Mapping[str, Job], now: datetime) -> None:
        self.connection, self.jobs, self.now = connection, jobs, now

    def declare_all(self) -> None:
        """Give each declared job its row, and each unreadable schedule another try with this code."""
        self.connection.execute(schedules.update().where(UNREADABLE).values(unreadable=None))
        # Processes that boot together lock the rows in one order.
        for name, job in sorted(self.jobs.items()):
            if job.timing and not ((row := self.lock(name)) and row.rescheduled):
                self._put(name, row, name, job.timing, None, None, pooled=False)

    def put(self, key: str, job: str, timing: Timing, args: str | None, paused: bool | None) -> Schedule:
        if not (key in self.jobs and self.jobs[key].timing):
            # A key that has never been used takes one statement.
            new = timing.stored(self.now)
            first = new.first(self.now, None)
            values = _columns(new) | next_columns(new.extras, first) | {"key": key, "job": job, "args": args}
            if _CREATE_UNUSED(
                self.connection, now=self.now, paused_at=self.now if paused else None, **values
            ):
                if first and first < self.now + wakeups.SOON:
                    wakeups.notify(self.connection)
                return Schedule.of(key, job, new, args, False, bool(paused), first)
        row = self._lock_stored(key, "choose another key, or use reschedule")
        return Schedule.from_row(self._put(key, row, job, timing, args, paused, pooled=True))

    def reschedule(self, key: str, change: Callable[[Timing], Timing] | None) -> Schedule:
        """None goes back to what the code declares."""
        row, job = self.existing(key), self.jobs.get(key)
        declared = job.timing if job and not row.pooled else None
        if not declared and not row.pooled:
            raise UnknownName("job", key, self._declared)
        if change is None and declared is None:
            raise InvalidSchedule(
                "cron", f"{key!r} is a stored schedule, which no code declares: give cron or every"
            )
        before = (readable_timing(row) if change else None) or declared or Timing(None, None, "UTC")
        timing = change(before) if change else before
        self._put(key, row, row.job, timing, row.args, None, pooled=row.pooled)
        differs = {"one": key, "rescheduled": bool(change and declared) or None}
        return Schedule.from_row(self.connection.execute(_CHANGE, differs).one())

    def delete(self, key: str) -> bool:
        if (row := self._lock_stored(key, "pause it, or remove it from the code")) is None:
            return False
        self.settled(row)
        self._call_off(row.key, "skipped", "The schedule was deleted.", WAITING, IN_LINE)
        self.connection.execute(schedules.delete().where(s.key == row.key))
        return True

    def set_paused(self, key: str, paused: bool) -> Schedule:
        return Schedule.from_row(self._change(self.existing(key), {}, None, paused))

    def existing(self, key: str) -> Row:
        if row := self.lock(key):
            return row
        if key in self.jobs and (timing := self.jobs[key].timing):
            return self._put(key, None, key, timing, None, None, pooled=False)
        if key in self.jobs:
            raise UnknownName("schedule", key, self._declared)
        raise UnknownName("job", key, self._declared)

    def lock(self, key: str) -> Row | None:
        return self.connection.execute(_LOCK, {"one": storable(str(key), MAX_KEY)}).first()

    def settled(self, row: Row) -> Row:
        """Bring a locked schedule's ledger up to now."""
        if row.computed_at > self.now + WAIT_OUT:
            recompute(self.connection, [row], self.now)
        elif (tick := next_tick_of(row)) and tick <= self.now:
            dispatch.settle(self.connection, row.key, self.now, self.jobs)
        else:
            return row
        return self.connection.execute(_LOCK, {"one": row.key}).one()

    @property
    def _declared(self) -> list[str]:
        return [name for name, job in self.jobs.items() if job.timing]

    def _lock_stored(self, key: str, fix: str) -> Row | None:
        """Refuses what this code declares and, for a rolling deploy's sake, what a live server does."""
        row = self.lock(key)
        here = key in self.jobs and self.jobs[key].timing
        if here or (row and not row.pooled and key in declared_names(self.connection, self.jobs)):
            raise InvalidSchedule("key", f"{key!r} is the schedule of a declared job: {fix}")
        return row

    def _put(
        self,
        key: str,
        row: Row | None,
        job: str,
        timing: Timing,
        args: str | None,
        paused: bool | None,
        *,
        pooled: bool,
    ) -> Row:
        wanted: dict[str, Any] = {"job": job, "args": args, "pooled": pooled}
        while row is None:
            if created := self._create(key, timing.stored(self.now), wanted, bool(paused)):
                return created
            row = self.lock(key)
        if row.pooled and not pooled:
            raise InvalidSchedule("name", f"a stored schedule has the key {key!r}: give the job another name")
        if pooled:
            wanted |= {"since_run": row.since_run or 0, "rescheduled": None}
        return self._change(row, wanted, timing, paused)

    def _create(self, key: str, timing: Timing, wanted: dict[str, Any], paused: bool) -> Row | None:
        """None if another process has just created it."""
        # A deleted schedule of this key may have left ticks in the ledger before the clock stepped back.
        recorded = self.connection.scalar(_LAST_RECORDED, {"one": key})
        values = wanted | _columns(timing) | next_columns(timing.extras, timing.first(self.now, recorded))
        values |= {
            "key": key,
            "computed_at": max(self.now, recorded or self.now),
            "paused_at": self.now if paused else None,
        }
        values["since_run"] = self.connection.scalar(_LAST_RUN)
        row = self.connection.execute(_create(self.connection), values).first()
        wakeups.notify(self.connection)
        return self.settled(row) if row else None

    def _change(self, row: Row, wanted: dict[str, Any], timing: Timing | None, paused: bool | None) -> Row:
        changes = {name: value for name, value in wanted.items() if value != getattr(row, name)}
        if paused is not None and paused != bool(row.paused_at):
            changes["paused_at"] = self.now if paused else None
        retimed = timing is not None and timing.stored(self.now, before := readable_timing(row)) != before
        if not changes and not retimed and not (timing and row.unreadable):
            return row
        row = self.settled(row)
        if changes.get("paused_at"):
            self._call_off(row.key, "paused", "The schedule was paused.", WAITING, BEHIND)
        if "job" in changes or "args" in changes:
            changes["since_run"] = self.connection.scalar(_LAST_RUN)
            outdated = (WAITING & (r.attempt > 1), sa.and_(IN_LINE, r.origin == "backfill"))
            self._call_off(row.key, "skipped", "The schedule was replaced.", *outdated)
        if timing and (retimed or row.unreadable):
            timing, due = timing.stored(self.now, readable_timing(row)), next_tick_of(row)
            if row.unreadable and due and due <= self.now:
                self._record_unread(row, due, max(due, timing.latest(self.now) or due))
            # A new `start` of just now may tick at once, unless a tick of that instant is in the ledger.
            recorded = self.connection.scalar(_LAST_RECORDED, {"one": row.key}) or self.now - 2 * JUST_NOW
            settled = row.computed_at if row.computed_at > self.now else min(recorded, self.now)
            changes |= _columns(timing) | next_columns(timing.extras, timing.first(self.now, settled))
            changes |= {
                "computed_at": max(self.now, row.computed_at),
                "unreadable": None,
                "stretch_status": None,
            }
        wakeups.notify(self.connection)
        return self.connection.execute(_CHANGE, changes | {"one": row.key}).one()

    def _call_off(self, key: str, status: str, why: str, *kinds: Any) -> None:
        for kind in kinds:
            call_off(self.connection, self.now, status, why, r.schedule == key, kind)

    def _record_unread(self, row: Row, first: datetime, last: datetime) -> None:
        gap = insert(self.connection, runs).values(
            schedule=row.key, job=row.job, pooled=row.pooled, tick=first, last_tick=last
        )
        why = {"attempt": 0, "status": "paused" if row.paused_at else "missed", "error": row.unreadable}
        self.connection.execute(gap.on_conflict_do_nothing(), why)


def _columns(timing: Timing) -> dict[str, Any]:
    return {
        "cron": timing.cron.expression if timing.cron else "",
        "timezone": timing.timezone,
        "extras": timing.extras,
    }


@once_per_dialect
def _create(connection: sa.Connection) -> sa.Executable:
    return insert(connection, schedules).on_conflict_do_nothing().returning(schedules)
