"""Drops old history in short transactions."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial

import sqlalchemy as sa

from ..database import Database
from ..records import readable_timing
from .cluster.incidents import KEPT
from .schedules import pruned as spans
from .tables import FAILURES, duties, exits, heartbeats, incidents, outages, runs, schedules, steps, tallies

KEPT_SUCCESSES, KEPT_FAILURES = 50, 25
"""Of each stored schedule, however old. A declared job keeps its last of each, which health reads."""

BATCH = 500

r, s = runs.c, schedules.c


async def prune(database: Database, now: datetime, history: timedelta) -> int:
    """Returns how many runs and heartbeats were dropped."""
    pruned, after, before = 0, "", now - history
    while True:
        async with database.read() as connection:
            keys = (await connection.scalars(_keys_with_old_runs(after, before))).all()
            doomed = (await connection.scalars(_doomed(keys, before))).all()
        if not keys:
            break
        for start in range(0, len(doomed), BATCH):
            pruned += await database.transact(partial(_drop_runs, ids=doomed[start : start + BATCH]))
        if len(doomed) < 20 * BATCH:
            after = keys[-1]

    last_id = 0
    while True:
        old = sa.select(r.id).where(r.id > last_id, r.schedule.is_(None), ~r.owed, r.ended_at < before)
        old = old.where(~_still_needed(before))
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


def _still_needed(before: datetime) -> sa.ColumnElement[bool]:
    """A run's id stands for it while a later attempt is kept, and a parent reads its children's results."""
    other = runs.alias("other").c
    kept = sa.or_(other.ended_at.is_(None), other.ended_at >= before, other.owed)
    return sa.or_(
        sa.exists().where(other.first_id == r.id, kept),
        sa.exists().where(other.id == r.parent_id),
        sa.exists().where(other.first_id == r.parent_id),
    )


def _keys_with_old_runs(after: str, before: datetime) -> sa.Select[str]:
    return (
        sa.select(r.schedule)
        .where(r.schedule > after, r.tick < before)
        .distinct()
        .order_by(r.schedule)
        .limit(50)
    )


def _doomed(keys: Sequence[str], before: datetime) -> sa.Select[int]:
    kind = sa.case(
        (r.status == "succeeded", KEPT_SUCCESSES), (r.status.in_(FAILURES), KEPT_FAILURES), else_=0
    )
    rank = sa.func.row_number().over(
        partition_by=[r.schedule, r.origin == "backfill", kind], order_by=r.id.desc()
    )
    ranked = sa.select(r.id, r.schedule, r.owed, r.ended_at, kind.label("kept"), rank.label("rank"))
    its = ranked.where(r.schedule.in_(keys)).subquery()
    kept = sa.case((~s.declared, its.c.kept), (sa.and_(s.declared, its.c.kept > 0), 1), else_=0)
    found = sa.select(its.c.id).outerjoin(schedules, s.key == its.c.schedule)
    return found.where(its.c.ended_at < before, ~its.c.owed, its.c.rank > kept).limit(20 * BATCH)


def _drop_runs(connection: sa.Connection, ids: Sequence[int]) -> int:
    """Schedules remember which ticks have run, for a backfill and for a step of the clock."""
    its = sa.select(r.schedule).where(r.id.in_(ids))
    # Locked first, so that a backfill finds either the rows or what is remembered of them.
    rows = connection.execute(schedules.select().where(s.key.in_(its)).order_by(s.key).with_for_update())
    timings = {row.key: readable_timing(row) for row in rows}
    owners = sa.select(sa.func.coalesce(r.first_id, r.id)).where(r.id.in_(ids))
    left = (sa.exists().where(same == steps.c.run, r.id.not_in(ids)) for same in (r.id, r.first_id))
    connection.execute(steps.delete().where(steps.c.run.in_(owners), ~sa.or_(*left)))
    dropped = runs.delete().where(r.id.in_(ids)).returning(r.schedule, r.tick, r.status, r.origin, r.attempt)
    ticks = defaultdict(list)
    for key, tick, status, origin, attempt in (gone := connection.execute(dropped).all()):
        if attempt and origin != "manual":
            ticks[key, status == "succeeded"].append(tick)
    for (key, succeeded), some in ticks.items():
        if timing := timings.get(key):
            spans.remember(connection, key, timing, some, succeeded=succeeded)
    return len(gone)


async def _drop(database: Database, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
    batch = sa.select(*table.primary_key).where(*conditions).limit(BATCH).correlate(None)
    delete = table.delete().where(sa.tuple_(*table.primary_key).in_(batch))
    dropped = 0
    while count := await database.transact(lambda connection: connection.execute(delete).rowcount):
        dropped += count
    return dropped
