"""What is at work, waits or has failed for good, for an operator. Each list and count has a bound."""

from collections import Counter
from collections.abc import Collection
from operator import attrgetter
from typing import NamedTuple

import sqlalchemy as sa

from ...database.prepared import for_each
from ...records import RunRecord
from ..runs.pauses import paused
from ..tables import BACKFILL, DECLARED, FAILURES, UNRESOLVED, runs
from . import backlog
from .history import find_runs
from .latest import jobs_with, latest

UNSCHEDULED = ("enqueued", "backfill")

r = runs.c
_OLDEST = for_each(
    "EACH :jobs AS what CROSS JOIN EACH :origins AS whence",
    "scheduler_runs",
    "id",
    # With the origin as a range, PostgreSQL cannot choose to walk the primary key instead.
    "WHERE status = 'queued' AND job = what.value AND origin >= whence.value AND origin <= whence.value "
    "ORDER BY origin, id LIMIT :most",
    "WHERE status = 'queued' AND job = what.value AND origin = whence.value ORDER BY id LIMIT :most",
)
_FAILED = for_each(
    "EACH :jobs AS what CROSS JOIN EACH :statuses AS how",
    "scheduler_runs",
    "id",
    f"INDEXED BY scheduler_runs_unresolved WHERE {UNRESOLVED} AND job = what.value AND status = how.value "
    "ORDER BY id DESC LIMIT :most",
)
_AT_WORK = sa.select(r.job, r.origin, r.queue, r.process).where(r.status == "running")


class Load(NamedTuple):
    """A job's runs of every origin."""

    queued: int
    running: int
    failed: int
    paused: bool


class Backfill(NamedTuple):
    job: str
    queued: int
    running: int


def list_one_offs(connection: sa.Connection, limit: int) -> dict[str, list[RunRecord]]:
    """Some of the one-off and backfilled runs that are at work, that wait, and that wait for a person."""
    ended = [*FAILURES, "missed", "succeeded"]
    troubled = [*backlog.unresolved(connection, ended)]
    waiting = _OLDEST(connection, jobs=jobs_with(connection, "queued"), origins=[*UNSCHEDULED], most=limit)
    found = {
        "running": latest(connection, jobs_with(connection, "running"), ["running"], UNSCHEDULED, most=limit),
        "waiting": sorted(run for (run,) in waiting),
        "failed": sorted(
            (run for (run,) in _FAILED(connection, jobs=troubled, statuses=ended, most=limit)), reverse=True
        ),
    }
    records = {kind: find_runs(connection, ids[:limit]) for kind, ids in found.items()}
    records["waiting"].sort(key=attrgetter("start_at", "id"))
    records["failed"].reverse()
    return records


def loads(connection: sa.Connection, known: Collection[str]) -> dict[str, Load]:
    """Of each job that has such runs or is paused, in order of name. No process need have the job."""
    queued, failed = (
        backlog.queued(connection, jobs_with(connection, "queued")),
        backlog.unresolved(connection),
    )
    running = Counter(row.job for row in connection.execute(_AT_WORK))
    held = paused(connection, {*known, *queued})
    return {
        job: Load(queued.get(job, 0), running[job], failed.get(job, (0, 0))[0], job in held)
        for job in sorted({*queued, *running, *failed, *held})
    }


def in_progress(connection: sa.Connection, limit: int) -> list[RunRecord]:
    """Runs at work that have said how far they are, or are part of a backfill."""
    telling = r.progress.is_not(None) | (r.origin + "" == "backfill")
    found = runs.select().where(r.status == "running", telling).order_by(r.id + 0).limit(limit)
    return [RunRecord.from_row(row) for row in connection.execute(found)]


def backfills(connection: sa.Connection, jobs: Collection[str]) -> list[Backfill]:
    queued = backlog.queued(connection, jobs, "backfill")
    running = Counter(connection.scalars(_AT_WORK.where(r.origin + "" == "backfill")))
    return [Backfill(job, queued.get(job, 0), running[job]) for job in sorted({*queued, *running})]


def slots_taken(connection: sa.Connection) -> Counter[tuple[str, str]]:
    """By process and queue. A schedule's own ticks and backfills use no queue's slots."""
    rows = connection.execute(_AT_WORK.where((r.queue + "").not_in([DECLARED, BACKFILL]), ~r.stuck))
    return Counter((row.process, row.queue) for row in rows)
