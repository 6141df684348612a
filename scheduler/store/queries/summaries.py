"""Each job's state in figures, for the dashboard and /metrics. No query here reads the whole ledger."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from ...clock import SKEW
from ...database import EPOCH, Instant
from ...database.sql import among
from ...declaration import Job
from ...records import RunRecord, Schedule
from ..runs.pauses import paused
from ..runs.results import BUCKET
from ..tables import ENDINGS, FAILURES, READABLE, runs, schedules, tallies
from . import backlog
from .history import last_runs, list_schedules
from .sequels import sequels

DAY, WEEK = timedelta(days=1), timedelta(days=7)
NEAR = 1_000
"""How many stored schedules are looked through for each job's next tick."""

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
    """Its runs that wait or are at work, as queued, running and stuck. Counting stops at `MOST_COUNTED`."""
    unresolved: int
    """Its one-off runs that have failed for good."""
    paused: bool

    @property
    def failures(self) -> int:
        return sum(self.today.get(status, 0) for status in FAILURES)


def bucket_of(instant: datetime) -> datetime:
    return instant - (instant - EPOCH) % BUCKET


def total(column: sa.ColumnElement[int]) -> sa.ColumnElement[int]:
    """PostgreSQL sums big integers as decimals."""
    return sa.cast(sa.func.sum(column), sa.BigInteger)


_week, _day, _until = (sa.bindparam(name, type_=Instant) for name in ("week", "day", "until"))

_TALLIED = (
    sa.select(t.job, total(t.runs), total(t.duration_ms))
    .add_columns(*(total(sa.case(((t.bucket >= _day) & (t.status == how), t.runs))) for how in ENDINGS))
    .where(among(t.job, "names"), t.bucket.between(_week, _until))
    .group_by(t.job)
)
_AT_WORK = sa.select(r.job, r.stuck, sa.func.count()).where(r.status == "running").group_by(r.job, r.stuck)
_soon = sa.select(s.job, s.next_tick, s.paused_at).where(
    READABLE, s.declared == sa.false(), s.next_tick.is_not(None)
)
_near = _soon.order_by(s.next_tick).limit(NEAR).subquery().c
_NEXT_STORED = (
    sa.select(_near.job, sa.func.min(_near.next_tick)).where(_near.paused_at.is_(None)).group_by(_near.job)
)


def summarize(connection: sa.Connection, jobs: Mapping[str, Job], now: datetime) -> list[JobSummary]:
    """In order of name, the declared jobs first."""
    rows = {row.key: row for row in list_schedules(connection, jobs, None, None, len(jobs)) if row.declared}
    next_stored = dict(connection.execute(_NEXT_STORED).all())
    queued, failed = backlog.queued(connection, jobs), backlog.unresolved(connection)
    window = {"names": jobs, "week": bucket_of(now - WEEK), "day": bucket_of(now - DAY), "until": now + SKEW}
    tallied = {name: sums for name, *sums in connection.execute(_TALLIED, window)}
    last, held = last_runs(connection, jobs, now), paused(connection, jobs)
    last = _without_crashes(connection, last, now)
    successes = last | last_runs(
        connection, [n for n in last if last[n].status != "succeeded"], now, ["succeeded"]
    )
    unfinished = {name: +Counter(queued=queued.get(name, 0)) for name in jobs}
    for name, stuck, count in connection.execute(_AT_WORK):
        unfinished.setdefault(name, Counter())["stuck" if stuck else "running"] = count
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
                run.finished_at if (run := successes.get(name)) and run.status == "succeeded" else None,
                duration_ms / count if count else None,
                {how: count for how, count in zip(ENDINGS, today, strict=False) if count},
                unfinished[name],
                failed.get(name, (0, 0))[0],
                name in held,
            )
        )
    return found


def _without_crashes(
    connection: sa.Connection, last: dict[str, RunRecord], now: datetime
) -> dict[str, RunRecord]:
    """A run that has gone on after a crash has not ended, so the one before it is still the last."""
    found = sequels(connection, [run for run in last.values() if run.status == "interrupted"])
    going = [name for name, run in last.items() if run.id in found and found[run.id].went_on]
    earlier = last_runs(connection, going, now, [each for each in ENDINGS if each != "interrupted"])
    return {name: run for name, run in last.items() if name not in going} | earlier
