"""The scheduler's own problems, derived from its rows."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from urllib.parse import urlencode

import sqlalchemy as sa

from ..declaration import Job
from ..engine.transport import Transport
from ..errors import QueueUnreachable
from ..problem import Problem
from ..records import Row, RunRecord
from ..store.cluster import leaps
from ..store.cluster.processes import Staffing, declared_names, known_jobs
from ..store.queries import backlog, failures, vitals
from ..store.queries.history import find_run, last_attempt, last_runs
from ..store.queries.latest import SCHEDULED, jobs_with
from ..store.tables import FAILURES

OVERDUE = timedelta(minutes=5)
LONG_PAUSE = timedelta(hours=1)
POOL_SILENCE = timedelta(minutes=15)
CUTS = 3
CRASHES, CRASHES_WITHIN = 3, timedelta(minutes=10)

_NOBODY = "See that a server or worker with this job is running with crons enabled, and read its log."


def own_problems(
    connection: sa.Connection, jobs: Mapping[str, Job], now: datetime, whose: failures.Whose | None
) -> list[Problem]:
    declared = vitals.declared(connection, declared_names(connection, jobs))
    critical = {name for name, job in jobs.items() if job.critical}
    problems: list[Problem] = []
    watched = critical | {row.key for row in declared}
    for name, run in sorted(last_runs(connection, watched, now, ["succeeded", *FAILURES], SCHEDULED).items()):
        problems += _last_run(connection, run, now, critical=name in critical)
    replacing = {name for name, job in jobs.items() if job.overlap == "replace"}
    for name in sorted(replacing & watched):
        problems += _never_finishing(connection, name, critical=name in critical)
    failed = {each.job for each in problems if each.key.startswith(("job-failed:", "job-never-finishes:"))}
    return [
        *troubled_start(connection, now),
        *problems,
        *_widespread(connection, {name: jobs[name] for name in jobs.keys() - failed}, now, whose),
        *_declared_jobs(declared, jobs, now, in_doubt=(in_doubt := bool(leaps.doubt(connection, now)))),
        *_stuck_runs(connection, critical),
        *(() if in_doubt else _undispatched(connection, now)),
        *_waiting(connection, jobs, now),
        *_cut_short(connection),
        *_unresolved(connection, critical),
        *_unreadable_schedules(connection),
    ]


def troubled_start(connection: sa.Connection, now: datetime) -> list[Problem]:
    """The problems that cannot wait for a new process to have caught up."""
    problems = []
    if len(crashes := failures.crashes_in_a_row(connection, now, CRASHES_WITHIN)) >= CRASHES:
        summary = (
            f"A crash loop: {len(crashes)} processes in a row have died without shutting down in the last "
            f"10 minutes, the latest on {crashes[-1].host} at {_when(crashes[-1].ended_at)}."
        )
        advice = (
            "Read the end of its log, and see whether it runs out of memory or a supervisor kills it. "
            "If the same job is interrupted each time, pause that."
        )
        problems.append(Problem("crash-loop", summary, advice, critical=True))
    if leap := leaps.doubt(connection, now):
        summary = (
            f"The clock says {_when(now)}, {(now - leap.last_beat).days:,} days past the last heartbeat "
            "before it. Pruning and the jobs whose work cannot be undone are waiting."
        )
        advice = (
            "If the date is wrong, set the clock. If it is right, confirm it under Outages or with the "
            f"command confirm-date. Otherwise they go on at {_when(leap.seen_at + leaps.BELIEVED_AFTER)}."
        )
        problems.append(Problem("clock-ahead", summary, advice, critical=True))
    return problems


def _never_finishing(connection: sa.Connection, name: str, *, critical: bool) -> Iterator[Problem]:
    if run := failures.always_cut_off(connection, name):
        summary = f"The last {failures.FEW} runs of {name} were all cancelled before they could finish."
        advice = "Each tick replaces the run before it. Make the job faster, or its ticks further apart."
        yield Problem(f"job-never-finishes:{name}", summary, advice, critical, name, run)


def _widespread(
    connection: sa.Connection, jobs: Mapping[str, Job], now: datetime, whose: failures.Whose | None
) -> Iterator[Problem]:
    replacing = [name for name, job in jobs.items() if job.overlap == "replace"]
    for name, count, last in failures.widespread(connection, jobs, replacing, now, whose):
        run = find_run(connection, last)
        many = f"{count:,}{' or more' if count >= failures.RECENT else ''}"
        why = (run and run.error) or "it was cancelled before it could finish"
        summary = f"The last runs of {many} stored schedules of {name} failed, the latest with: {why}"
        advice = "Read the run's stack and fix the cause. Then retry them, or let their next ticks run."
        page = f"/schedules?{urlencode({'search': name, 'outcome': 'failed'})}"
        yield Problem(f"schedules-failed:{name}", summary, advice, jobs[name].critical, name, last, page)


def _declared_jobs(
    rows: Iterable[Row], jobs: Mapping[str, Job], now: datetime, *, in_doubt: bool
) -> Iterator[Problem]:
    for name, paused_at, next_tick, start_at in rows:
        job = jobs.get(name)
        if in_doubt and job and job.every_tick:
            continue
        if paused_at and now - paused_at > LONG_PAUSE:
            summary = f"{name} has been paused since {_when(paused_at)}."
            advice = "Resume it. Its ticks are passed over until then."
            yield Problem(f"job-paused:{name}", summary, advice, job=name)
        elif not paused_at and now - (due := min(next_tick or now, start_at or now)) > OVERDUE:
            summary = f"{name} was due at {_when(due)} and has not started."
            yield Problem(f"job-overdue:{name}", summary, _NOBODY, bool(job and job.critical), name)


def _last_run(
    connection: sa.Connection, run: RunRecord, now: datetime, *, critical: bool
) -> Iterator[Problem]:
    if run.status == "succeeded" or (last := last_attempt(connection, run.id)) is None:
        return
    name, retrying, how = run.job, last.ended_at is None, _OUTCOMES[run.status]
    # A backfill has made up for it, or it goes on after a crash.
    if last.status == "succeeded" or (run.status == "interrupted" and retrying and not last.requested):
        return
    if last_runs(connection, [name], now).get(name, run).id == run.id:
        summary = f"The last run of {name} {how}: {run.error}"
    else:
        summary = f"Run {run.id} of {name} {how}, and no run of its schedule has succeeded since: {run.error}"
    advice = "A retry is on its way." if retrying else "Read the run's stack, fix the cause, and run it now."
    yield Problem(f"job-failed:{name}", summary, advice, critical and not retrying, name, run.id)


_OUTCOMES = {"failed": "failed", "timed_out": "timed out", "interrupted": "was interrupted"}


def _stuck_runs(connection: sa.Connection, critical: set[str]) -> Iterator[Problem]:
    for job, since, run in backlog.stuck_jobs(connection):
        summary = (
            f"A run of {job} that started at {_when(since)} has timed out or was cancelled, "
            "and will not stop."
        )
        advice = "Restart its process. Its ticks are skipped until then."
        yield Problem(f"job-stuck:{job}", summary, advice, job in critical, job, run)


def _undispatched(connection: sa.Connection, now: datetime) -> Iterator[Problem]:
    if job := vitals.job_not_queued(connection, now - POOL_SILENCE):
        summary = f"Stored schedules of {job} have been due for over 15 minutes and were not queued."
        yield Problem("schedules-overdue", summary, f"{_NOBODY} If the job is gone, delete its schedules.")


def _waiting(connection: sa.Connection, jobs: Mapping[str, Job], now: datetime) -> Iterator[Problem]:
    critical = {name for name, job in jobs.items() if job.critical}
    # With no process at all, the missing heartbeat says so.
    unknown = sorted({*jobs_with(connection, "queued")} - (known_jobs(connection) or jobs.keys()))
    for job in unknown:
        summary = f"Runs of {job} are waiting, and no live process has that job."
        advice = (
            "Start a process that has it. If it was renamed, put its old name in aliases. If it is gone, "
            "cancel its runs."
        )
        yield Problem(f"job-unknown:{job}", summary, advice, job in critical, job)
    for job, queue in sorted(unserved := backlog.unserved(connection, now, Staffing(connection))):
        summary = f"Runs of {job} are waiting in the queue {queue!r}, which no live process serves."
        advice = (
            f"Start a process that has this job and gives the queue slots, as with queues={{{queue!r}: 2}}."
        )
        yield Problem(f"queue-unserved:{job}:{queue}", summary, advice, job in critical, job)
    unknown += [job for job, _ in unserved]
    overdue = backlog.overdue(connection, now, now - POOL_SILENCE)
    # Those that a limit or a rate holds back are not all marked as blocked, if they are many.
    unknown += [
        name
        for name in overdue.one_offs.keys() & jobs.keys()
        if (jobs[name].limit or jobs[name].rate)
        and backlog.started_lately(connection, [name], now, POOL_SILENCE)
    ]
    advice = f"Look for runs that hold every slot. {_NOBODY}"
    if overdue.of_schedules - {*unknown} and not backlog.started_lately(connection, jobs, now, POOL_SILENCE):
        yield Problem(
            "pool-stalled", "Stored schedules are waiting, and none has started for 15 minutes.", advice
        )
    for job in sorted(overdue.one_offs.keys() - unknown):
        summary = (
            f"{_many(overdue.one_offs[job], 'one-off run')} of {job} should have started over 15 minutes ago."
        )
        yield Problem(f"runs-overdue:{job}", summary, advice, job in critical, job)


def _cut_short(connection: sa.Connection) -> Iterator[Problem]:
    for job, run, times in backlog.cut_again_and_again(connection, CUTS):
        summary = f"Shutdowns have cut run {run} of {job} short {times} times in a row."
        advice = "It starts over each time. Divide its work with run.step, so that it keeps what it has done."
        yield Problem(f"job-cut-short:{job}", summary, advice, job=job, run=run)


def _unresolved(connection: sa.Connection, critical: set[str]) -> Iterator[Problem]:
    for job, (count, last) in backlog.unresolved(connection).items():
        error = run.error if (run := find_run(connection, last)) else ""
        summary = (
            f"{_many(count, 'one-off or backfilled run')} of {job} failed for good, last run {last}: {error}"
        )
        advice = "Fix the cause, then retry or dismiss each."
        yield Problem(f"runs-failed:{job}", summary, advice, job in critical, job, last)
    for job, (count, last) in backlog.unresolved(connection, ["succeeded"]).items():
        if run := find_run(connection, last):
            first = (run.error or " ").splitlines()[0]
            summary = f"{job} passed over {_counted(run.bad_rows, 'bad row')}, first {first}"
            summary += f" It has passed over rows in {_many(count, 'run')}." if count > 1 else ""
            advice = (
                "Mend the rows that the run's page lists. The rest were done. Then dismiss the run, unless "
                "its schedule's next will do that work."
            )
            yield Problem(f"job-bad-rows:{job}", summary, advice, job=job, run=last)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _many(count: int, noun: str) -> str:
    """For a count that stops at a bound."""
    return f"{count:,} or more {noun}s" if count >= backlog.MOST_COUNTED else _counted(count, noun)


def _unreadable_schedules(connection: sa.Connection) -> Iterator[Problem]:
    if first := vitals.first_unreadable(connection):
        key, why, count = first
        summary = f"{_counted(count, 'schedule')} cannot be read, first {key}: {why}"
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
