"""Finds the schedules whose next tick has come, in groups that are alike in all but key and arguments."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from ...database import from_micros
from ...database.prepared import Prepared
from ...records import readable_timing
from ...timing import COLUMNS
from ..runs.attempts import Claim
from ..tables import READABLE, schedules

BATCH = 500


class Group(NamedTuple):
    job: str
    declared: bool
    paused: bool
    gap_status: str | None
    gap_start: datetime | None
    replay_until: datetime | None
    next_tick: datetime
    timing: tuple[Any, ...]
    members: list[tuple[str, str | None]]
    """Each one's key and arguments."""


_DUE = (
    "SELECT key, args, job, declared, paused_at IS NOT NULL, gap_status, gap_start, replay_until, next_tick, "
    f"{', '.join(COLUMNS)} FROM scheduler_schedules WHERE {READABLE} AND next_tick <= :now"
)
_BATCH = Prepared(
    f"{_DUE} AND declared = :declared AND job IN :jobs AND key NOT IN (SELECT schedule FROM scheduler_runs "
    "WHERE status = 'running' AND process NOT IN :alive AND lock || '' = 'schedule ' || schedule) ORDER BY "
    f"next_tick LIMIT {BATCH} FOR UPDATE SKIP LOCKED"
)
_ONE = Prepared(f"{_DUE} AND key = :key")
_FIRSTS = Prepared(
    "SELECT "
    + ", ".join(
        f"(SELECT min(next_tick) FROM scheduler_schedules WHERE {READABLE} AND declared = {declared} AND "
        f"next_tick {when} :now)"
        for when in ("<=", ">")
        for declared in ("true", "false")
    )
)


def outlook(connection: sa.Connection, now: datetime) -> tuple[list[bool], list[int | None]]:
    """For the declared and the stored: whether any is due, and the first tick after now."""
    first = _FIRSTS(connection, now=now)[0]
    return [first[0] is not None, first[1] is not None], [*first[2:]]


def batch(
    connection: sa.Connection, now: datetime, jobs: Collection[str], alive: Sequence[str], *, declared: bool
) -> list[Group]:
    """Locks them. A tick that meets the run of a process that is not known to be `alive` stays due."""
    return _grouped(_BATCH(connection, now=now, declared=declared, jobs=list(jobs), alive=list(alive)))


def of_key(connection: sa.Connection, key: str, now: datetime) -> list[Group]:
    return _grouped(_ONE(connection, now=now, key=key))


def latest_tick(connection: sa.Connection, claim: Claim) -> datetime:
    """The last tick of a manual run's schedule before it was asked for."""
    row = connection.execute(schedules.select().where(schedules.c.key == claim.schedule)).first()
    asked, timing = from_micros(claim.tick), readable_timing(row)
    return (timing and timing.latest(asked)) or asked


def _grouped(rows: Iterable[Any]) -> list[Group]:
    alike = defaultdict(list)
    for row in rows:
        alike[row[2:]].append(row[:2])
    groups = []
    for shared, members in alike.items():
        instants = (None if each is None else from_micros(each) for each in shared[4:7])
        groups.append(Group._make((*shared[:4], *instants, shared[7:], members)))
    return groups
