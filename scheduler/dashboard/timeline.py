"""The past 24 hours of each job's ticks, in slots of five minutes."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from ..store import activity
from ..store.results import BUCKET
from ..store.summaries import DAY, JobSummary, bucket_of
from ..store.tables import FAILURES, NOT_RUN
from .pictures import Lane, Lanes

SLOTS = DAY // BUCKET


def timeline(connection: sa.Connection, jobs: Sequence[JobSummary], now: datetime) -> Lanes:
    start = bucket_of(now) - (SLOTS - 1) * BUCKET
    marks: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))

    names, declared = [job.name for job in jobs], tuple(job.name for job in jobs if job.schedule)
    for name, status, taken in activity.buckets(connection, names, start, now):
        marks[name]["failed" if status in FAILURES else status] |= taken
    for name, status, first, last in activity.gaps(connection, names, declared, start, now):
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
