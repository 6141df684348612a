"""Reading schedules and the ledger."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from functools import lru_cache

import sqlalchemy as sa

from scheduler.database import Instant
from scheduler.declaration import Job
from scheduler.errors import InvalidSchedule, UnknownName, storable
from scheduler.records import DeclaredJob, RunRecord, Schedule
from scheduler.store.sql import among
from scheduler.store.tables import DECLARED_SUCCESS, FAILURES, LOCKED, NOTABLE, STATUSES, runs, schedules

SKEW = timedelta(seconds=90)
"""How far ahead another replica's clock may be before what it writes counts as dated in the future."""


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
        # Few rows hold a lock, and sorting those beats walking the ledger from its end.
        page = page.where(LOCKED).order_by(None).order_by((r.id + 0).desc())
    elif status and status != "succeeded":
        page = page.where(NOTABLE)
    if job:
        by_index = not schedule and status in (None, "succeeded")
        page = page.where((r.job if by_index else r.job + "") == storable(job, 200))
    if schedule:
        page = page.where(r.schedule == storable(schedule, 200))
    if before is not None:
        page = page.where(r.id < _whole("before", before))
    rows = connection.execute(runs.select().where(r.id.in_(page)).order_by(r.id.desc()))
    return [RunRecord.from_row(row) for row in rows]


def find_run(connection: sa.Connection, run_id: int) -> RunRecord | None:
    row = connection.execute(runs.select().where(r.id == run_id)).first()
    return RunRecord.from_row(row) if row else None


def attempts_at(connection: sa.Connection, run: RunRecord, limit: int) -> list[RunRecord]:
    same_tick = runs.select().where(r.schedule == run.schedule, r.tick == run.tick)
    return [RunRecord.from_row(row) for row in connection.execute(same_tick.order_by(r.attempt).limit(limit))]


def last_runs(connection: sa.Connection, names: Iterable[str], now: datetime) -> dict[str, RunRecord]:
    """Each job's latest attempt that has ended, leaving out those dated in the future."""
    rows = connection.execute(_last_runs_query(frozenset(names)), {"now": now + SKEW})
    return {row.job: RunRecord.from_row(row) for row in rows}


@lru_cache(maxsize=64)
def _last_runs_query(names: frozenset[str]) -> sa.Executable:
    own = runs.alias("own").c
    ended = sa.select(own.id).where(
        own.status.in_(["succeeded", *FAILURES]), own.started_at <= sa.bindparam("now", type_=Instant)
    )
    ended = ended.order_by(own.id.desc()).limit(1)
    return runs.select().where(r.id.in_([ended.where(own.job == name).scalar_subquery() for name in names]))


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
        if job.cron:
            row, cron = rows.get(name), job.cron
            state = (
                (row.cron, row.timezone, row.paused, row.next_tick)
                if row
                else (cron.expression, cron.timezone, False, cron.after(now))
            )
            found.append(DeclaredJob(name, *state, _last_success(connection, name, now)))
    return found


def _whole(field: str, number: int) -> sa.ColumnElement[int]:
    if not isinstance(number, int) or number < 0:
        raise InvalidSchedule(field, f"{field} is {str(number)[:80]!r}: use a whole number from 0")
    return sa.literal(min(number, 2**63 - 1), sa.BigInteger)
