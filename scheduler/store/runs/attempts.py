"""What the engine and the store say to each other about an attempt, and how one that waits is ended."""

from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import sqlalchemy as sa

from ...database import from_micros
from ...database.prepared import Prepared
from ..tables import DECLARED, IN_LINE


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
    first_id: int | None = None
    parent_id: int | None = None
    trace: str | None = None
    duration_ms: int | None = None
    used_ms: int | None = None
    """None unless it has been at work and gone back to the queue."""

    @property
    def declared(self) -> bool:
        """It is a run of its job's own schedule."""
        return self.queue == DECLARED or (self.schedule == self.job and not self.owed)

    @property
    def name(self) -> str:
        return self.schedule or self.key or self.job

    @property
    def for_log(self) -> dict[str, Any]:
        return {"job": self.job, "tick": from_micros(self.tick).isoformat(), "run": self.id}


CLAIM = ", ".join(Claim._fields)


def as_claims(rows: Iterable[Any]) -> list[Claim]:
    """`Claim._make` for each, at a third of its cost."""
    return [*map(tuple.__new__, repeat(Claim), rows)]


class Result(NamedTuple):
    """With the status `queued` the attempt has not ended, and goes on at `retry_at`."""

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
    used_ms: int = 0
    gathers: bool = False
    cuts: int = 0
    """One more, if a shutdown has cut it short."""
    crashes: int = 0
    """For the next attempt."""


Ended = tuple[Claim, Result]

HALF_DONE = "EXISTS (SELECT 1 FROM scheduler_steps WHERE run = coalesce(first_id, id))"
"""Its run has recorded a step, so no other run would finish its work."""

# An edit of a schedule locks its row first, so on PostgreSQL it may be seen only after a retry was queued.
STILL_WANTED = (
    "(schedule IS NULL OR EXISTS (SELECT 1 FROM scheduler_schedules AS its WHERE its.key = schedule AND "
    "its.job = scheduler_runs.job AND since_run < coalesce(first_id, id) AND (paused_at IS NULL OR origin <> "
    f"'tick')) OR {HALF_DONE})"
)
"""Its schedule has been neither paused, replaced nor deleted, so another attempt may follow."""

_CALL_OFF = "status = :to, note = :why, ended_at = :now, blocked_by = NULL, owed = owed AND :to = 'missed'"
_SUPERSEDED = (
    f"{IN_LINE} AND lock IN :locks AND attempt > 1 AND started_at IS NULL AND (key IS NOT NULL OR NOT "
    f"requested) AND NOT {HALF_DONE} AND EXISTS "
    f"(SELECT 1 FROM scheduler_runs AS newer WHERE {IN_LINE} AND lock = scheduler_runs.lock AND attempt = 1 "
    "AND started_at IS NULL)"
)
_PARENTS = Prepared(
    "SELECT coalesce(first_id, id) FROM scheduler_runs AS its WHERE id IN :attempts AND EXISTS "
    "(SELECT 1 FROM "
    "scheduler_runs WHERE parent_id = coalesce(its.first_id, its.id) AND ended_at IS NULL)"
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
    """End those of these runs that are queued. Unless `patient`, leave what another has locked."""
    ending = _change(_CALL_OFF, f"{which} AND process IS NULL AND ended_at IS NULL", patient)
    return [run for (run,) in ending(connection, now=now, to=status, why=why, **values)]


def ask_to_stop(
    connection: sa.Connection, now: datetime, which: str, *, patient: bool = True, **values: Any
) -> list[int]:
    asking = _change(
        "cancel_at = coalesce(cancel_at, :now)", f"{which} AND status || '' = 'running'", patient
    )
    return [run for (run,) in asking(connection, now=now, **values)]


def cancel(
    connection: sa.Connection, now: datetime, which: str, *, patient: bool = True, **values: Any
) -> int:
    """End those that are queued and ask the rest to stop, with their children. Returns how many."""
    why = "It was cancelled while it waited."
    # On PostgreSQL a waiting run may start between two statements, and a running one may leave a retry.
    found = call_off(connection, now, "cancelled", why, which, patient=patient, **values)
    found += ask_to_stop(connection, now, which, patient=patient, **values)
    found += call_off(connection, now, "cancelled", why, which, patient=patient, **values)
    cancel_children(connection, now, found, patient=patient)
    return len(found)


def cancel_children(connection: sa.Connection, now: datetime, attempts: list[int], *, patient: bool) -> None:
    if attempts and (parents := [run for (run,) in _PARENTS(connection, attempts=attempts)]):
        cancel(connection, now, "parent_id IN :parents", patient=patient, parents=parents)


def give_way(connection: sa.Connection, now: datetime, locks: Collection[str]) -> list[int]:
    """End the retries that wait under these locks, where a newer run waits too."""
    why = "The retry gave way to a newer run."
    return call_off(connection, now, "skipped", why, _SUPERSEDED, patient=False, locks=list(locks))


@cache
def _change(changes: str, which: str, patient: bool) -> Prepared:
    choice = f"SELECT id FROM scheduler_runs WHERE {which} FOR UPDATE{'' if patient else ' SKIP LOCKED'}"
    return Prepared(f"UPDATE scheduler_runs SET {changes} WHERE id IN ONCE(({choice})) RETURNING id")
