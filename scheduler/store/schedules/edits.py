"""Changes to schedules. Each first records the ticks that are already due."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from ...database import insert
from ...database.prepared import Prepared
from ...database.sql import once_per_dialect
from ...declaration import Job
from ...errors import InvalidSchedule, UnknownName, storable
from ...records import Row, Schedule, readable_timing
from ...timing import COLUMNS, JUST_NOW, Timing
from ...values import MAX_KEY, same_args
from .. import wakeups
from ..cluster.processes import declared_names
from ..runs import inserts, pauses, permits
from ..runs.attempts import call_off
from ..tables import IN_LINE, UNREADABLE, UNRESOLVED, runs, schedules
from . import dispatch, pruned
from .clock_steps import WAIT_OUT, recompute
from .ticks import Gap

r, s = runs.c, schedules.c
_CHANGE = schedules.update().where(s.key == sa.bindparam("one")).returning(schedules)
# SQLite has no FOR UPDATE, and a transaction on the host's own engine holds no lock until it writes.
_LOCK = _CHANGE.values(timezone=s.timezone)
_LAST_RECORDED = (
    sa.select(sa.func.coalesce(r.last_tick, r.tick))
    .where(r.schedule == sa.bindparam("one"), r.origin != "manual")
    .order_by(r.tick.desc())
    .limit(1)
)
_GIVEN = ("key", "job", "args", "paused_at", "next_tick", "computed_at", *COLUMNS)
_CREATE_UNUSED = Prepared(
    f"INSERT INTO scheduler_schedules ({', '.join(_GIVEN)}, declared, rescheduled, since_run) SELECT "
    f":{', :'.join(_GIVEN)}, false, false, 0 WHERE NOT EXISTS (SELECT 1 FROM scheduler_runs WHERE schedule "
    "= :key) ON CONFLICT DO NOTHING RETURNING 1",
    brief=True,
)


class Edits:
    def __init__(self, connection: sa.Connection, jobs: Mapping[str, Job], now: datetime) -> None:
        self.connection, self.jobs, self.now = connection, jobs, now

    def declare(self, names: Collection[str]) -> None:
        """Give each of these jobs that has a timing its row, and each unreadable schedule another try."""
        self.connection.execute(schedules.update().where(UNREADABLE).values(unreadable=None))
        # Processes that boot together lock the rows in one order.
        for name, job in ((name, self.jobs[name]) for name in sorted(names)):
            if job.timing and not ((row := self.lock(name)) and row.rescheduled):
                self._put(name, row, name, job.timing, None, None, declared=True)

    def put(self, key: str, job: str, timing: Timing, args: str | None, paused: bool | None) -> Schedule:
        if not (key in self.jobs and self.jobs[key].timing):
            # A key that has never been used takes one statement.
            new = timing.stored(self.now)
            first = new.first(self.now, None)
            values = new.columns | {"key": key, "job": job, "args": args, "next_tick": first}
            if _CREATE_UNUSED(
                self.connection, computed_at=self.now, paused_at=self.now if paused else None, **values
            ):
                if first and first < self.now + wakeups.SOON:
                    wakeups.notify(self.connection)
                return Schedule.of(key, job, new, args, False, bool(paused), first)
        row = self._lock_stored(key, "choose another key, or use reschedule")
        return Schedule.from_row(self._put(key, row, job, timing, args, paused, declared=False))

    def reschedule(self, key: str, change: Callable[[Timing], Timing] | None) -> Schedule:
        """None goes back to what the code declares."""
        row, job = self.existing(key), self.jobs.get(key)
        declared = job.timing if job and row.declared else None
        if not declared and row.declared:
            raise UnknownName("job", key, self._declared)
        if change is None and declared is None:
            raise InvalidSchedule(
                "cron", f"{key!r} is a stored schedule, which no code declares: give cron or every"
            )
        before = (readable_timing(row) if change else None) or declared or Timing(None, None, "UTC")
        timing = change(before) if change else before
        self._put(key, row, row.job, timing, row.args, None, declared=row.declared)
        differs = {"one": key, "rescheduled": bool(change and declared)}
        return Schedule.from_row(self.connection.execute(_CHANGE, differs).one())

    def delete(self, key: str) -> bool:
        if (row := self._lock_stored(key, "pause it, or remove it from the code")) is None:
            return False
        self.settled(row)
        for lock in (permits.of_schedule(row.key), permits.of_backfill(row.key)):
            self._call_off(lock, "skipped", "The schedule was deleted.")
        bad_rows = runs.update().where(UNRESOLVED, r.schedule == row.key, r.status + "" == "succeeded")
        self.connection.execute(bad_rows.values(owed=False))
        pruned.forget(self.connection, row.key)
        self.connection.execute(schedules.delete().where(s.key == row.key))
        return True

    def set_paused(self, key: str, paused: bool) -> Schedule:
        """A schedule's key, or a job's name."""
        job = self.jobs.get(key)
        row = self.lock(key) if job and not job.timing else self.existing(key)
        if job and (row is None or not paused):
            pauses.set_paused(self.connection, key, self.now if paused else None)
            wakeups.notify(self.connection)
        if row is None:
            return Schedule(key, key, None, self.jobs[key].timezone, {}, True, paused, None)
        return Schedule.from_row(self._change(row, {}, None, paused))

    def job(self, name: str) -> Job:
        if name not in self.jobs:
            raise UnknownName("job", name, self.jobs)
        return self.jobs[name]

    def existing(self, key: str) -> Row:
        if row := self.lock(key):
            return row
        if key in self.jobs and (timing := self.jobs[key].timing):
            return self._put(key, None, key, timing, None, None, declared=True)
        if key in self.jobs:
            raise UnknownName("schedule", key, self._declared)
        raise UnknownName("job", key, self._declared)

    def lock(self, key: str) -> Row | None:
        return self.connection.execute(_LOCK, {"one": storable(str(key), MAX_KEY)}).first()

    def settled(self, row: Row) -> Row:
        """Bring a locked schedule's ledger up to now."""
        if row.computed_at > self.now + WAIT_OUT:
            recompute(self.connection, [row], self.now)
        elif row.next_tick and row.next_tick <= self.now:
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
        if here or (row and row.declared and key in declared_names(self.connection, self.jobs)):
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
        declared: bool,
    ) -> Row:
        wanted: dict[str, Any] = {"job": job, "args": args, "declared": declared}
        while row is None:
            if created := self._create(key, timing.stored(self.now), wanted, bool(paused)):
                return created
            row = self.lock(key)
        if declared and not row.declared:
            raise InvalidSchedule("name", f"a stored schedule has the key {key!r}: give the job another name")
        if not declared:
            wanted["rescheduled"] = False
        return self._change(row, wanted, timing, paused)

    def _create(self, key: str, timing: Timing, wanted: dict[str, Any], paused: bool) -> Row | None:
        """None if another process has just created it."""
        # A deleted schedule of this key may have left ticks in the ledger before the clock stepped back.
        recorded = self.connection.scalar(_LAST_RECORDED, {"one": key})
        values = (
            wanted | timing.columns | {"next_tick": timing.first(self.now, recorded), "rescheduled": False}
        )
        values |= {
            "key": key,
            "computed_at": max(self.now, recorded or self.now),
            "paused_at": self.now if paused else None,
        }
        values["since_run"] = inserts.last_id(self.connection)
        row = self.connection.execute(_create(self.connection), values).first()
        wakeups.notify(self.connection)
        return self.settled(row) if row else None

    def _change(self, row: Row, wanted: dict[str, Any], timing: Timing | None, paused: bool | None) -> Row:
        if wanted.get("args", row.args) != row.args and same_args(wanted["args"], row.args):
            # Only their order is new.
            row = self.connection.execute(_CHANGE, {"one": row.key, "args": wanted["args"]}).one()
        changes = {name: value for name, value in wanted.items() if value != getattr(row, name)}
        if paused is not None and paused != bool(row.paused_at):
            changes["paused_at"] = self.now if paused else None
        retimed = timing is not None and timing.stored(self.now, before := readable_timing(row)) != before
        if not changes and not retimed and not (timing and row.unreadable):
            return row
        row = self.settled(row)
        if changes.get("paused_at"):
            self._call_off(permits.of_schedule(row.key), "paused", "The schedule was paused.")
        if "job" in changes or "args" in changes:
            changes["since_run"] = inserts.last_id(self.connection)
            why = "The schedule was replaced."
            self._call_off(permits.of_schedule(row.key), "skipped", why, "AND attempt > 1")
            self._call_off(permits.of_backfill(row.key), "skipped", why)
        if timing and (retimed or row.unreadable):
            timing, due = timing.stored(self.now, readable_timing(row)), row.next_tick
            if row.unreadable and due and due <= self.now:
                gap = Gap(
                    "paused" if row.paused_at else "missed", due, max(due, timing.latest(self.now) or due)
                )
                dispatch.add_gaps(self.connection, self.now, row.job, [row.key], gap, row.unreadable)
            # A new `start` of just now may tick at once, unless a tick of that instant is in the ledger.
            recorded = self.connection.scalar(_LAST_RECORDED, {"one": row.key}) or self.now - 2 * JUST_NOW
            settled = row.computed_at if row.computed_at > self.now else min(recorded, self.now)
            changes |= timing.columns | {"next_tick": timing.first(self.now, settled)}
            changes |= {
                "computed_at": max(self.now, row.computed_at),
                "unreadable": None,
                "gap_status": None,
            }
        wakeups.notify(self.connection)
        return self.connection.execute(_CHANGE, changes | {"one": row.key}).one()

    def _call_off(self, lock: str, status: str, why: str, only: str = "") -> None:
        which = f"{IN_LINE} AND lock = :lock AND started_at IS NULL {only}"
        call_off(self.connection, self.now, status, why, which, lock=lock)


@once_per_dialect
def _create(connection: sa.Connection) -> sa.Executable:
    return insert(connection, schedules).on_conflict_do_nothing().returning(schedules)
