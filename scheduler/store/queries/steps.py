"""Runs' steps, as people read them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from ...database.sql import among
from ...records import Row, RunRecord, Step
from ..tables import runs, steps

MOST_SHOWN = 1_000
"""The latest of each run."""

r, s = runs.c, steps.c
_LATEST = sa.select(s.run, sa.func.max(s.place)).where(among(s.run, "ids")).group_by(s.run)
_later = runs.alias("later").c
_CHILDREN = sa.select(
    sa.func.count(),
    sa.func.count(r.ended_at),
    sa.func.count(sa.case((r.status == "succeeded", 1))),
    sa.func.max(r.ended_at),
).where(
    r.parent_id == sa.bindparam("parent"),
    sa.func.coalesce(r.first_id, r.id).between(sa.bindparam("first"), sa.bindparam("last")),
    ~sa.exists().where(_later.first_id == sa.func.coalesce(r.first_id, r.id), _later.attempt > r.attempt),
)


def with_steps(connection: sa.Connection, records: Sequence[RunRecord]) -> list[RunRecord]:
    found = defaultdict(list)
    for run, last in connection.execute(_LATEST, {"ids": {each.run_id for each in records}}).all():
        its = steps.select().where(s.run == run, s.place > last - MOST_SHOWN).order_by(s.place)
        found[run] = [_step(connection, row) for row in connection.execute(its).all()]
    return [replace(each, steps=(*found[each.run_id],)) if each.run_id in found else each for each in records]


def _step(connection: sa.Connection, row: Row) -> Step:
    if row.kind != "gather":
        return Step(row.name, row.kind, row.started_at, row.ended_at, json.loads(row.result or "null"))
    span = {"parent": row.run, "first": row.first_child, "last": row.last_child}
    count, done, succeeded, last = connection.execute(_CHILDREN, span).one()
    ended_at = (last or row.started_at) if done == count else None
    return Step(row.name, row.kind, row.started_at, ended_at, None, count, done, done - succeeded)
