"""The past 24 hours of each job's ticks, in slots of five minutes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

import sqlalchemy as sa

from scheduler.dashboard.pictures import Lane, Lanes
from scheduler.database import MICROSECOND, micros
from scheduler.ledger import BUCKET
from scheduler.summaries import DAY, JobSummary, bucket_of
from scheduler.tables import NOT_RUN, NOTABLE, runs, tallies

SLOTS = DAY // BUCKET
MOST_STRETCHES = 300

r, t = runs.c, tallies.c
_STRETCH = sa.select(r.job, r.status, r.tick, sa.func.coalesce(r.last_tick, r.tick))


def timeline(connection: sa.Connection, jobs: Sequence[JobSummary], now: datetime) -> Lanes:
    start = bucket_of(now) - (SLOTS - 1) * BUCKET
    marks: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))

    slot = (sa.type_coerce(t.bucket, sa.BigInteger) - micros(start)) // (BUCKET // MICROSECOND)
    ended = sa.select(t.job, slot, t.status).where(t.job.in_([job.name for job in jobs]))
    for name, at, status in connection.execute(ended.where(t.bucket.between(start, now))).all():
        marks[name]["succeeded" if status == "succeeded" else "failed"].add(at)
    for name, status, first, last in _stretches(connection, jobs, start, now):
        covered = range(max((first - start) // BUCKET, 0), min((last - start) // BUCKET + 1, SLOTS))
        marks[name][status].update(covered)

    lanes = []
    for job in jobs:
        found = {kind: sorted(marks[job.name][kind]) for kind in (*NOT_RUN, "succeeded", "failed")}
        words = f"{job.name}: {job.today.get('succeeded', 0)} succeeded, {job.failures} failed"
        for kind in NOT_RUN:
            if slots := found[kind]:
                since, until = (start + at * BUCKET for at in (slots[0], slots[-1] + 1))
                words += f", ticks {kind} between {since:%H:%M} and {until:%H:%M}"
        lanes.append(Lane(job.name, words, found))
    times = ((at, start + at * BUCKET) for at in range(SLOTS))
    axis = [(100 * at / SLOTS, f"{time:%H:%M}") for at, time in times if not (time.minute or time.hour % 4)]
    return Lanes(SLOTS, axis, lanes)


def _stretches(
    connection: sa.Connection, jobs: Sequence[JobSummary], start: datetime, now: datetime
) -> Iterator[tuple[str, str, datetime, datetime]]:
    """Ticks that did not run are in no tally, so the ledger is read, by its indexes and within bounds."""
    if declared := [job.name for job in jobs if job.schedule]:
        of_declared = _STRETCH.where(r.schedule.in_(declared), r.attempt == 0, r.tick.between(start, now))
        yield from connection.execute(of_declared.order_by(r.tick.desc()).limit(10 * MOST_STRETCHES))
    for name in declared:
        # A stretch that began before the picture is among the last rows before it.
        before = sa.select(r.id).where(r.schedule == name, r.tick < start).order_by(r.tick.desc()).limit(20)
        yield from connection.execute(_STRETCH.where(r.id.in_(before), r.attempt == 0))
    # Not `paused`: one stored schedule that is off says nothing about its job.
    for status in ("skipped", "missed") if len(declared) < len(jobs) else ():
        latest = sa.select(r.id).where(NOTABLE, r.status == status).order_by(r.id.desc())
        of_stored = _STRETCH.where(r.id.in_(latest.limit(MOST_STRETCHES)), r.pooled)
        yield from connection.execute(of_stored)
