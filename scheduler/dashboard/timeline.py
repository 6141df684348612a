"""The past 24 hours of each job's ticks, in slots of five minutes."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import sqlalchemy as sa

from scheduler.dashboard.pictures import Lane, Lanes
from scheduler.database import MICROSECOND, Instant
from scheduler.ledger import BUCKET
from scheduler.sql import among
from scheduler.summaries import DAY, JobSummary, bucket_of
from scheduler.tables import NOT_RUN, NOTABLE, runs, tallies

SLOTS = DAY // BUCKET
MOST_STRETCHES = 300
MOST_UNITED = 490
"""SQLite unites at most 500 queries."""

r, t = runs.c, tallies.c
_start, _now = (sa.bindparam(name, type_=Instant) for name in ("start", "now"))
_slot = sa.type_coerce(t.bucket - _start, sa.BigInteger) // (BUCKET // MICROSECOND)
_ENDED = (
    sa.select(t.job, t.status, sa.func.aggregate_strings(sa.cast(_slot, sa.Text), " "))
    .where(among(t.job, "names"), t.bucket.between(_start, _now))
    .group_by(t.job, t.status)
)


def timeline(connection: sa.Connection, jobs: Sequence[JobSummary], now: datetime) -> Lanes:
    start = bucket_of(now) - (SLOTS - 1) * BUCKET
    marks: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))

    values = {"names": [job.name for job in jobs], "start": start, "now": now}
    for name, status, taken in connection.execute(_ENDED, values):
        marks[name]["succeeded" if status == "succeeded" else "failed"].update(map(int, taken.split()))
    stretches = _stretches(tuple(job.name for job in jobs if job.schedule))
    for name, status, first, last in connection.execute(stretches, values).all():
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


@lru_cache(maxsize=64)
def _stretches(declared: tuple[str, ...]) -> sa.Executable:
    """Ticks that did not run are in no tally, so the ledger is read, by its indexes and within bounds."""
    ids = sa.select(r.id)
    within = ids.where(r.schedule.in_(declared), r.attempt == 0, r.tick.between(_start, _now))
    parts = [within.order_by(r.tick.desc()).limit(10 * MOST_STRETCHES)]
    # A stretch that began before the picture is among the last rows before it.
    before = ids.where(r.tick < _start).order_by(r.tick.desc()).limit(20)
    parts += [before.where(r.schedule == name) for name in declared[:MOST_UNITED]]
    # Those of stored schedules. Not `paused`: one that is off says nothing about its job.
    latest = ids.where(NOTABLE).order_by(r.id.desc()).limit(MOST_STRETCHES)
    parts += [latest.where(r.status == status) for status in ("skipped", "missed")]
    found = sa.union_all(*(sa.select(part.subquery()) for part in parts))
    stretch = sa.select(r.job, r.status, r.tick, r.last_tick).where(r.id.in_(found), r.last_tick >= _start)
    return stretch.where(among(r.job + "", "names"))
