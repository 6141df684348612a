"""What the scheduler tells about its schedules and runs."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from .cron import Cron
from .timing import COLUMNS, Timing
from .values import MAX_DEPTH, too_deep

if TYPE_CHECKING:
    Row = sa.Row[*tuple[Any, ...]]
else:
    Row = sa.Row


def timing_of(row: Row) -> Timing:
    """Raises `ValueError` or `TypeError` if the schedule's row is damaged."""
    return Timing.read(*attrgetter(*COLUMNS)(row))


def readable_timing(row: Row | None) -> Timing | None:
    with suppress(ValueError, TypeError):
        return timing_of(row) if row else None
    return None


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
        paused, next_tick = row.paused_at is not None, None if row.unreadable else row.next_tick
        known = cls.of(row.key, row.job, timing, row.args, row.declared, paused, next_tick)
        return replace(known, cron=row.cron, rescheduled=row.rescheduled, unreadable=bool(row.unreadable))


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
class Step:
    """What a run has recorded, in this attempt or an earlier one."""

    name: str
    kind: str
    """One of step, transaction, sleep and gather."""
    started_at: datetime
    ended_at: datetime | None
    """For a sleep, when it ends. None for a gather whose children have not all ended."""
    result: Any = None
    """As JSON values."""
    children: int = 0
    children_done: int = 0
    children_failed: int = 0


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
    """It has failed for good or passed over bad rows, and nothing has made up for that."""
    note: str | None = None
    """What is unusual about how its work ended, such as that it outlasted its timeout."""
    why_waiting: str | None = None
    """A sentence, for one that is queued."""
    queue: str | None = None
    priority: int = 0
    parent_id: int | None = None
    """The `run_id` of the run that gathers it."""
    ended_at: datetime | None = None
    """Of one that went back to the queue on its way, so that its duration does not say when it ended."""
    steps: tuple[Step, ...] = ()

    @property
    def finished_at(self) -> datetime | None:
        if self.started_at is None or self.duration_ms is None or self.status in ("queued", "running"):
            return None
        return self.ended_at or self.started_at + timedelta(milliseconds=self.duration_ms)

    @classmethod
    def from_row(cls, row: Row) -> "RunRecord":
        return cls(
            id=row.id,
            job=row.job,
            schedule=row.schedule or row.key or row.job,
            tick=row.tick,
            last_tick=row.last_tick,
            status=("cancelled" if row.cancel_at else "timed_out") if row.stuck else row.status,
            attempt=row.attempt,
            manual=row.origin == "manual",
            args=_object(row.args),
            started_at=row.started_at,
            duration_ms=row.duration_ms,
            metrics=_object(row.result),
            error=row.error if row.started_at else row.note,
            stack=row.stack,
            bad_rows=row.bad_rows,
            process=row.process,
            stuck=row.stuck,
            origin=row.origin,
            run_id=row.first_id or row.id,
            start_at=row.ready_at,
            progress=Progress(*json.loads(row.progress)) if row.progress else None,
            cancelling=row.status == "running" and row.cancel_at is not None and not row.stuck,
            unresolved=row.owed and row.ended_at is not None,
            note=row.note if row.started_at else None,
            queue=None if row.queue.startswith("(") else row.queue,
            priority=row.priority,
            parent_id=row.parent_id,
            ended_at=None if row.used_ms is None else row.ended_at,
        )


def _object(text: str | None) -> dict[str, Any]:
    """A damaged value must not hide the row that would explain it. One too deep to handle stays text."""
    try:
        value = json.loads(text or "{}")
    except ValueError:
        return {}
    except RecursionError:
        return {"json": text}
    value = value if isinstance(value, dict) else {"result": value}
    return {"json": text} if text and too_deep(value, text, 2 * MAX_DEPTH) else value
