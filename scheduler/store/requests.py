"""What a person asks of runs: to start, backfill, cancel, retry or dismiss them."""

from contextlib import suppress
from datetime import datetime
from itertools import islice, takewhile
from typing import Any

import sqlalchemy as sa

from ..cron import SECOND
from ..database import MICROSECOND, micros
from ..errors import AlreadyRunning, InvalidArgument, UnknownName, storable
from ..records import Row, RunRecord, readable_timing, timing_of
from ..values import MAX_KEY
from . import wakeups
from .queries import history
from .runs import attempts, inserts, permits
from .runs.attempts import call_off
from .schedules import pruned
from .schedules.edits import Edits
from .tables import BACKFILL, DECLARED, DEFAULT, FAILURES, IN_LINE, UNRESOLVED, runs

MOST_BACKFILLED = 10_000
RETRIED_AT_ONCE = 200

r = runs.c
_BY_LOCK = f"{IN_LINE} AND lock = :target"


def queue_manual(edits: Edits, key: str) -> RunRecord:
    """A job without a schedule has its name for a key, so that it does not overlap itself either."""
    connection, jobs, now = edits.connection, edits.jobs, edits.now
    row = edits.lock(key) if key in jobs and not jobs[key].timing else edits.existing(key)
    # If no other process knew the job either, the run would hold the lock for ever.
    job = edits.job(row.job if row else key)
    if not row:
        job.signature.encode(None)
    values = inserts.placed(job.name, job, DECLARED if row and row.declared else DEFAULT)
    values |= {"origin": "manual", "requested": True, "created_at": now, "ready_at": now, "tick": now}
    if row:
        values |= {"schedule": key, "args": row.args, "tick": _between_ticks(connection, row, now)}
    values |= (
        {"lock": (lock := permits.of_schedule(key))}
        if row
        else {"key": key, "lock": (lock := permits.of_key(key, key))}
    )
    if not job.every_tick:
        why, retries = (
            "The retry gave way to a manual run.",
            f"{_BY_LOCK} AND attempt > 1 AND started_at IS NULL",
        )
        call_off(connection, now, "skipped", why, retries, target=lock)
    _must_be_free(connection, lock, key)
    for added, _ in inserts.add(connection, values, conflict=inserts.PASS_OVER):
        wakeups.notify(connection)
        return RunRecord.from_row(_existing(connection, added))
    raise _busy(key, "queued")


def backfill(edits: Edits, key: str, start: datetime, end: datetime, again: bool) -> int:
    connection, now = edits.connection, edits.now
    row = edits.settled(edits.existing(key))
    job = edits.job(row.job)
    if row.unreadable:
        raise InvalidArgument("key", f"the schedule {key!r} cannot be read ({row.unreadable}): save it again")
    # Later ticks are the live schedule's to run.
    until = min(end, now + MICROSECOND, row.next_tick or end)
    timing = timing_of(row)
    ticks = list(
        islice(takewhile(until.__gt__, timing.ticks(timing.after(start - MICROSECOND))), MOST_BACKFILLED + 1)
    )
    if len(ticks) > MOST_BACKFILLED:
        raise InvalidArgument(
            "end",
            f"end is {end.isoformat()}, over {MOST_BACKFILLED:,} ticks of {key!r} after the start: "
            f"backfill up to {ticks[-1].isoformat()} first",
        )
    done = r.ended_at.is_(None) if again else r.ended_at.is_(None) | (r.status == "succeeded")
    known = sa.select(r.tick, sa.func.max(r.attempt), sa.func.max(sa.case((done, 1), else_=0)))
    known = known.where(r.schedule == row.key, r.tick >= start, r.tick < until).group_by(r.tick)
    attempts = {tick: None if passed else attempt for tick, attempt, passed in connection.execute(known)}
    gone = (
        [] if again else [span for span in pruned.spans(connection, row.key, start, until) if span.succeeded]
    )
    wanted = [
        (micros(tick), last + 1)
        for tick in ticks
        if (last := attempts.get(tick, 0)) is not None and not any(span.has(tick) for span in gone)
    ]
    if wanted:
        same = inserts.placed(job.name, job, BACKFILL) | {
            "origin": "backfill",
            "requested": True,
            "owed": True,
        }
        same |= {"schedule": row.key, "lock": permits.of_backfill(row.key), "args": row.args}
        inserts.add(
            connection,
            same | {"created_at": now, "ready_at": now},
            ("tick", "attempt"),
            wanted,
            returning=False,
        )
        redone = r.tick.in_([tick for tick in ticks if attempts.get(tick)])
        connection.execute(runs.update().where(UNRESOLVED, r.schedule == row.key, redone).values(owed=False))
        wakeups.notify(connection)
    return len(wanted)


def cancel(edits: Edits, target: int | str | None, job: str | None = None) -> bool:
    connection, now = edits.connection, edits.now
    which: list[tuple[str, Any]] = []
    if job is not None:
        which = [("status IN ('queued', 'running') AND job = :target", storable(job, MAX_KEY))]
    elif isinstance(target, str):
        if row := edits.lock(key := storable(target, MAX_KEY)):
            edits.settled(row)
        which = [
            ("key = :target", key),
            (_BY_LOCK, permits.of_schedule(key)),
            (_BY_LOCK, permits.of_backfill(key)),
        ]
    elif target is not None and (run := history.last_attempt(connection, target)):
        which = [("id = :target", run.id), ("first_id = :target", run.first_id or run.id)]
    found = sum(attempts.cancel(connection, now, condition, target=value) for condition, value in which)
    if found:
        wakeups.notify(connection)
    return bool(found)


def retry(edits: Edits, run_id: int) -> RunRecord:
    connection, now = edits.connection, edits.now
    if schedule := _existing(connection, run_id).schedule:
        edits.lock(schedule)
    last = history.last_attempt(connection, run_id)
    if last is None or not last.attempt:
        raise InvalidArgument("run", f"{run_id} is a row of ticks that did not run: backfill them instead")
    if not last.ended_at:
        raise AlreadyRunning(f"run {run_id} is still {last.status}: wait for it to end")
    if last.status == "succeeded":
        raise InvalidArgument("run", f"run {run_id} has succeeded: enqueue or backfill it to run it again")
    edits.job(last.job)
    if last.key and connection.scalar(
        sa.select(r.id).where(IN_LINE, r.lock == last.lock, r.process.is_(None))
    ):
        raise AlreadyRunning(
            f"a newer run waits under the key {last.key!r}: cancel that first, or dismiss this one"
        )
    if last.lock == permits.of_schedule(schedule):
        _must_be_free(connection, last.lock, schedule)
    failures = last.failures + (last.status in FAILURES[:2])
    if (queued := inserts.again(connection, last.id, now, now, failures, requested=True)) is None:
        raise AlreadyRunning(f"run {run_id} is still queued: wait for it to end")
    connection.execute(runs.update().where(r.id == last.id).values(owed=False))
    wakeups.notify(connection)
    return RunRecord.from_row(_existing(connection, queued))


def retry_failed(edits: Edits, job: str, after: int, until: int) -> tuple[int, int | None]:
    """A batch of the job's runs that have failed for good. Returns how many, and where to go on."""
    its = sa.select(r.id).where(
        UNRESOLVED, r.job == job, r.status + "" != "succeeded", r.id + 0 > after, r.id + 0 <= until
    )
    ids, count = edits.connection.scalars(its.order_by(r.id + 0).limit(RETRIED_AT_ONCE)).all(), 0
    for run in ids:
        # A newer run of its key waits, or its parent's retry has just repeated it.
        with suppress(AlreadyRunning):
            count += bool(retry(edits, run))
    return count, ids[-1] if ids else None


def dismiss(edits: Edits, target: int | str) -> int:
    if isinstance(target, str):
        name = storable(target, MAX_KEY)
        which = sa.or_(r.job + "" == name, r.key + "" == name)
    else:
        which = history.attempts_of(_existing(edits.connection, target))
    return edits.connection.execute(runs.update().where(UNRESOLVED, which).values(owed=False)).rowcount


def _between_ticks(connection: sa.Connection, row: Row, now: datetime) -> datetime:
    """A manual run must not take a tick's place in the ledger. A cron's are whole seconds."""
    near = sa.select(r.tick).where(r.schedule == row.key, r.tick.between(now, now + SECOND))
    taken: set[datetime | None] = {*connection.scalars(near)}
    if timing := readable_timing(row):
        taken.add(timing.after(now - MICROSECOND))
    while now in taken or not now.microsecond:
        now += MICROSECOND
    return now


def _existing(connection: sa.Connection, run_id: int) -> Row:
    if row := history.run_row(connection, run_id):
        return row
    raise UnknownName("run", str(run_id))


def _must_be_free(connection: sa.Connection, lock: str, key: str) -> None:
    if status := connection.scalar(sa.select(sa.func.max(r.status)).where(IN_LINE, r.lock == lock)):
        raise _busy(key, status)


def _busy(key: str, status: str) -> AlreadyRunning:
    if status == "queued":
        return AlreadyRunning(f"{key!r} is already queued: let a server run that, or cancel it")
    return AlreadyRunning(
        f"{key!r} is already running: wait for that run to end "
        "(if its process has died, a running server clears it once the lease is over)"
    )
