"""Each job's state in figures, for the dashboard and /metrics. No query here reads the whole ledger."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from scheduler.database import EPOCH, Instant, from_micros
from scheduler.declaration import Job
from scheduler.history import SKEW, list_schedules
from scheduler.ledger import BUCKET
from scheduler.records import RunRecord, Schedule
from scheduler.tables import FAILURES, FLAGGED, READABLE, runs, schedules, tallies

DAY, WEEK = timedelta(days=1), timedelta(days=7)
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
    flags: Mapping[str, int]
    """The runs that hold a running flag, by status. One that has timed out is stuck."""

    @property
    def failures(self) -> int:
        return sum(self.today.get(status, 0) for status in FAILURES)


def bucket_of(instant: datetime) -> datetime:
    return instant - (instant - EPOCH) % BUCKET


def total(column: sa.ColumnElement[int]) -> sa.ColumnElement[int]:
    """PostgreSQL sums big integers as decimals."""
    return sa.cast(sa.func.sum(column), sa.BigInteger)


def _instant(name: str) -> sa.BindParameter[datetime]:
    return sa.bindparam(name, type_=Instant)


_JOB = sa.bindparam("name", type_=sa.Text)
_SINCE = sa.and_(t.job == _JOB, t.bucket.between(_instant("since"), _instant("until")))
_WEEK = sa.select(total(t.runs), total(t.duration_ms)).where(_SINCE)
_DAY = sa.select(t.status, total(t.runs)).where(_SINCE).group_by(t.status)
_FLAGS = sa.select(r.job, r.status, sa.func.count()).where(FLAGGED).group_by(r.status, r.job)

_LATEST = runs.select().where(r.job == _JOB, r.started_at <= _instant("until"), r.duration_ms.is_not(None))
_LATEST = _LATEST.order_by(r.id.desc()).limit(1)
_recent = sa.select(r.status, r.started_at, r.duration_ms).where(r.job == _JOB).order_by(r.id.desc())
_success = _recent.limit(NEAR).subquery().c
_RECENT_SUCCESS = sa.select(
    sa.func.max(sa.type_coerce(_success.started_at, sa.BigInteger) + _success.duration_ms * 1000)
).where(_success.status == "succeeded", _success.started_at <= _instant("until"))
_TALLIED_SUCCESS = (
    sa.select(t.bucket)
    .where(t.job == _JOB, t.status == "succeeded", t.bucket <= _instant("until"))
    .order_by(t.bucket.desc())
    .limit(1)
)
_due = sa.select(s.job, s.next_tick, s.paused_at).where(READABLE, s.pooled == sa.true()).order_by(s.next_tick)
_soon = _due.limit(NEAR).subquery().c
_NEXT_STORED = (
    sa.select(_soon.job, sa.func.min(_soon.next_tick)).where(_soon.paused_at.is_(None)).group_by(_soon.job)
)


def summarize(connection: sa.Connection, jobs: Mapping[str, Job], now: datetime) -> list[JobSummary]:
    """In order of name, the declared jobs first."""
    rows = {row.key: row for row in list_schedules(connection, jobs, None, None, len(jobs)) if row.declared}
    next_stored = dict(connection.execute(_NEXT_STORED).all())
    flags: dict[str, Counter[str]] = defaultdict(Counter)
    for job, status, count in connection.execute(_FLAGS):
        flags[job][status] = count

    found = []
    for name, job in sorted(jobs.items(), key=lambda pair: (not pair[1].cron, pair[0])):
        schedule = None
        if cron := job.cron:
            undeclared = Schedule(name, name, cron.expression, cron.timezone, {}, True, False, None)
            schedule = rows.get(name, undeclared)
        values = {"name": name, "until": now + SKEW}
        count, duration_ms = connection.execute(_WEEK, values | {"since": bucket_of(now - WEEK)}).one()
        today = dict(connection.execute(_DAY, values | {"since": bucket_of(now - DAY)}).all())
        row = connection.execute(_LATEST, values).first()
        last = RunRecord.from_row(row) if row else None
        found.append(
            JobSummary(
                name,
                schedule,
                schedule.next_tick if schedule else next_stored.get(name),
                last,
                _last_success(connection, last, values) if last else None,
                duration_ms / count if count else None,
                today,
                flags[name],
            )
        )
    return found


def _last_success(
    connection: sa.Connection, last: RunRecord, values: Mapping[str, object]
) -> datetime | None:
    if last.status == "succeeded":
        return last.finished_at
    if finished := connection.scalar(_RECENT_SUCCESS, values):
        return from_micros(finished)
    bucket: datetime | None = connection.scalar(_TALLIED_SUCCESS, values)
    return bucket
