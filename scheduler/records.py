"""What the scheduler tells about its schedules and runs."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from scheduler.cron import Cron
from scheduler.errors import InvalidSchedule

Row = sa.Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class Schedule:
    key: str
    job: str
    cron: str
    timezone: str
    args: dict[str, Any]
    declared: bool
    paused: bool
    next_tick: datetime | None
    """None while paused or unreadable."""

    @property
    def description(self) -> str:
        """The cron in words."""
        try:
            return Cron.parse(self.cron).describe()
        except InvalidSchedule:
            return "Unreadable"

    @classmethod
    def from_row(cls, row: Row) -> "Schedule":
        paused = row.paused_at is not None
        next_tick = None if paused or row.unreadable else row.next_tick
        return cls(
            row.key, row.job, row.cron, row.timezone, _object(row.args), not row.pooled, paused, next_tick
        )


@dataclass(frozen=True)
class DeclaredJob:
    name: str
    cron: str
    timezone: str
    paused: bool
    next_tick: datetime | None
    last_success: datetime | None


@dataclass(frozen=True)
class RunRecord:
    """A row of the ledger: one attempt, or with `attempt` 0 the ticks up to `last_tick` that did not run."""

    id: int
    job: str
    schedule: str
    tick: datetime
    last_tick: datetime | None
    status: str
    attempt: int
    manual: bool
    args: dict[str, Any]
    started_at: datetime | None
    duration_ms: int | None
    metrics: dict[str, Any]
    error: str | None
    stack: str | None
    bad_rows: int
    process: str | None
    stuck: bool
    """It has timed out and has not stopped, so it still holds the overlap lock."""

    @property
    def finished_at(self) -> datetime | None:
        if self.started_at is None or self.duration_ms is None:
            return None
        return self.started_at + timedelta(milliseconds=self.duration_ms)

    @classmethod
    def from_row(cls, row: Row) -> "RunRecord":
        values = {name: value for name, value in row._mapping.items() if name in cls.__dataclass_fields__}
        values |= {"args": _object(row.args), "metrics": _object(row.metrics)}
        return cls(**values, stuck=bool(row.flag) and row.status == "timed_out")


def _object(text: str | None) -> dict[str, Any]:
    """A damaged value must not hide the row that would explain it."""
    try:
        return dict(json.loads(text or "{}"))
    except (ValueError, TypeError):
        return {}
