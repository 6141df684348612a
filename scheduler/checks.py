"""The scheduler's own problems, derived from its rows."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from functools import lru_cache

import sqlalchemy as sa

from scheduler.database import Instant
from scheduler.declaration import Job
from scheduler.history import SKEW
from scheduler.problem import Problem
from scheduler.records import Row, RunRecord
from scheduler.sql import among
from scheduler.tables import (
    FAILURES,
    FLAGGED,
    NOTABLE,
    QUEUED,
    READABLE,
    UNREADABLE,
    processes,
    runs,
    schedules,
)

OVERDUE = timedelta(minutes=5)
LONG_PAUSE = timedelta(hours=1)
POOL_SILENCE = timedelta(minutes=15)

r, s = runs.c, schedules.c

_NOBODY = "See that a server or worker with this job is running with crons enabled, and read its log."


_now, _long_ago = sa.bindparam("now", type_=Instant), sa.bindparam("long_ago", type_=Instant)
_waiting = sa.select(r.start_at).where(r.schedule == s.key, FLAGGED, r.process.is_(None)).scalar_subquery()

# Built once: the alerter and every open dashboard ask again and again.
_SERVERS = sa.select(processes.c.jobs).where(processes.c.role == "server")
_DECLARED = sa.select(s.key, s.paused_at, s.next_tick, _waiting).where(READABLE, among(s.key, "names"))
_STUCK = (
    sa.select(r.job, sa.func.min(r.started_at))
    .where(NOTABLE, r.status == "timed_out", r.flag)
    .group_by(r.job)
)
_POOL = sa.select(
    sa.select(s.job)
    .where(READABLE, s.pooled == sa.true(), s.next_tick < _long_ago)
    .limit(1)
    .scalar_subquery(),
    sa.exists().where(QUEUED, r.announced.in_([False, True]), r.pooled == sa.true(), r.start_at < _long_ago),
)
_UNREADABLE = (
    sa.select(s.key, s.unreadable, sa.func.count().over()).where(UNREADABLE).order_by(s.key).limit(1)
)


def own_problems(connection: sa.Connection, jobs: Mapping[str, Job], now: datetime) -> list[Problem]:
    declared = sorted(connection.execute(_DECLARED, {"names": declared_names(connection, jobs)}))
    critical = {name for name, job in jobs.items() if job.critical}
    problems: list[Problem] = []
    for name, run in sorted(last_runs(connection, critical | {row.key for row in declared}, now).items()):
        problems += _last_run(connection, run, critical=name in critical)
    return [
        *problems,
        *_declared_jobs(declared, critical, now),
        *_stuck_runs(connection),
        *_pool(connection, now),
        *_unreadable_schedules(connection),
    ]


def last_runs(connection: sa.Connection, names: Iterable[str], now: datetime) -> dict[str, RunRecord]:
    """Each job's latest attempt that has ended, leaving out those dated in the future."""
    rows = connection.execute(_last_runs_query(frozenset(names)), {"now": now + SKEW})
    return {row.job: RunRecord.from_row(row) for row in rows}


@lru_cache(maxsize=64)
def _last_runs_query(names: frozenset[str]) -> sa.Executable:
    own = runs.alias("own").c
    ended = sa.select(own.id).where(own.status.in_(["succeeded", *FAILURES]), own.started_at <= _now)
    ended = ended.order_by(own.id.desc()).limit(1)
    return runs.select().where(r.id.in_([ended.where(own.job == name).scalar_subquery() for name in names]))


def declared_names(connection: sa.Connection, jobs: Mapping[str, Job]) -> set[str]:
    """What this process or a live one declares. Any other declared row is retired."""
    names = {name for name, job in jobs.items() if job.cron}
    for known in connection.scalars(_SERVERS):
        names.update(name for name, traits in known.items() if traits["declared"])
    return names


def _declared_jobs(rows: Iterable[Row], critical: set[str], now: datetime) -> Iterator[Problem]:
    for name, paused_at, next_tick, start_at in rows:
        if paused_at and now - paused_at > LONG_PAUSE:
            summary = f"{name} has been paused since {_when(paused_at)}."
            yield Problem(f"job-paused:{name}", summary, "Resume it. Its ticks are passed over until then.")
        elif not paused_at and now - (due := min(next_tick, start_at or next_tick)) > OVERDUE:
            summary = f"{name} was due at {_when(due)} and has not started."
            yield Problem(f"job-overdue:{name}", summary, _NOBODY, name in critical)


def _last_run(connection: sa.Connection, run: RunRecord, *, critical: bool) -> Iterator[Problem]:
    name = run.job
    if run.status != "succeeded":
        retry = sa.exists().where(
            r.schedule == run.schedule, r.tick == run.tick, r.attempt > run.attempt, FLAGGED
        )
        retrying = connection.scalar(sa.select(retry))
        summary = f"The last run of {name} {_OUTCOMES[run.status]}: {run.error}"
        advice = (
            "A retry is on its way." if retrying else "Read the run's stack, fix the cause, and run it now."
        )
        yield Problem(f"job-failed:{name}", summary, advice, critical and not retrying)
    elif run.bad_rows:
        summary = f"{name} passed over {run.bad_rows} bad row(s), first {(run.error or '').splitlines()[0]}"
        yield Problem(
            f"job-bad-rows:{name}", summary, "Mend the rows that the run's page lists. The rest were done."
        )


_OUTCOMES = {"failed": "failed", "timed_out": "timed out", "interrupted": "was interrupted"}


def _stuck_runs(connection: sa.Connection) -> Iterator[Problem]:
    for job, since in connection.execute(_STUCK):
        summary = f"A run of {job} that started at {_when(since)} has timed out and will not stop."
        yield Problem(f"job-stuck:{job}", summary, "Restart its process. Its ticks are skipped until then.")


def _pool(connection: sa.Connection, now: datetime) -> Iterator[Problem]:
    long_ago = now - POOL_SILENCE
    job, waits = connection.execute(_POOL, {"long_ago": long_ago}).one()
    if job:
        summary = f"Stored schedules of {job} have been due for over 15 minutes and were not queued."
        yield Problem("schedules-overdue", summary, f"{_NOBODY} If the job is gone, delete its schedules.")

    if waits:
        oldest = sa.select(sa.func.min(r.id)).where(QUEUED, r.pooled == sa.true()).scalar_subquery()
        # Oldest first: what the pool started last lies just before the oldest run that waits, or after it.
        recent = sa.exists().where(
            r.id > oldest - 10_000, r.pooled, r.started_at.between(long_ago, now + POOL_SILENCE)
        )
        if not connection.scalar(sa.select(recent)):
            summary = "Stored schedules are waiting, and none has started for 15 minutes."
            yield Problem("pool-stalled", summary, f"Look for runs that hold every slot. {_NOBODY}")


def _unreadable_schedules(connection: sa.Connection) -> Iterator[Problem]:
    for key, why, count in connection.execute(_UNREADABLE):
        summary = f"{count} schedule(s) cannot be read, first {key}: {why}"
        yield Problem(
            "schedules-unreadable", summary, "Save each again with a valid cron and zone, or delete it."
        )


def _when(instant: datetime) -> str:
    return f"{instant:%Y-%m-%d %H:%M} UTC"
