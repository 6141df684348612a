"""What a person asks of runs: to start, backfill, cancel, retry or dismiss them."""

from datetime import datetime
from itertools import islice, takewhile

import sqlalchemy as sa

from ..cron import SECOND
from ..database import MICROSECOND, insert
from ..errors import AlreadyRunning, InvalidSchedule, UnknownName, storable
from ..records import Row, RunRecord, next_tick_of, timing_of
from ..values import MAX_KEY
from . import wakeups
from .queries import history
from .runs import overlap
from .runs.attempts import call_off, queue_again
from .schedules.edits import Edits
from .tables import FAILURES, FINISHED, IN_LINE, KEY_WAITS, LOCKED, UNRESOLVED, WAITING, runs

MOST_BACKFILLED = 10_000

r = runs.c


def queue_manual(edits: Edits, key: str) -> RunRecord:
    connection, jobs, now = edits.connection, edits.jobs, edits.now
    row = edits.lock(key) if key in jobs and not jobs[key].timing else edits.existing(key)
    job, args, pooled = (row.job, row.args, row.pooled) if row else (key, None, True)
    if job not in jobs:
        # If no other process knew it either, the run would hold the lock for ever.
        raise UnknownName("job", job, jobs)
    if not jobs[job].every_tick:
        call_off(
            connection,
            now,
            "skipped",
            "The retry gave way to a manual run.",
            r.schedule == key,
            WAITING,
            r.attempt > 1,
        )

    # It must not take a tick's place in the ledger. A cron's are whole seconds.
    taken = {
        *connection.scalars(sa.select(r.tick).where(r.schedule == key, r.tick.between(now, now + SECOND)))
    }
    if row and row.extras and not row.unreadable:
        taken.add(timing_of(row).after(now - MICROSECOND))
    tick = now
    while tick in taken or not tick.microsecond:
        tick += MICROSECOND

    values = {"schedule": key, "job": job, "args": args, "pooled": pooled, "tick": tick, "start_at": now}
    queue = insert(connection, runs).values(attempt=1, status="queued", flag=True, manual=True, **values)
    if queued := connection.execute(queue.on_conflict_do_nothing().returning(runs)).first():
        wakeups.notify(connection)
        return RunRecord.from_row(queued)
    raise _busy(connection, key)


def backfill(edits: Edits, key: str, start: datetime, end: datetime, again: bool) -> int:
    connection, now = edits.connection, edits.now
    row = edits.settled(edits.existing(key))
    if row.job not in edits.jobs:
        raise UnknownName("job", row.job, edits.jobs)
    if row.unreadable:
        raise InvalidSchedule("key", f"the schedule {key!r} cannot be read ({row.unreadable}): save it again")
    # Later ticks are the live schedule's to run.
    until = min(end, now + MICROSECOND, next_tick_of(row) or end)
    timing = timing_of(row)
    ticks = list(
        islice(takewhile(until.__gt__, timing.ticks(timing.after(start - MICROSECOND))), MOST_BACKFILLED + 1)
    )
    if len(ticks) > MOST_BACKFILLED:
        raise InvalidSchedule(
            "end",
            f"end is {end.isoformat()}, over {MOST_BACKFILLED:,} ticks of {key!r} after the start: "
            f"backfill up to {ticks[-1].isoformat()} first",
        )

    done = ~FINISHED if again else ~FINISHED | (r.status == "succeeded")
    known = sa.select(r.tick, sa.func.max(r.attempt), sa.func.max(sa.case((done, 1), else_=0))).group_by(
        r.tick
    )
    found = connection.execute(known.where(r.schedule == row.key, r.tick >= start, r.tick < until))
    attempts = {tick: None if passed else attempt for tick, attempt, passed in found}
    if not again and row.pruned_from:
        # Whether these succeeded is no longer known.
        ticks = [
            tick for tick in ticks if attempts.get(tick) or not row.pruned_from <= tick <= row.pruned_through
        ]
    same = {"schedule": row.key, "job": row.job, "args": row.args, "pooled": row.pooled, "origin": "backfill"}
    same |= {"status": "queued", "failures": 0, "ready_at": now, "last_tick": now}
    wanted = [
        same | {"tick": tick, "attempt": last + 1}
        for tick in ticks
        if (last := attempts.get(tick, 0)) is not None
    ]
    if wanted:
        connection.execute(runs.insert(), wanted)
        redone = r.tick.in_([tick for tick in ticks if attempts.get(tick)])
        connection.execute(
            runs.update().where(UNRESOLVED, r.schedule == row.key, redone).values(unresolved=None)
        )
        wakeups.notify(connection)
    return len(wanted)


def cancel(edits: Edits, target: int | str) -> bool:
    connection, now = edits.connection, edits.now
    if isinstance(target, str):
        key = storable(target, MAX_KEY)
        if row := edits.lock(key):
            edits.settled(row)
        waiting = [KEY_WAITS & (r.key == key), IN_LINE & (r.schedule == key), WAITING & (r.schedule == key)]
        at_work = [r.lock_name.in_([f"key {key}", f"backfill {key}"]), LOCKED & (r.schedule == key)]
    elif run := history.run_row(connection, target):
        key = run.schedule
        edits.lock(key)
        waiting = at_work = [(r.schedule == key) & (r.tick == run.tick)]
    else:
        return False

    def stop_waiting() -> int:
        return sum(
            call_off(connection, now, "cancelled", "It was cancelled before it started.", each)
            for each in waiting
        )

    stop = (
        runs.update()
        .where(~FINISHED, r.process.is_not(None))
        .values(cancel_at=sa.func.coalesce(r.cancel_at, sa.literal(now, r.cancel_at.type)))
    )
    # On PostgreSQL a waiting run may start between two statements, and a running one may leave a retry.
    found = (
        stop_waiting()
        + sum(connection.execute(stop.where(each)).rowcount for each in at_work)
        + stop_waiting()
    )
    if found:
        overlap.move_up(connection, now, edits.jobs, [key])
        wakeups.notify(connection)
    return bool(found)


def retry(edits: Edits, run_id: int) -> RunRecord:
    connection = edits.connection
    edits.lock(_existing(connection, run_id).schedule)
    last = history.last_attempt(connection, run_id)
    if last is None or not last.attempt:
        raise InvalidSchedule("run", f"{run_id} is a row of ticks that did not run: backfill them instead")
    record = RunRecord.from_row(last)
    if record.stuck or record.status in ("queued", "running"):
        raise AlreadyRunning(
            f"run {run_id} is still {'queued' if record.status == 'queued' else 'running'}: "
            "wait for it to end"
        )
    if record.status == "succeeded":
        raise InvalidSchedule("run", f"run {run_id} has succeeded: enqueue or backfill it to run it again")
    if record.job not in edits.jobs:
        raise UnknownName("job", record.job, edits.jobs)
    failures = (record.attempt - 1 if last.failures is None else last.failures) + (
        record.status in FAILURES[:2]
    )
    if (queued := queue_again(connection, last.id, edits.now, failures, requested=True)) is None:
        if last.key:
            raise AlreadyRunning(
                f"a newer run waits under the key {last.key!r}: cancel that first, or dismiss this one"
            )
        raise _busy(connection, record.schedule)
    connection.execute(runs.update().where(r.id == last.id).values(unresolved=None))
    wakeups.notify(connection)
    return RunRecord.from_row(_existing(connection, queued))


def dismiss(edits: Edits, target: int | str) -> int:
    if isinstance(target, str):
        name = storable(target, MAX_KEY)
        which = (r.job + "" == name) | (r.key + "" == name)
    else:
        run = _existing(edits.connection, target)
        which = (r.schedule == run.schedule) & (r.tick == run.tick)
    return edits.connection.execute(runs.update().where(UNRESOLVED, which).values(unresolved=None)).rowcount


def _existing(connection: sa.Connection, run_id: int) -> Row:
    if row := history.run_row(connection, run_id):
        return row
    raise UnknownName("run", str(run_id))


def _busy(connection: sa.Connection, key: str) -> AlreadyRunning:
    status = connection.scalar(sa.select(r.status).where(r.schedule == key, LOCKED)) or "queued"
    if status == "queued":
        return AlreadyRunning(f"{key!r} is already queued: let a server run that, or cancel it")
    return AlreadyRunning(
        f"{key!r} is already running: wait for that run to end "
        "(if its process has died, a running server clears it once the lease is over)"
    )
