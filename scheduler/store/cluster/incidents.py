"""A problem from its start to its end."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from ...database import insert
from ...errors import storable
from ...problem import Problem
from ..tables import incidents

KEPT = timedelta(days=90)

e = incidents.c


@dataclass
class Incident:
    id: str
    key: str
    summary: str
    advice: str
    critical: bool
    started_at: datetime
    ended_at: datetime | None = None
    job: str | None = None
    run: int | None = None
    duty: str = ""
    """Its leader can see the problem, and so says when it has ended."""
    page: str | None = None

    @classmethod
    def of(cls, problem: Problem, now: datetime, duty: str) -> "Incident":
        summary, advice = (storable(str(text), 2_000) for text in (problem.summary, problem.advice))
        job = None if problem.job is None else storable(str(problem.job), 200)
        run = problem.run if type(problem.run) is int and 0 < problem.run < 2**63 else None
        critical, page = bool(problem.critical), storable(str(problem.page), 2_000) if problem.page else None
        return cls(
            uuid.uuid4().hex, key_of(problem), summary, advice, critical, now, None, job, run, duty, page
        )

    @property
    def problem(self) -> Problem:
        return Problem(self.key, self.summary, self.advice, self.critical, self.job, self.run, self.page)


def key_of(problem: Problem) -> str:
    return storable(str(problem.key), 300)


def load(connection: sa.Connection, since: datetime, limit: int | None = None) -> list[Incident]:
    """Those that stand and those that ended after `since`: the standing first, then the newest."""
    query = incidents.select().where(e.ended_at.is_(None) | (e.ended_at > since))
    query = query.order_by(e.ended_at.is_not(None), e.started_at.desc(), e.key).limit(limit)
    return [Incident(*row) for row in connection.execute(query)]


def save(connection: sa.Connection, rows: Sequence[dict[str, Any]]) -> None:
    """Where another process has just recorded the same problem, its incident stands and this is dropped."""
    for row in rows:
        if not connection.execute(incidents.update().where(e.id == row["id"]).values(row)).rowcount:
            connection.execute(insert(connection, incidents).on_conflict_do_nothing(), row)
