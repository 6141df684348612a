"""Claims queued runs and records how they end, in the caller's transaction."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

import sqlalchemy as sa

from scheduler.cron import Cron
from scheduler.database import EPOCH, Instant, insert
from scheduler.log import log
from scheduler.records import Row
from scheduler.store.sql import among, once_per_dialect
from scheduler.store.tables import LOCKED, QUEUED, READABLE, runs, schedules, tallies

BUCKET = timedelta(minutes=5)
MILLISECOND = timedelta(milliseconds=1)

r = runs.c
_now = sa.bindparam("now", type_=Instant)


class Claim(NamedTuple):
    id: int
    job: str
    schedule: str
    tick: datetime
    attempt: int
    manual: bool
    pooled: bool
    args: str | None


class Result(NamedTuple):
    started_at: datetime
    status: str
    duration_ms: int
    metrics: str | None = None
    error: str | None = None
    stack: str | None = None
    bad_rows: int = 0
    retry_at: datetime | None = None
    stuck: bool = False
    """The work goes on, so the run keeps its lock. Another result follows when it stops."""


Ended = tuple[Claim, Result]
_Alike = dict[tuple[str, datetime, Result], list[int]]
"""The ids of runs, by job, tick and result."""


_CLAIM = [r[name] for name in Claim._fields]


def _take(choice: sa.Select[int]) -> sa.Update:
    # In a CTE the choice is made once. As a subquery, PostgreSQL may repeat it and exceed its LIMIT.
    chosen = choice.with_for_update(skip_locked=True).cte("chosen")
    return runs.update().where(r.id.in_(sa.select(chosen.c.id))).returning(*_CLAIM)


# `job || ''` keeps SQLite on the queue's index rather than the job's.
_KNOWN = among(r.job + sa.literal_column("''"), "jobs")
_WAITING = sa.select(r.id).where(QUEUED, r.announced == sa.false(), _KNOWN)
_OLDEST = _take(
    _WAITING.where(r.pooled == sa.bindparam("in_pool"), r.start_at <= _now)
    .order_by(r.start_at, r.id)
    .limit(sa.bindparam("most"))
)
_RUNNING = {"status": sa.literal_column("'running'"), "process": sa.bindparam("me"), "started_at": _now}
_CLAIM_OLDEST = _OLDEST.values(_RUNNING)
_ANNOUNCE_OLDEST = _OLDEST.values(announced=sa.true())
_CLAIM_THESE = _take(sa.select(r.id).where(among(r.id, "ids"), r.process.is_(None), r.flag, _KNOWN)).values(
    _RUNNING
)
_RECORD = runs.update().where(among(r.id, "ids"))
_VERDICT = ("status", "duration_ms", "metrics", "error", "stack", "bad_rows")


def _queue_outlook(pooled: bool) -> list[sa.ScalarSelect[datetime]]:
    s, queue = schedules.c, sa.true() if pooled else sa.false()
    starts = (
        sa.select(r.start_at).where(QUEUED, r.announced == sa.false(), r.pooled == queue).order_by(r.start_at)
    )
    tick = sa.select(s.next_tick).where(READABLE, s.pooled == queue, s.next_tick > _now).order_by(s.next_tick)
    queries = (starts.where(r.start_at <= _now), starts.where(r.start_at > _now), tick)
    return [query.limit(sa.literal_column("1")).scalar_subquery() for query in queries]


_OUTLOOK = sa.select(*_queue_outlook(False), *_queue_outlook(True))


def outlook(connection: sa.Connection, now: datetime) -> tuple[list[bool], datetime | None]:
    """The queues in which runs could start now, by `pooled`, and the first tick or retry after now."""
    row = connection.execute(_OUTLOOK, {"now": now}).one()
    waiting = [pooled for pooled, oldest in ((False, row[0]), (True, row[3])) if oldest]
    return waiting, min(filter(None, (*row[1:3], *row[4:])), default=None)


def claim_oldest(
    connection: sa.Connection, process: str, now: datetime, jobs: Collection[str], most: int, *, pooled: bool
) -> list[Claim]:
    values = {"me": process, "now": now, "jobs": jobs, "most": most, "in_pool": pooled}
    return _claims(connection.execute(_CLAIM_OLDEST, values))


def claim_these(
    connection: sa.Connection, process: str, now: datetime, jobs: Collection[str], ids: Collection[int]
) -> list[Claim]:
    return _claims(connection.execute(_CLAIM_THESE, {"me": process, "now": now, "jobs": jobs, "ids": ids}))


def announce_oldest(
    connection: sa.Connection, now: datetime, jobs: Collection[str], most: int, *, pooled: bool
) -> list[Claim]:
    """Mark runs as handed to a queue. They stay queued until a runner claims them by id."""
    return _claims(
        connection.execute(_ANNOUNCE_OLDEST, {"now": now, "jobs": jobs, "most": most, "in_pool": pooled})
    )


def take_back_announced(connection: sa.Connection) -> None:
    """Without a queue, runs that were handed to one are claimed like any other."""
    connection.execute(_TAKE_BACK)


_TAKE_BACK = runs.update().where(QUEUED, r.announced == sa.true()).values(announced=False)


def announceable(connection: sa.Connection, now: datetime) -> Sequence[Row]:
    """The id, schedule, job and queue of each run that a transport should be holding, oldest first."""
    query = sa.select(r.id, r.schedule, r.job, r.pooled).where(QUEUED, r.announced | (r.start_at <= now))
    return connection.execute(query.order_by(r.start_at, r.id)).all()


def latest_tick(connection: sa.Connection, claim: Claim) -> datetime:
    """The last tick of a manual run's schedule before it was asked for."""
    query = sa.select(schedules.c.cron, schedules.c.timezone).where(schedules.c.key == claim.schedule)
    row = connection.execute(query).first()
    try:
        return Cron.parse(*row).latest(claim.tick) if row else claim.tick
    except ValueError:
        return claim.tick


def held_by(connection: sa.Connection, process: str) -> list[Claim]:
    return _claims(connection.execute(sa.select(*_CLAIM).where(LOCKED, r.process == process)))


def record(connection: sa.Connection, process: str, results: Sequence[Ended]) -> None:
    """The caller has locked the process's lease, so no verdict of another process can be overwritten."""
    # Runs that end together mostly end alike, so each statement serves a group of them.
    alike: _Alike = defaultdict(list)
    for claim, result in results:
        alike[claim.job, claim.tick, result].append(claim.id)
    verdicts, retries = [], []
    for (_, _, result), ids in alike.items():
        verdict = {name: getattr(result, name) for name in _VERDICT}
        verdicts.append(verdict | {"ids": ids, "flag": result.stuck or None})
        if result.retry_at:
            retries += [{"run": run, "now": result.retry_at} for run in ids]
    connection.execute(_RECORD, verdicts)
    _tally(connection, process, alike)
    if retries:
        connection.execute(_retry(connection), retries)


def interrupt(
    connection: sa.Connection, process: str, now: datetime, idempotent: Collection[str], why: str
) -> None:
    """End the runs of a process that has lost or given up its lease."""
    earlier = runs.alias("earlier")
    repeated = sa.exists().where(
        earlier.c.schedule == r.schedule, earlier.c.tick == r.tick, earlier.c.status == "interrupted"
    )
    held = sa.select(*_CLAIM, r.started_at, r.status, r.duration_ms, r.error, r.stack, repeated)
    results = []
    for *fields, started_at, status, duration_ms, error, stack, again in connection.execute(
        held.where(LOCKED, r.process == process)
    ):
        claim = Claim(*fields)
        if status == "timed_out":
            results.append((claim, Result(started_at, status, duration_ms, error=error, stack=stack)))
            continue
        retry_at = now if claim.job in idempotent and not again else None
        duration_ms = max((now - started_at) // MILLISECOND, 0)
        results.append((claim, Result(started_at, "interrupted", duration_ms, error=why, retry_at=retry_at)))
        log.error("run.interrupted", job=claim.job, tick=claim.tick.isoformat(), run=claim.id, error=why)
    if results:
        record(connection, process, results)


def _claims(rows: Iterable[Row]) -> list[Claim]:
    return sorted(map(Claim._make, rows), key=attrgetter("tick", "id"))


def _tally(connection: sa.Connection, process: str, alike: _Alike) -> None:
    sums: dict[tuple[str, datetime, str], list[int]] = defaultdict(lambda: [0, 0, 0])
    for (job, tick, result), ids in alike.items():
        if result.stuck:
            continue
        count, total = len(ids), sums[job, tick - (tick - EPOCH) % BUCKET, result.status]
        total[0] += count
        total[1] += count * result.duration_ms
        total[2] += count * max((result.started_at - tick) // MILLISECOND, 0)
    names = ("job", "bucket", "status", "runs", "duration_ms", "lateness_ms")
    if rows := [
        dict(zip(names, (*key, *total), strict=True), process=process) for key, total in sums.items()
    ]:
        connection.execute(_add_to_tally(connection), rows)


@once_per_dialect
def _add_to_tally(connection: sa.Connection) -> sa.Executable:
    statement = insert(connection, tallies)
    sums = {
        name: tallies.c[name] + statement.excluded[name] for name in ("runs", "duration_ms", "lateness_ms")
    }
    return statement.on_conflict_do_update(index_elements=list(tallies.primary_key), set_=sums)


@once_per_dialect
def _retry(connection: sa.Connection) -> sa.Executable:
    """Queue the next attempt, unless the schedule has been paused or deleted meanwhile."""
    wanted = sa.exists().where(schedules.c.key == r.schedule, r.manual | schedules.c.paused_at.is_(None))
    needs_no_schedule = r.manual & (r.schedule == r.job)
    same = ["schedule", "job", "tick", "manual", "pooled", "args"]
    again = sa.select(
        *(r[name] for name in same), r.attempt + 1, _now, sa.literal_column("'queued'"), sa.true()
    )
    again = again.where(r.id == sa.bindparam("run"), wanted | needs_no_schedule)
    columns = [*same, "attempt", "start_at", "status", "flag"]
    return insert(connection, runs).from_select(columns, again).on_conflict_do_nothing()
