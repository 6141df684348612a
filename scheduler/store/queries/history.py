"""Reading schedules and the ledger."""

import json
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from ...clock import SKEW
from ...cron.dialects import doubt_about
from ...database import Instant
from ...database.sql import among
from ...declaration import Job
from ...errors import InvalidSchedule, UnknownName, storable
from ...records import DeclaredJob, Row, RunRecord, Schedule, readable_timing
from ...timing import Timing
from ..runs.attempts import each_value
from ..tables import (
    AT_WORK,
    CLAIMABLE,
    DECLARED_SUCCESS,
    ENDED,
    NAMED_LOCK,
    NOTABLE,
    ONE_OFF,
    QUEUED,
    READY_AT,
    SIX_FIELDS_UNSAVED,
    STATUSES,
    UNRESOLVED,
    runs,
    schedules,
)

r, s = runs.c, schedules.c


def list_runs(
    connection: sa.Connection,
    job: str | None,
    schedule: str | None,
    status: str | None,
    limit: int,
    before: int | None,
) -> list[RunRecord]:
    page = sa.select(r.id).order_by(r.id.desc()).limit(_whole("limit", limit))
    if status is not None and status not in STATUSES:
        raise UnknownName("status", status, STATUSES)
    if status:
        page = page.where(r.status == status)
    if status in ("queued", "running"):
        # Sorting these beats walking the ledger from its end.
        page = (
            page.where(AT_WORK if status == "running" else QUEUED).order_by(None).order_by((r.id + 0).desc())
        )
    elif status and status != "succeeded":
        page = page.where(NOTABLE)
    if job:
        by_index = not schedule and status in (None, "succeeded")
        page = page.where((r.job if by_index else r.job + "") == storable(job, 200))
    if schedule:
        name = storable(schedule, 200)
        its = sa.union_all(
            *(sa.select(r.id).where(column == name).correlate(None) for column in (r.schedule, r.key))
        )
        page = page.where(r.id.in_(its))
    if before is not None:
        page = page.where(r.id < _whole("before", before))
    rows = connection.execute(runs.select().where(r.id.in_(page)).order_by(r.id.desc()))
    return [RunRecord.from_row(row) for row in rows]


def run_row(connection: sa.Connection, run_id: int) -> Row | None:
    return connection.execute(runs.select().where(r.id == _whole("run", run_id))).first()


def find_run(connection: sa.Connection, run_id: int) -> RunRecord | None:
    row = run_row(connection, run_id)
    return RunRecord.from_row(row) if row else None


def find_runs(connection: sa.Connection, ids: Collection[int]) -> list[RunRecord]:
    rows = (
        connection.execute(runs.select().where(among(r.id, "ids")).order_by(r.id), {"ids": ids})
        if ids
        else ()
    )
    return [RunRecord.from_row(row) for row in rows]


def _attempts(run_id: int) -> sa.Select[Any]:
    given = runs.alias("given").c
    same = sa.and_(
        given.schedule == r.schedule, given.tick == r.tick, (given.attempt == 0) == (r.attempt == 0)
    )
    return runs.select().where(given.id == _whole("run", run_id), same)


def last_attempt(connection: sa.Connection, run_id: int) -> Row | None:
    return connection.execute(_attempts(run_id).order_by(r.attempt.desc()).limit(1)).first()


def attempts_at(connection: sa.Connection, run_id: int, limit: int) -> list[RunRecord]:
    """The latest, oldest first."""
    rows = connection.execute(_attempts(run_id).order_by(r.attempt.desc()).limit(limit)).all()
    return [RunRecord.from_row(row) for row in reversed(rows)]


def last_runs(
    connection: sa.Connection, names: Iterable[str], now: datetime, *, of_schedules: bool = False
) -> dict[str, RunRecord]:
    """Each job's latest attempt that has ended, leaving out those dated in the future.

    `of_schedules` also leaves out one-off, backfilled and cancelled runs, which say nothing of a schedule.
    """
    rows = connection.execute(_last_runs_query(frozenset(names), of_schedules), {"now": now + SKEW})
    return {
        run.job: run for run in sorted(map(RunRecord.from_row, rows), key=attrgetter("finished_at", "id"))
    }


@lru_cache(maxsize=64)
def _last_runs_query(names: frozenset[str], of_schedules: bool) -> sa.Executable:
    own = runs.alias("own").c
    ended = sa.select(own.id).where(ENDED, own.started_at <= sa.bindparam("now", type_=Instant))
    ended = (
        (ended.where(own.status != "cancelled") if of_schedules else ended).order_by(own.id.desc()).limit(1)
    )
    origins = ["schedule"] if of_schedules else ["schedule", "enqueued", "backfill"]
    ids = [
        ended.where(own.job == name, own.origin == origin).scalar_subquery()
        for name in names
        for origin in origins
    ]
    return runs.select().where(r.id.in_(ids))


def list_one_offs(connection: sa.Connection, limit: int) -> dict[str, list[RunRecord]]:
    """Some of those that are at work, that wait, and that have failed for good."""
    waiting: list[Row] = []
    for job in each_value(connection, r.job, CLAIMABLE):
        for announced in (sa.false(), sa.true()):
            its = runs.select().where(
                CLAIMABLE, r.job == job, r.pooled == sa.true(), r.announced == announced, ONE_OFF
            )
            waiting += connection.execute(its.order_by(READY_AT, r.id).limit(limit))
    found = {
        "running": connection.execute(runs.select().where(NAMED_LOCK, ONE_OFF).limit(limit)).all(),
        "waiting": sorted(waiting, key=attrgetter("ready_at", "id"))[:limit],
        "failed": connection.execute(
            runs.select().where(UNRESOLVED).order_by((r.id + 0).desc()).limit(limit)
        ).all(),
    }
    return {kind: [RunRecord.from_row(row) for row in rows] for kind, rows in found.items()}


def in_progress(connection: sa.Connection, limit: int) -> list[RunRecord]:
    """Runs at work that have said how far they are."""
    rows = connection.execute(
        runs.select().where(AT_WORK, r.progress.is_not(None)).order_by(r.id + 0).limit(limit)
    )
    return [RunRecord.from_row(row) for row in rows]


def timing_now(connection: sa.Connection, key: str) -> Timing | None:
    row = connection.execute(schedules.select().where(s.key == storable(key, 200))).first()
    return readable_timing(row)


def doubtful_schedules(connection: sa.Connection, limit: int) -> list[Schedule]:
    """Stored schedules whose six fields may have been pasted from AWS."""
    rows = connection.execute(schedules.select().where(SIX_FIELDS_UNSAVED).limit(50 * limit))
    return [Schedule.from_row(row) for row in rows if row.pooled and doubt_about(row.cron)][:limit]


def _last_success(connection: sa.Connection, job: str, now: datetime) -> datetime | None:
    """From an index of its own, because a job that keeps failing buries it under a month of runs."""
    succeeded = runs.select().where(DECLARED_SUCCESS, r.job == job, r.started_at <= now + SKEW)
    row = connection.execute(succeeded.order_by(r.started_at.desc()).limit(1)).first()
    return RunRecord.from_row(row).finished_at if row else None


def list_schedules(
    connection: sa.Connection,
    keys: Iterable[str] | None,
    search: str | None,
    after: str | None,
    limit: int,
) -> list[Schedule]:
    query = schedules.select().order_by(s.key)
    if keys is None:
        # `pooled` is compared so that SQLite stays on the primary key, which is in the order wanted.
        query = query.where(sa.cast(s.pooled, sa.Integer) == 1).limit(_whole("limit", limit))
    else:
        query = query.where(among(s.key, "keys")).params(keys=[storable(key, 200) for key in keys])
    if text := storable((search or "").strip(), 200):
        spellings = ((s.key, text), (s.job, text), (s.args, text), (s.args, json.dumps(text)[1:-1]))
        query = query.where(sa.or_(*(column.icontains(part, autoescape=True) for column, part in spellings)))
    if after is not None:
        query = query.where(s.key > storable(after, 200))
    return [Schedule.from_row(row) for row in connection.execute(query)]


def list_declared(connection: sa.Connection, jobs: Mapping[str, Job], now: datetime) -> list[DeclaredJob]:
    """The row says what a server has declared. Without one, the code says what it would."""
    rows = {row.key: row for row in list_schedules(connection, jobs, None, None, len(jobs))}
    found = []
    for name, job in jobs.items():
        if job.timing:
            timing = job.timing.stored(now)
            row = rows.get(name) or Schedule.of(
                name, name, timing, None, True, False, timing.first(now, None)
            )
            state = (row.cron, row.timezone, row.paused, row.next_tick, _last_success(connection, name, now))
            found.append(DeclaredJob(name, *state, row.every, row.rescheduled))
    return found


def _whole(field: str, number: int) -> sa.ColumnElement[int]:
    if not isinstance(number, int) or number < 0:
        raise InvalidSchedule(field, f"{field} is {str(number)[:80]!r}: use a whole number from 0")
    return sa.literal(min(number, 2**63 - 1), sa.BigInteger)
