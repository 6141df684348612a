"""The scheduler's own problems, derived from its rows."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta

import sqlalchemy as sa

from ..declaration import Job
from ..engine.transport import Transport
from ..errors import QueueUnreachable
from ..problem import Problem
from ..records import Row, RunRecord
from ..store import vitals
from ..store.history import last_runs
from ..store.processes import declared_names

OVERDUE = timedelta(minutes=5)
LONG_PAUSE = timedelta(hours=1)
POOL_SILENCE = timedelta(minutes=15)

_NOBODY = "See that a server or worker with this job is running with crons enabled, and read its log."


def own_problems(connection: sa.Connection, jobs: Mapping[str, Job], now: datetime) -> list[Problem]:
    declared = vitals.declared(connection, declared_names(connection, jobs))
    critical = {name for name, job in jobs.items() if job.critical}
    problems: list[Problem] = []
    for name, run in sorted(
        last_runs(connection, critical | {row.key for row in declared}, now, of_schedules=True).items()
    ):
        problems += _last_run(connection, run, critical=name in critical)
    return [
        *problems,
        *_declared_jobs(declared, critical, now),
        *_stuck_runs(connection),
        *_pool(connection, now),
        *_one_offs(connection, critical, now),
        *_unreadable_schedules(connection),
    ]


def _declared_jobs(rows: Iterable[Row], critical: set[str], now: datetime) -> Iterator[Problem]:
    for name, paused_at, next_tick, start_at in rows:
        if paused_at and now - paused_at > LONG_PAUSE:
            summary = f"{name} has been paused since {_when(paused_at)}."
            advice = "Resume it. Its ticks are passed over until then."
            yield Problem(f"job-paused:{name}", summary, advice, job=name)
        elif not paused_at and now - (due := min(next_tick or now, start_at or now)) > OVERDUE:
            summary = f"{name} was due at {_when(due)} and has not started."
            yield Problem(f"job-overdue:{name}", summary, _NOBODY, name in critical, name)


def _last_run(connection: sa.Connection, run: RunRecord, *, critical: bool) -> Iterator[Problem]:
    name = run.job
    if run.status != "succeeded":
        retrying = vitals.retry_follows(connection, run)
        summary = f"The last run of {name} {_OUTCOMES[run.status]}: {run.error}"
        advice = (
            "A retry is on its way." if retrying else "Read the run's stack, fix the cause, and run it now."
        )
        yield Problem(f"job-failed:{name}", summary, advice, critical and not retrying, name, run.id)
    elif run.bad_rows:
        summary = f"{name} passed over {run.bad_rows} bad row(s), first {(run.error or '').splitlines()[0]}"
        advice = "Mend the rows that the run's page lists. The rest were done."
        yield Problem(f"job-bad-rows:{name}", summary, advice, job=name, run=run.id)


_OUTCOMES = {"failed": "failed", "timed_out": "timed out", "interrupted": "was interrupted"}


def _stuck_runs(connection: sa.Connection) -> Iterator[Problem]:
    for job, since, run in vitals.stuck_jobs(connection):
        summary = (
            f"A run of {job} that started at {_when(since)} has timed out or was cancelled, "
            "and will not stop."
        )
        advice = "Restart its process. Its ticks are skipped until then."
        yield Problem(f"job-stuck:{job}", summary, advice, job=job, run=run)


def _pool(connection: sa.Connection, now: datetime) -> Iterator[Problem]:
    if job := vitals.job_not_queued(connection, now - POOL_SILENCE):
        summary = f"Stored schedules of {job} have been due for over 15 minutes and were not queued."
        yield Problem("schedules-overdue", summary, f"{_NOBODY} If the job is gone, delete its schedules.")
    if vitals.pool_stalled(connection, now, POOL_SILENCE):
        summary = "Stored schedules are waiting, and none has started for 15 minutes."
        yield Problem("pool-stalled", summary, f"Look for runs that hold every slot. {_NOBODY}")


def _one_offs(connection: sa.Connection, critical: set[str], now: datetime) -> Iterator[Problem]:
    for job, count, run, error in vitals.unresolved(connection):
        summary = f"{count:,} one-off or backfilled run(s) of {job} failed for good, last run {run}: {error}"
        advice = "Fix the cause, then retry or dismiss each."
        yield Problem(f"runs-failed:{job}", summary, advice, job in critical, job, run)
    for job, count in vitals.overdue_one_offs(connection, now - POOL_SILENCE).items():
        many = f"{count:,}{' or more' if count == vitals.MOST_COUNTED else ''}"
        summary = f"{many} one-off run(s) of {job} have been due for over 15 minutes and have not started."
        advice = f"Look for runs that hold every slot. {_NOBODY}"
        yield Problem(f"runs-overdue:{job}", summary, advice, job in critical, job)


def _unreadable_schedules(connection: sa.Connection) -> Iterator[Problem]:
    if first := vitals.first_unreadable(connection):
        key, why, count = first
        summary = f"{count} schedule(s) cannot be read, first {key}: {why}"
        yield Problem(
            "schedules-unreadable", summary, "Save each again with a valid cron and zone, or delete it."
        )


def _when(instant: datetime) -> str:
    return f"{instant:%Y-%m-%d %H:%M} UTC"


async def queue_problems(transport: Transport, now: datetime) -> list[Problem]:
    try:
        await transport.check()
    except QueueUnreachable as error:
        advice = "Runs wait in the database, and start by themselves once Redis is back."
        return [Problem("queue", f"The queue is unreachable: {error.cause}", advice, critical=True)]
    return []
