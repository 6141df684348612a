"""Reading schedules and the ledger."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from operator import attrgetter

import sqlalchemy as sa

from ...clock import SKEW
from ...database.sql import among
from ...declaration import Job
from ...errors import InvalidArgument, UnknownName, storable
from ...records import DeclaredJob, Row, RunRecord, Schedule, readable_timing
from ...timing import Timing
from ..tables import ENDINGS, ORIGINS, STATUSES, runs, schedules
from .latest import SCHEDULED, jobs_with, latest

r, s = runs.c, schedules.c
SHOWN = sa.case((~r.stuck, r.status), (r.cancel_at.is_(None), "timed_out"), else_="cancelled")
"""The status as users see it."""
_END = attrgetter("finished_at", "id")
_BY_ID = runs.select().where(among(r.id, "ids")).order_by(r.id)
_STUCK = sa.select(r.id, r.job, SHOWN).where(r.status == "running", r.stuck)


def list_runs(
    connection: sa.Connection,
    job: str | None,
    schedule: str | None,
    status: str | None,
    limit: int,
    before: int | None,
    aliases: Collection[str] = (),
) -> list[RunRecord]:
    if status is not None and status not in STATUSES:
        raise UnknownName("status", status, STATUSES)
    most, below = _whole("limit", limit), _whole("before", 2**63 if before is None else before)
    job = job and storable(job, 200)
    if schedule or not (job or status):
        page = sa.select(r.id).where(
            (id := r.id + 0 if schedule else r.id) < sa.literal(below, sa.BigInteger)
        )
        if schedule:
            name = storable(schedule, 200)
            page = page.where((r.schedule == name) | (r.key == name))
        if job:
            page = page.where((r.job + "").in_([job, *aliases]))
        if status:
            page = page.where(SHOWN.in_([status]))
        ids = [*connection.scalars(page.order_by(id.desc()).limit(sa.literal(most, sa.BigInteger)))]
    else:
        stuck = connection.execute(_STUCK).all() if status else ()
        jobs, kinds = (
            [job, *aliases] if job else jobs_with(connection, str(status)),
            [status] if status else STATUSES,
        )
        found = {*latest(connection, jobs, kinds, most=min(most + len(stuck), below), before=below)}
        found -= {run for run, _, _ in stuck}
        found |= {run for run, its, shown in stuck if shown == status and job in (None, its) and run < below}
        ids = sorted(found, reverse=True)[:most]
    return find_runs(connection, ids)[::-1]


def count_runs(connection: sa.Connection, jobs: Collection[str] | None, status: str | None) -> int:
    if status is not None and status not in STATUSES:
        raise UnknownName("status", status, STATUSES)
    its = sa.select(sa.func.count()).where(*([r.job.in_(jobs)] if jobs else []))
    kinds = r.status.in_([status] if status else STATUSES)
    stuck = its.where(r.status == "running", r.stuck)
    shown = connection.scalar(stuck.where(SHOWN.in_([status]))) if status else 0
    hidden = connection.scalar(stuck) if status == "running" else 0
    return int((connection.scalar(its.where(kinds)) or 0) + (shown or 0) - (hidden or 0))


def run_row(connection: sa.Connection, run_id: int) -> Row | None:
    return connection.execute(
        runs.select().where(r.id == sa.literal(_whole("run", run_id), sa.BigInteger))
    ).first()


def find_run(connection: sa.Connection, run_id: int) -> RunRecord | None:
    row = run_row(connection, run_id)
    return RunRecord.from_row(row) if row else None


def find_runs(connection: sa.Connection, ids: Collection[int]) -> list[RunRecord]:
    return [RunRecord.from_row(row) for row in connection.execute(_BY_ID, {"ids": ids})] if ids else []


def attempts_of(row: Row) -> sa.ColumnElement[bool]:
    """All attempts at one tick are one run's, also those of a backfill."""
    if row.schedule and row.attempt:
        return sa.and_(r.schedule == row.schedule, r.tick == row.tick, r.attempt > 0)
    first = row.first_id or row.id
    return sa.or_(r.id == first, r.first_id == first)


def last_attempt(connection: sa.Connection, run_id: int) -> Row | None:
    return next(iter(attempt_rows(connection, run_id, 1)), None)


def attempts_at(connection: sa.Connection, run_id: int, limit: int) -> list[RunRecord]:
    """The latest, oldest first."""
    return [RunRecord.from_row(row) for row in reversed(attempt_rows(connection, run_id, limit))]


def attempt_rows(connection: sa.Connection, run_id: int, limit: int) -> Sequence[Row]:
    """The latest first."""
    if (row := run_row(connection, run_id)) is None:
        return ()
    return connection.execute(
        runs.select().where(attempts_of(row)).order_by(r.attempt.desc()).limit(limit)
    ).all()


def last_runs(
    connection: sa.Connection,
    names: Collection[str],
    now: datetime,
    statuses: Collection[str] = ENDINGS,
    origins: Collection[str] = ORIGINS,
) -> dict[str, RunRecord]:
    """Each job's latest attempt that has ended so, leaving out those dated in the future."""
    found = find_runs(connection, latest(connection, names, statuses, origins, until=now + SKEW))
    return {run.job: run for run in sorted((run for run in found if run.finished_at), key=_END)}


def timing_now(connection: sa.Connection, key: str) -> Timing | None:
    row = connection.execute(schedules.select().where(s.key == storable(key, 200))).first()
    return readable_timing(row)


def _last_success(connection: sa.Connection, job: str, now: datetime) -> datetime | None:
    run = last_runs(connection, [job], now, ["succeeded"], SCHEDULED).get(job)
    return run.finished_at if run else None


def list_schedules(
    connection: sa.Connection,
    keys: Iterable[str] | None,
    search: str | None,
    after: str | None,
    limit: int,
) -> list[Schedule]:
    query = schedules.select().order_by(s.key)
    if keys is None:
        # `declared` is compared so that SQLite stays on the primary key, which is in the order wanted.
        query = query.where(sa.cast(s.declared, sa.Integer) == 0).limit(
            sa.literal(_whole("limit", limit), sa.BigInteger)
        )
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


def _whole(field: str, number: int) -> int:
    if isinstance(number, RunRecord):
        raise InvalidArgument(field, f"{field} is the record of run {number.id}: pass its id, as record.id")
    if not isinstance(number, int) or number < 0:
        raise InvalidArgument(field, f"{field} is {str(number)[:80]!r}: use a whole number from 0")
    return min(number, 2**63 - 1)
