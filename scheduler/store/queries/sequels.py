"""What came of a row of the ledger: the attempts that followed it, and the children that it has."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from ...database.sql import among
from ...records import RunRecord
from ..tables import runs
from .history import find_runs

r, _other, _next = runs.c, runs.alias("other").c, runs.alias("next").c


def _went_on(row: sa.ColumnCollection[str, sa.Column[object]]) -> sa.ColumnElement[bool]:
    first = sa.func.coalesce(row.first_id, row.id)
    by_itself = sa.exists().where(_next.first_id == first, _next.attempt == row.attempt + 1, ~_next.requested)
    return sa.and_(row.status + "" == "interrupted", by_itself.correlate_except(_next.id.table))


WENT_ON = _went_on(r)
"""Its process died, and the run went on by itself in the next attempt."""

_first = sa.func.coalesce(r.first_id, r.id)
_later = sa.select(_other.id).where(_other.attempt > r.attempt).order_by(_other.attempt.desc()).limit(1)
_crashes = sa.select(sa.func.count()).where(_went_on(_other), _other.attempt < r.attempt)
_SEQUELS = sa.select(
    r.id,
    WENT_ON,
    _crashes.where(_other.id == r.first_id).scalar_subquery()
    + _crashes.where(_other.first_id == r.first_id).scalar_subquery(),
    sa.func.coalesce(
        _later.where(_other.schedule == r.schedule, _other.tick == r.tick).scalar_subquery(),
        _later.where(_other.first_id == _first).scalar_subquery(),
    ),
).where(among(r.id, "ids"))
_CHILDREN = (
    sa.select(r.id)
    .where(r.parent_id == sa.bindparam("parent"))
    .where(~sa.exists().where(_other.first_id == _first, _other.attempt > r.attempt))
    .order_by(r.status == "succeeded", r.status == "queued", _first)
)


class Sequel(NamedTuple):
    went_on: bool
    crashes: int
    """How many the run had gone on from when this attempt began."""
    last: RunRecord | None
    """The run's last attempt, if that is another."""


def sequels(connection: sa.Connection, records: Sequence[RunRecord]) -> dict[int, Sequel]:
    """By id. Gaps, and attempts that are plainly their run's only one, are left out."""
    ids = [each.id for each in records if each.attempt > 1 or (each.attempt and each.status != "succeeded")]
    rows = connection.execute(_SEQUELS, {"ids": ids}).all() if ids else ()
    last = {each.id: each for each in find_runs(connection, [row[3] for row in rows if row[3]])}
    return {run: Sequel(bool(went_on), crashes, last.get(later)) for run, went_on, crashes, later in rows}


def as_runs(records: Sequence[RunRecord], found: dict[int, Sequel]) -> list[RunRecord]:
    """Without the attempts that a crash has cut short and that their runs went on from."""
    return [each for each in records if not (each.id in found and found[each.id].went_on)]


def children(connection: sa.Connection, run: int, limit: int, skip: int = 0) -> list[RunRecord]:
    """The last attempt of each: those that have failed or are at work, then the waiting, then the rest."""
    page = _CHILDREN.limit(limit).offset(sa.literal(skip, sa.BigInteger))
    ids = connection.scalars(page, {"parent": run}).all()
    return sorted(find_runs(connection, ids), key=lambda each: ids.index(each.id))
