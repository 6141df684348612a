"""What the engine and the store say to each other about an attempt, and how one that waits is ended."""

from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from ...database import from_micros
from ...database.prepared import Prepared
from ..tables import IN_LINE


class Claim(NamedTuple):
    """Its row as the driver gives it, with instants as microseconds."""

    id: int
    job: str
    args: str | None
    schedule: str | None
    lock: str | None
    tick: int
    ready_at: int
    created_at: int
    queue: str
    priority: int = 0
    attempt: int = 1
    failures: int = 0
    requested: bool = False
    owed: bool = False
    key: str | None = None
    part: str = ""
    origin: str = "tick"

    @property
    def name(self) -> str:
        return self.schedule or self.key or self.job

    @property
    def for_log(self) -> dict[str, Any]:
        return {"job": self.job, "tick": from_micros(self.tick).isoformat(), "run": self.id}


CLAIM = ", ".join(Claim._fields)


class Result(NamedTuple):
    started_at: datetime
    status: str
    duration_ms: int
    value: str | None = None
    error: str | None = None
    stack: str | None = None
    bad_rows: int = 0
    progress: str | None = None
    note: str | None = None
    retry_at: datetime | None = None
    stuck: bool = False
    """The work goes on, so the run keeps its permits. Another result follows when it stops."""


Ended = tuple[Claim, Result]

# An edit of a schedule locks its row first, so on PostgreSQL it may be seen only after a retry was queued.
STILL_WANTED = (
    "(schedule IS NULL OR EXISTS (SELECT 1 FROM scheduler_schedules AS its WHERE its.key = schedule AND "
    "its.job = scheduler_runs.job AND since_run < coalesce(first_id, id) AND (paused_at IS NULL OR origin <> "
    "'tick')))"
)
"""Its schedule has been neither paused, replaced nor deleted, so another attempt may follow."""

_CALL_OFF = "status = :to, note = :why, ended_at = :now, blocked_by = NULL, owed = owed AND :to = 'missed'"
_SUPERSEDED = (
    f"{IN_LINE} AND lock IN :locks AND attempt > 1 AND (key IS NOT NULL OR NOT requested) AND EXISTS "
    f"(SELECT 1 FROM scheduler_runs AS newer WHERE {IN_LINE} AND lock = scheduler_runs.lock AND attempt = 1 "
    "AND started_at IS NULL)"
)


def call_off(
    connection: sa.Connection,
    now: datetime,
    status: str,
    why: str,
    which: str,
    *,
    patient: bool = True,
    **values: Any,
) -> list[int]:
    """End those of these runs that have yet to start. Unless `patient`, leave what another has locked."""
    ending = _change(_CALL_OFF, f"{which} AND process IS NULL AND ended_at IS NULL", patient)
    return [run for (run,) in ending(connection, now=now, to=status, why=why, **values)]


def ask_to_stop(
    connection: sa.Connection, now: datetime, which: str, *, patient: bool = True, **values: Any
) -> list[int]:
    asking = _change(
        "cancel_at = coalesce(cancel_at, :now)", f"{which} AND status || '' = 'running'", patient
    )
    return [run for (run,) in asking(connection, now=now, **values)]


def give_way(connection: sa.Connection, now: datetime, locks: Collection[str]) -> list[int]:
    """End the retries that wait under these locks, where a newer run waits too."""
    why = "The retry gave way to a newer run."
    return call_off(connection, now, "skipped", why, _SUPERSEDED, patient=False, locks=list(locks))


@cache
def _change(changes: str, which: str, patient: bool) -> Prepared:
    choice = f"SELECT id FROM scheduler_runs WHERE {which} FOR UPDATE{'' if patient else ' SKIP LOCKED'}"
    return Prepared(f"UPDATE scheduler_runs SET {changes} WHERE id IN ONCE(({choice})) RETURNING id")
