"""What the scheduler tells about its schedules and runs."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from .cron import Cron
from .cron.dialects import doubt_about
from .timing import Timing
from .values import MAX_DEPTH, too_deep

if TYPE_CHECKING:
    Row = sa.Row[*tuple[Any, ...]]
else:
    Row = sa.Row

NEVER = datetime(9999, 1, 1, tzinfo=UTC)
"""The `next_tick` of a schedule that is more than a plain cron, so that revision 0002's code passes it by."""


def timing_of(row: Row) -> Timing:
    """Raises `ValueError` or `TypeError` if the schedule's row is damaged."""
    return Timing.read(row.cron, row.timezone, row.extras if row.next_tick == NEVER else None)


def readable_timing(row: Row | None) -> Timing | None:
    with suppress(ValueError, TypeError):
        return timing_of(row) if row else None
    return None


def next_tick_of(row: Row) -> datetime | None:
    tick: datetime | None = row.upcoming if row.next_tick == NEVER else row.next_tick
    return tick


@dataclass(frozen=True)
class Schedule:
    key: str
    job: str
    cron: str | None
    """None for an interval."""
    timezone: str
    args: dict[str, Any]
    declared: bool
    paused: bool
    next_tick: datetime | None
    """None while paused or unreadable, and after its last tick."""
    every: float | None = None
    """Seconds, as `jitter` is."""
    start: datetime | None = None
    end: datetime | None = None
    jitter: float = 0
    rescheduled: bool = False
    """A declared job's timing was set at run time, in place of the code's."""
    unreadable: bool = False
    warning: str | None = None
    """Its cron may not do what was meant."""

    @property
    def description(self) -> str:
        """The cron or interval in words."""
        try:
            return Timing(None if self.every else Cron.parse(self.cron or ""), self.every, "UTC").describe()
        except ValueError:
            return "Unreadable"

    @classmethod
    def of(
        cls,
        key: str,
        job: str,
        timing: Timing,
        args: str | None,
        declared: bool,
        paused: bool,
        next_tick: datetime | None,
    ) -> "Schedule":
        cron = timing.cron
        return cls(
            key,
            job,
            cron.expression if cron else None,
            timing.timezone,
            _object(args),
            declared,
            paused,
            None if paused else next_tick,
            timing.every,
            timing.start,
            timing.end,
            timing.jitter,
            warning=cron.warning if cron else None,
        )

    @classmethod
    def from_row(cls, row: Row) -> "Schedule":
        timing = readable_timing(row) or Timing(None, None, row.timezone)
        paused, next_tick = row.paused_at is not None, None if row.unreadable else next_tick_of(row)
        known = vars(cls.of(row.key, row.job, timing, row.args, not row.pooled, paused, next_tick))
        if row.pooled and row.since_run is None:
            known["warning"] = doubt_about(row.cron) or known["warning"]
        known.update(
            cron=row.cron or None, rescheduled=bool(row.rescheduled), unreadable=bool(row.unreadable)
        )
        return cls(**known)


@dataclass(frozen=True)
class DeclaredJob:
    name: str
    cron: str | None
    timezone: str
    paused: bool
    next_tick: datetime | None
    last_success: datetime | None
    every: float | None = None
    rescheduled: bool = False


@dataclass(frozen=True)
class Progress:
    done: float
    total: float | None
    text: str


@dataclass(frozen=True)
class RunRecord:
    """A row of the ledger: one attempt, or with `attempt` 0 the ticks up to `last_tick` that did not run."""

    id: int
    """The attempt's. A call that takes a run's id takes that of any of its attempts."""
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
    """It has timed out or been cancelled and has not stopped, so it still holds its lock."""
    origin: str = "tick"
    """One of tick, manual, enqueued and backfill."""
    run_id: int = 0
    """The id of its first attempt, and so the same in all."""
    start_at: datetime | None = None
    """From when it may start: later than the tick with jitter, and for a retry or a backfill."""
    progress: Progress | None = None
    cancelling: bool = False
    """It is running, and has been asked to stop."""
    unresolved: bool = False
    """A one-off run that has failed for good, and has been neither retried nor dismissed."""

    @property
    def finished_at(self) -> datetime | None:
        if self.started_at is None or self.duration_ms is None:
            return None
        return self.started_at + timedelta(milliseconds=self.duration_ms)

    @classmethod
    def from_row(cls, row: Row) -> "RunRecord":
        values = {name: value for name, value in row._mapping.items() if name in cls.__dataclass_fields__}
        values |= {
            "schedule": (row.key or row.job) if row.origin == "enqueued" else row.schedule,
            "last_tick": None if row.attempt else row.last_tick,
            "args": _object(row.args),
            "metrics": _object(row.metrics),
            "stuck": bool(row.flag or row.lock_name) and row.status not in ("queued", "running"),
            "origin": "manual" if row.manual else "tick" if row.origin == "schedule" else row.origin,
            "run_id": row.first_id or row.id,
            "start_at": row.start_at or row.ready_at,
            "progress": Progress(*json.loads(row.progress)) if row.progress else None,
            "cancelling": row.status == "running" and row.cancel_at is not None,
            "unresolved": bool(row.unresolved),
        }
        return cls(**values)


def _object(text: str | None) -> dict[str, Any]:
    """A damaged value must not hide the row that would explain it. One too deep to handle stays text."""
    try:
        value = dict(json.loads(text or "{}"))
    except (ValueError, TypeError):
        return {}
    except RecursionError:
        return {"json": text}
    return {"json": text} if text and too_deep(value, text, 2 * MAX_DEPTH) else value
