"""Drops old history in short transactions."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial

import sqlalchemy as sa

from ..database import MICROSECOND, Database, Instant
from .cluster.incidents import KEPT
from .schedules.clock_steps import WAIT_OUT
from .tables import (
    FAILURES,
    FINISHED,
    ONE_OFF,
    duties,
    exits,
    heartbeats,
    incidents,
    outages,
    runs,
    schedules,
    tallies,
)

KEPT_SUCCESSES, KEPT_FAILURES = 50, 25
"""Of each stored schedule, however old. A declared job keeps its last of each, which health reads."""

BATCH = 500

r, s = runs.c, schedules.c
_ENDED_AT = sa.func.coalesce(
    r.called_off_at, r.started_at + r.duration_ms * sa.literal_column("1000"), r.last_tick, r.tick
)


async def prune(database: Database, now: datetime, history: timedelta) -> int:
    """Returns how many runs and heartbeats were dropped."""
    pruned, after, before = 0, "", now - history
    while True:
        async with database.read() as connection:
            keys = (await connection.scalars(_keys_with_old_runs(after, before))).all()
            doomed = (await connection.scalars(_doomed(keys, before, history))).all()
        if not keys:
            break
        for start in range(0, len(doomed), BATCH):
            pruned += await database.transact(partial(_drop_runs, ids=doomed[start : start + BATCH]))
        if len(doomed) < 20 * BATCH:
            after = keys[-1]

    last_id = 0
    while True:
        old = sa.select(r.id).where(
            r.id > last_id, ONE_OFF, FINISHED, r.unresolved.is_(None), before > _ENDED_AT
        )
        async with database.read() as connection:
            ids = (await connection.scalars(old.order_by(r.id).limit(BATCH))).all()
        if not ids:
            break
        pruned, last_id = pruned + await database.transact(partial(_drop_runs, ids=ids)), ids[-1]

    last = sa.select(sa.func.max(heartbeats.c.id)).scalar_subquery()
    pruned += await _drop(database, heartbeats, heartbeats.c.written_at < before, heartbeats.c.id < last)
    await _drop(database, tallies, tallies.c.bucket < before)
    for table in (incidents, outages, exits):
        await _drop(database, table, table.c.ended_at < now - KEPT)
    await _drop(database, duties, duties.c.left_at < now - KEPT)
    return pruned


def _keys_with_old_runs(after: str, before: datetime) -> sa.Select[str]:
    return (
        sa.select(r.schedule)
        .where(r.schedule > after, r.tick < before, ~ONE_OFF)
        .distinct()
        .order_by(r.schedule)
        .limit(50)
    )


def _doomed(keys: Sequence[str], before: datetime, history: timedelta) -> sa.Select[int]:
    # Should the clock turn out to have leapt, only this row tells which of the pruned ticks never ran.
    length = sa.type_coerce(r.last_tick - r.tick, sa.BigInteger)
    may_be_a_leap = sa.and_(
        r.attempt == 0, r.status == "missed", length > max(history, WAIT_OUT) // MICROSECOND
    )
    kind = sa.case(
        (r.status == "succeeded", KEPT_SUCCESSES), (r.status.in_(FAILURES), KEPT_FAILURES), else_=0
    )
    ranked = (
        sa.select(
            r.id,
            r.schedule,
            (FINISHED & r.unresolved.is_(None)).label("finished"),
            sa.case((may_be_a_leap, 1), else_=0).label("leap"),
            kind.label("kept"),
            _ENDED_AT.label("ended_at"),
        )
        .add_columns(
            sa.func.row_number()
            .over(partition_by=[r.schedule, r.origin, kind], order_by=r.id.desc())
            .label("rank")
        )
        .where(r.schedule.in_(keys))
        .subquery()
    )
    kept = sa.case((s.pooled, ranked.c.kept), (sa.and_(s.key.is_not(None), ranked.c.kept > 0), 1), else_=0)
    return (
        sa.select(ranked.c.id)
        .outerjoin(schedules, s.key == ranked.c.schedule)
        .where(ranked.c.ended_at < before, ranked.c.finished, ranked.c.rank > kept)
        .where((ranked.c.leap == 0) | s.key.is_(None))
        .limit(20 * BATCH)
    )


def _drop_runs(connection: sa.Connection, ids: Sequence[int]) -> int:
    """The schedule remembers the range that was dropped, so that no clock step can run it again."""
    ran = sa.select(r.schedule, sa.func.min(r.tick), sa.func.max(r.tick)).where(r.id.in_(ids), r.attempt > 0)
    ranges = connection.execute(
        ran.where(~r.manual, ~ONE_OFF).group_by(r.schedule).order_by(r.schedule)
    ).all()
    low, high = sa.bindparam("low", type_=Instant), sa.bindparam("high", type_=Instant)
    if ranges:
        connection.execute(
            schedules.update()
            .where(s.key == sa.bindparam("one"))
            .values(pruned_from=sa.case((s.pruned_from < low, s.pruned_from), else_=low))
            .values(pruned_through=sa.case((s.pruned_through > high, s.pruned_through), else_=high)),
            [{"one": key, "low": first, "high": last} for key, first, last in ranges],
        )
    return connection.execute(runs.delete().where(r.id.in_(ids))).rowcount


async def _drop(database: Database, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
    batch = sa.select(*table.primary_key).where(*conditions).limit(BATCH).correlate(None)
    delete = table.delete().where(sa.tuple_(*table.primary_key).in_(batch))
    dropped = 0
    while count := await database.transact(lambda connection: connection.execute(delete).rowcount):
        dropped += count
    return dropped
