"""Each job's state in figures, for the dashboard and /metrics. No query here reads the whole ledger."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from ...clock import SKEW
from ...database import EPOCH, Instant
from ...database.sql import among
from ...declaration import Job
from ...records import NEVER, RunRecord, Schedule
from ..runs.results import BUCKET
from ..tables import (
    AT_WORK,
    CLAIMABLE,
    ENDED,
    ENDINGS,
    FAILURES,
    IN_LINE,
    NEXT_TICKS,
    STORED,
    UNRESOLVED,
    runs,
    schedules,
    tallies,
)
from .history import last_runs, list_schedules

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
    unfinished: Mapping[str, int]
    """Its runs that wait or are at work, as queued, running and stuck."""
    unresolved: int
    """Its one-off runs that have failed for good."""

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
_queued = sa.literal_column("'queued'", sa.Text)
# `|| ''` keeps SQLite off the index of all runs by job.
_lined_up_job = r.job + sa.literal_column("''", sa.Text)
_UNFINISHED = [
    sa.select(r.job, r.status, sa.func.count()).where(AT_WORK).group_by(r.status, r.job),
    sa.select(r.job, _queued, sa.func.count()).where(CLAIMABLE).group_by(r.job),
    sa.select(_lined_up_job, _queued, sa.func.count()).where(IN_LINE).group_by(_lined_up_job),
]
_UNRESOLVED = sa.select(r.job, sa.func.count()).where(UNRESOLVED).group_by(r.job)


def _recent_success(origin: str) -> sa.Executable:
    ended = (
        sa.select(r.id).where(ENDED, r.job == _job, r.origin == origin).order_by(r.id.desc()).correlate(None)
    )
    recent = runs.select().where(r.id.in_(ended.limit(NEAR)), r.status == "succeeded", r.started_at <= _until)
    return recent.order_by(r.id.desc()).limit(1)


_RECENT_SUCCESSES = [_recent_success(origin) for origin in ("schedule", "enqueued", "backfill")]
_TALLIED_SUCCESS = (
    sa.select(t.bucket)
    .where(t.job == _job, t.status == "succeeded", t.bucket <= _until)
    .order_by(t.bucket.desc())
    .limit(1)
)


def _next_stored(tick: sa.Column[datetime], indexed: sa.TextClause) -> sa.Executable:
    due = (
        sa.select(s.job, tick.label("tick"), s.paused_at).where(indexed, STORED, tick < NEVER).order_by(tick)
    )
    soon = due.limit(NEAR).subquery().c
    return sa.select(soon.job, sa.func.min(soon.tick)).where(soon.paused_at.is_(None)).group_by(soon.job)


_NEXT_STORED = [_next_stored(*column) for column in NEXT_TICKS]


def summarize(connection: sa.Connection, jobs: Mapping[str, Job], now: datetime) -> list[JobSummary]:
    """In order of name, the declared jobs first."""
    rows = {row.key: row for row in list_schedules(connection, jobs, None, None, len(jobs)) if row.declared}
    next_stored = dict(
        sorted((tuple(row) for query in _NEXT_STORED for row in connection.execute(query)), reverse=True)
    )
    unresolved = dict(connection.execute(_UNRESOLVED).all())
    window = {"names": jobs, "week": bucket_of(now - WEEK), "day": bucket_of(now - DAY), "until": now + SKEW}
    tallied = {name: sums for name, *sums in connection.execute(_TALLIED, window)}
    last = last_runs(connection, jobs, now)
    unfinished: dict[str, Counter[str]] = defaultdict(Counter)
    for query in _UNFINISHED:
        for job, status, count in connection.execute(query):
            unfinished[job][status if status in ("queued", "running") else "stuck"] += count

    found = []
    for name, job in sorted(jobs.items(), key=lambda pair: (not pair[1].timing, pair[0])):
        schedule = None
        if job.timing:
            schedule = rows.get(name) or Schedule.of(name, name, job.timing, None, True, False, None)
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
                unresolved.get(name, 0),
            )
        )
    return found


def _last_success(connection: sa.Connection, last: RunRecord, now: datetime) -> datetime | None:
    if last.status == "succeeded":
        return last.finished_at
    values = {"name": last.job, "until": now + SKEW}
    rows = [row for query in _RECENT_SUCCESSES for row in connection.execute(query, values)]
    if rows:
        return RunRecord.from_row(max(rows, key=lambda row: row.started_at)).finished_at
    bucket: datetime | None = connection.scalar(_TALLIED_SUCCESS, values)
    return bucket
