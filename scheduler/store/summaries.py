"""Each job's state in figures, for the dashboard and /metrics. No query here reads the whole ledger."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from scheduler.database import EPOCH, Instant
from scheduler.declaration import Job
from scheduler.records import RunRecord, Schedule
from scheduler.store.history import SKEW, last_runs, list_schedules
from scheduler.store.runs import BUCKET
from scheduler.store.sql import among
from scheduler.store.tables import FAILURES, LOCKED, READABLE, STORED, runs, schedules, tallies

DAY, WEEK = timedelta(days=1), timedelta(days=7)
ENDINGS = ("succeeded", *FAILURES)
NEAR = 1_000
"""How many rows a search looks through before it turns to the tallies, or gives up."""

r, s, t = runs.c, schedules.c, tallies.c


@dataclass(frozen=True)
class JobSummary:
    name: str
    schedule: Schedule | None
    """None for a job that stored schedules run."""
    next_tick: datetime | None
    last_run: RunRecord | None
    last_success: datetime | None
    average_ms: float | None
    """Over the past week."""
    today: Mapping[str, int]
    """The attempts of the past 24 hours, by how they ended."""
    unfinished: Mapping[str, int]
    """Its runs that wait or are at work, by status. One that has timed out is stuck."""

    @property
    def failures(self) -> int:
        return sum(self.today.get(status, 0) for status in FAILURES)


def bucket_of(instant: datetime) -> datetime:
    return instant - (instant - EPOCH) % BUCKET


def total(column: sa.ColumnElement[int]) -> sa.ColumnElement[int]:
    """PostgreSQL sums big integers as decimals."""
    return sa.cast(sa.func.sum(column), sa.BigInteger)


_job = sa.bindparam("name", type_=sa.Text)
_week, _day, _until = (sa.bindparam(name, type_=Instant) for name in ("week", "day", "until"))

_TALLIED = (
    sa.select(t.job, total(t.runs), total(t.duration_ms))
    .add_columns(*(total(sa.case(((t.bucket >= _day) & (t.status == how), t.runs))) for how in ENDINGS))
    .where(among(t.job, "names"), t.bucket.between(_week, _until))
    .group_by(t.job)
)
_UNFINISHED = sa.select(r.job, r.status, sa.func.count()).where(LOCKED).group_by(r.status, r.job)

_recent = sa.select(r.id).where(r.job == _job).order_by(r.id.desc()).offset(NEAR).limit(1).correlate(None)
_RECENT_SUCCESS = (
    runs.select()
    .where(r.job == _job, r.status == "succeeded", r.started_at <= _until)
    .where(r.id > sa.func.coalesce(_recent.scalar_subquery(), 0))
    .order_by(r.id.desc())
    .limit(1)
)
_TALLIED_SUCCESS = (
    sa.select(t.bucket)
    .where(t.job == _job, t.status == "succeeded", t.bucket <= _until)
    .order_by(t.bucket.desc())
    .limit(1)
)

_due = sa.select(s.job, s.next_tick, s.paused_at).where(READABLE, STORED).order_by(s.next_tick)
_soon = _due.limit(NEAR).subquery().c
_NEXT_STORED = (
    sa.select(_soon.job, sa.func.min(_soon.next_tick)).where(_soon.paused_at.is_(None)).group_by(_soon.job)
)


def summarize(connection: sa.Connection, jobs: Mapping[str, Job], now: datetime) -> list[JobSummary]:
    """In order of name, the declared jobs first."""
    rows = {row.key: row for row in list_schedules(connection, jobs, None, None, len(jobs)) if row.declared}
    next_stored = dict(connection.execute(_NEXT_STORED).all())
    window = {"names": jobs, "week": bucket_of(now - WEEK), "day": bucket_of(now - DAY), "until": now + SKEW}
    tallied = {name: sums for name, *sums in connection.execute(_TALLIED, window)}
    last = last_runs(connection, jobs, now)
    unfinished: dict[str, Counter[str]] = defaultdict(Counter)
    for job, status, count in connection.execute(_UNFINISHED):
        unfinished[job][status] = count

    found = []
    for name, job in sorted(jobs.items(), key=lambda pair: (not pair[1].cron, pair[0])):
        schedule = None
        if cron := job.cron:
            undeclared = Schedule(name, name, cron.expression, cron.timezone, {}, True, False, None)
            schedule = rows.get(name, undeclared)
        count, duration_ms, *today = tallied.get(name, (0, 0))
        found.append(
            JobSummary(
                name,
                schedule,
                schedule.next_tick if schedule else next_stored.get(name),
                last.get(name),
                _last_success(connection, last[name], now) if name in last else None,
                duration_ms / count if count else None,
                {how: count for how, count in zip(ENDINGS, today, strict=False) if count},
                unfinished[name],
            )
        )
    return found


def _last_success(connection: sa.Connection, last: RunRecord, now: datetime) -> datetime | None:
    if last.status == "succeeded":
        return last.finished_at
    values = {"name": last.job, "until": now + SKEW}
    if row := connection.execute(_RECENT_SUCCESS, values).first():
        return RunRecord.from_row(row).finished_at
    bucket: datetime | None = connection.scalar(_TALLIED_SUCCESS, values)
    return bucket
