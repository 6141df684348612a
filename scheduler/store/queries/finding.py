"""Stored schedules with their last runs, for an operator who looks for one."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from ...clock import SKEW
from ...database import Instant
from ...database.sql import among
from ...records import RunRecord, Schedule
from ..tables import FAILURES, runs, schedules

NO_RUN = "none"

r, s = runs.c, schedules.c


def _of_last_run(name: str) -> sa.ScalarSelect[Any]:
    own = runs.alias("own").c
    its = sa.select(own[name]).where(
        own.schedule == s.key,
        own.tick <= sa.bindparam("until", type_=Instant),
        # `+ 0` keeps SQLite on the index of a schedule's ticks.
        own.id + 0 > s.since_run,
    )
    return its.order_by(own.tick.desc(), own.attempt.desc()).limit(1).correlate(schedules).scalar_subquery()


_LAST_ID, _LAST_STATUS = _of_last_run("id"), _of_last_run("status")
_LAST_RUNS = runs.select().where(
    r.id.in_(sa.select(_LAST_ID).select_from(schedules).where(among(s.key, "keys")))
)


@dataclass(frozen=True)
class Wanted:
    text: str = ""
    """Part of a key, a job, the arguments, or what the last run said."""
    keys: Collection[str] | None = None
    """What the host found for the text. Beside these, the text then finds only a whole key or job."""
    outcome: str | None = None
    """A status of the last run, or `NO_RUN`."""


def find_schedules(
    connection: sa.Connection, wanted: Wanted, after: str, limit: int, now: datetime
) -> list[tuple[Schedule, RunRecord | None]]:
    """A page in order of key, each with its last run."""
    # `declared` is compared so that SQLite stays on the primary key, which is in the order wanted.
    query = schedules.select().where(sa.cast(s.declared, sa.Integer) == 0, s.key > after)
    if wanted.keys is not None:
        query = query.where(among(s.key + "", "keys") | (s.key == wanted.text) | (s.job == wanted.text))
    elif wanted.text:
        said = sa.exists().where(
            r.id == _LAST_ID, _any_has(connection, wanted.text, r.result, r.error, r.note)
        )
        query = query.where(_any_has(connection, wanted.text, s.key, s.job, s.args) | said)
    if wanted.outcome == NO_RUN:
        query = query.where(_LAST_ID.is_(None))
    elif wanted.outcome:
        ended_so = _LAST_STATUS.in_(FAILURES if wanted.outcome == "failed" else [wanted.outcome])
        query = query.where(s.paused_at.is_not(None) | ended_so if wanted.outcome == "paused" else ended_so)
    values = {"until": now + SKEW, "keys": wanted.keys}
    found = [Schedule.from_row(row) for row in connection.execute(query.order_by(s.key).limit(limit), values)]
    rows = connection.execute(_LAST_RUNS, values | {"keys": [each.key for each in found]})
    last = {row.schedule: RunRecord.from_row(row) for row in rows}
    return [(each, last.get(each.key)) for each in found]


def _any_has(connection: sa.Connection, text: str, *columns: sa.Column[str]) -> sa.ColumnElement[bool]:
    """As typed, and as JSON spells it."""
    spellings = sorted({text, json.dumps(text)[1:-1]})
    # SQLite's LIKE ignores case by itself, in half the time that lowering each value takes.
    has = sa.Column.contains if connection.dialect.name == "sqlite" else sa.Column.icontains
    return sa.or_(*(has(column, part, autoescape=True) for column in columns for part in spellings))
