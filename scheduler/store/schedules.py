"""Changes to schedules, in the caller's transaction. Each first records the ticks that are already due."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from scheduler.cron import SECOND, Cron
from scheduler.database import MICROSECOND, insert
from scheduler.declaration import Job
from scheduler.errors import AlreadyRunning, InvalidSchedule, UnknownName, storable
from scheduler.records import Row, RunRecord, Schedule
from scheduler.store.clock_steps import WAIT_OUT, recompute
from scheduler.store.dispatch import call_off, queue_one
from scheduler.store.processes import declared_names
from scheduler.store.sql import once_per_dialect
from scheduler.store.tables import LOCKED, UNREADABLE, runs, schedules

MAX_KEY = 200
MAX_ARGS = 65_536

s = schedules.c

_CHANGE = schedules.update().where(s.key == sa.bindparam("one")).returning(schedules)
# SQLite has no FOR UPDATE, and a transaction on the host's own engine holds no lock until it writes.
_LOCK = _CHANGE.values(cron=s.cron)
_LAST_RECORDED = (
    sa.select(sa.func.coalesce(runs.c.last_tick, runs.c.tick))
    .where(runs.c.schedule == sa.bindparam("one"), ~runs.c.manual)
    .order_by(runs.c.tick.desc())
    .limit(1)
)


class Edits:
    def __init__(self, connection: sa.Connection, jobs: Mapping[str, Job], now: datetime) -> None:
        self._connection, self._jobs, self._now = connection, jobs, now

    def declare_all(self) -> None:
        """Give each declared job its row, and each unreadable schedule another try with this code."""
        self._connection.execute(schedules.update().where(UNREADABLE).values(unreadable=None))
        # Processes that boot together lock the rows in one order.
        for name, job in sorted(self._jobs.items()):
            if job.cron:
                self._put(name, self._lock(name), name, job.cron, None, None, pooled=False)

    def put(
        self, key: str, job: str, cron: Cron, args: Mapping[str, Any] | None, paused: bool | None
    ) -> Schedule:
        if not isinstance(key, str) or not key or storable(key, MAX_KEY) != key:
            raise InvalidSchedule(
                "key", f"invalid key {str(key)[:80]!r}: use text of 1 to {MAX_KEY} characters"
            )
        if job not in self._jobs:
            raise UnknownName("job", job, self._jobs)
        if paused not in (None, True, False):
            raise InvalidSchedule("paused", f"paused is {str(paused)[:80]!r}: use True or False")
        encoded = _encode(args)
        row = self._lock_stored(key, "choose another key")
        return Schedule.from_row(self._put(key, row, job, cron, encoded, paused, pooled=True))

    def delete(self, key: str) -> bool:
        if (row := self._lock_stored(key, "pause it, or remove it from the code")) is None:
            return False
        self._settled(row)
        call_off(self._connection, row.key, "skipped", "The schedule was deleted.")
        self._connection.execute(schedules.delete().where(s.key == row.key))
        return True

    def set_paused(self, key: str, paused: bool) -> Schedule:
        return Schedule.from_row(self._change(self._existing(key), {}, paused))

    def queue_manual(self, key: str) -> RunRecord:
        row = self._lock(key) if key in self._jobs and not self._jobs[key].cron else self._existing(key)
        job, args, pooled = (row.job, row.args, row.pooled) if row else (key, None, True)
        if job not in self._jobs:
            # If no other process knew it either, the run would hold the lock for ever.
            raise UnknownName("job", job, self._jobs)
        call_off(self._connection, key, "skipped", "The retry gave way to a manual run.", from_attempt=2)

        # Ticks fall on whole seconds and this never does, so it cannot take a tick's place in the ledger.
        this_second = runs.c.tick.between(self._now, self._now + SECOND)
        taken = self._connection.scalars(
            sa.select(runs.c.tick).where(runs.c.schedule == key, this_second)
        ).all()
        tick = self._now
        while tick in taken or not tick.microsecond:
            tick += MICROSECOND

        values = {
            "schedule": key,
            "job": job,
            "args": args,
            "pooled": pooled,
            "tick": tick,
            "start_at": self._now,
        }
        queue = insert(self._connection, runs).values(
            attempt=1, status="queued", flag=True, manual=True, **values
        )
        if queued := self._connection.execute(queue.on_conflict_do_nothing().returning(runs)).first():
            return RunRecord.from_row(queued)
        status = self._connection.scalar(sa.select(runs.c.status).where(runs.c.schedule == key, LOCKED))
        raise AlreadyRunning(
            f"{key!r} is already {'queued' if status == 'queued' else 'running'}: wait for that run to end "
            "(if its process has died, a running server clears it once the lease is over)"
        )

    def _lock_stored(self, key: str, fix: str) -> Row | None:
        """Refuses what this code declares and, for a rolling deploy's sake, what a live server does."""
        row = self._lock(key)
        here = key in self._jobs and self._jobs[key].cron
        if here or (row and not row.pooled and key in declared_names(self._connection, self._jobs)):
            raise InvalidSchedule("key", f"{key!r} is the schedule of a declared job: {fix}")
        return row

    def _existing(self, key: str) -> Row:
        if row := self._lock(key):
            return row
        if key in self._jobs and (cron := self._jobs[key].cron):
            return self._put(key, None, key, cron, None, None, pooled=False)
        raise UnknownName("job", key, (name for name, job in self._jobs.items() if job.cron))

    def _lock(self, key: str) -> Row | None:
        return self._connection.execute(_LOCK, {"one": storable(str(key), MAX_KEY)}).first()

    def _settled(self, row: Row) -> Row:
        """Bring a locked schedule's ledger up to now."""
        if row.computed_at > self._now + WAIT_OUT:
            recompute(self._connection, [row], self._now)
        elif row.next_tick <= self._now:
            queue_one(self._connection, row.key, self._now, self._jobs)
        else:
            return row
        return self._connection.execute(_LOCK, {"one": row.key}).one()

    def _put(
        self,
        key: str,
        row: Row | None,
        job: str,
        cron: Cron,
        args: str | None,
        paused: bool | None,
        *,
        pooled: bool,
    ) -> Row:
        wanted = {
            "job": job,
            "cron": cron.expression,
            "timezone": cron.timezone,
            "args": args,
            "pooled": pooled,
        }
        while row is None:
            if created := self._create(key, cron, wanted, bool(paused)):
                return created
            row = self._lock(key)
        if row.pooled and not pooled:
            raise InvalidSchedule("name", f"a stored schedule has the key {key!r}: give the job another name")
        return self._change(row, wanted, paused)

    def _create(self, key: str, cron: Cron, wanted: dict[str, Any], paused: bool) -> Row | None:
        """None if another process has just created it."""
        # A deleted schedule of this key may have left ticks in the ledger before the clock stepped back.
        start = max(self._now, self._connection.scalar(_LAST_RECORDED, {"one": key}) or self._now)
        values = {"key": key, "next_tick": cron.after(start), "computed_at": start}
        values["paused_at"] = self._now if paused else None
        row = self._connection.execute(_create(self._connection), wanted | values).first()
        return self._settled(row) if row else None

    def _change(self, row: Row, wanted: dict[str, Any], paused: bool | None) -> Row:
        changes = {name: value for name, value in wanted.items() if value != getattr(row, name)}
        if paused is not None and paused != bool(row.paused_at):
            changes["paused_at"] = self._now if paused else None
        if not changes and not (wanted and row.unreadable):
            return row
        row = self._settled(row)
        if changes.get("paused_at"):
            call_off(self._connection, row.key, "paused", "The schedule was paused.")
        if wanted and (row.unreadable or "cron" in changes or "timezone" in changes):
            cron, start = Cron.parse(wanted["cron"], wanted["timezone"]), max(self._now, row.computed_at)
            if row.unreadable and row.next_tick <= self._now:
                self._record_unread(row, max(row.next_tick, cron.latest(self._now)))
            changes |= {
                "next_tick": cron.after(start),
                "computed_at": start,
                "unreadable": None,
                "stretch_status": None,
            }
        return self._connection.execute(_CHANGE, changes | {"one": row.key}).one()

    def _record_unread(self, row: Row, last_tick: datetime) -> None:
        gap = insert(self._connection, runs).values(
            schedule=row.key, job=row.job, pooled=row.pooled, tick=row.next_tick, last_tick=last_tick
        )
        why = {"attempt": 0, "status": "paused" if row.paused_at else "missed", "error": row.unreadable}
        self._connection.execute(gap.on_conflict_do_nothing(), why)


@once_per_dialect
def _create(connection: sa.Connection) -> sa.Executable:
    return insert(connection, schedules).on_conflict_do_nothing().returning(schedules)


def _encode(args: Mapping[str, Any] | None) -> str | None:
    if args is None or args == {}:
        return None
    try:
        text = json.dumps({**args}, allow_nan=False, sort_keys=True)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidSchedule("args", f"args must be a mapping of JSON values: {error}") from None
    if len(text) > MAX_ARGS:
        raise InvalidSchedule("args", f"args take {len(text)} bytes, over {MAX_ARGS}: pass an id instead")
    return text
