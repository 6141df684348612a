"""The one kind of lock. A run takes its permits when it is claimed, and is blocked while it lacks one.

A name says what it is for: `schedule KEY`, `backfill KEY` and `key JOB KEY` have one permit, and go to their
runs in order of tick. `limit JOB PART` and `rate JOB PART` have as many as the job says.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from ...clock import SKEW
from ...database import micros
from ...database.prepared import Prepared, for_each
from ...declaration import Job
from ..tables import IN_LINE
from .attempts import Claim

DATE, WORKER, PAUSE, CHILDREN = "date", "worker", "pause", "children"
"""What else blocks a run: a date in doubt, a transport that has it, its job's pause, and `children RUN`."""
MOST_WOKEN = 1_000
SWEPT = 200
"""Names in one sweep."""
TO_START = 5.0
"""Seconds that a rate's permit lasts longer until `count_from`, which its process may not live to call."""

Permit = tuple[str, int, int, float | None]
"""Its name, slot and run, and the seconds that a rate's lasts."""

# So few locks for all names, because the server's table of locks is the host's too.
_CONTESTED = Prepared(
    "SELECT value FROM EACH :names AS name WHERE NOT pg_try_advisory_xact_lock(378093, hashtext(value) & 511)"
)
_HELD = Prepared(
    "SELECT name, count(*), max(slot) + 1 FROM scheduler_permits WHERE name IN :names GROUP BY name"
)
_INTO = "INSERT INTO scheduler_permits (name, slot, run, expires_at)"
_TAKE = Prepared(
    f"{_INTO} SELECT * FROM unnest(CAST(:name AS text[]), CAST(:slot AS bigint[]), CAST(:run AS bigint[]), "
    "CAST(:expires_at AS bigint[]))",
    sqlite=f"{_INTO} VALUES (:name, :slot, :run, :expires_at)",
)
_RELEASE = Prepared("DELETE FROM scheduler_permits WHERE name IN :names AND run + 0 IN :runs")
_NAMES_OF = Prepared("SELECT name FROM scheduler_permits WHERE run IN :runs AND expires_at IS NULL")
_EXPIRE = Prepared(
    "DELETE FROM scheduler_permits WHERE (name, slot) IN (SELECT name, slot FROM scheduler_permits WHERE "
    "expires_at <= :now OR expires_at > :never FOR UPDATE SKIP LOCKED) RETURNING name"
)
_EXPIRIES = Prepared(
    "SELECT "
    + ", ".join(
        f"(SELECT {end}(expires_at) FROM scheduler_permits WHERE expires_at IS NOT NULL)"
        for end in ("min", "max")
    )
)
_SET_EXPIRY = Prepared("UPDATE scheduler_permits SET expires_at = :until WHERE name = :name AND slot = :slot")
_FIRST_IN_LINE = for_each(
    "EACH :locks AS line",
    "scheduler_runs",
    "lock, id",
    f"WHERE {IN_LINE} AND lock = line.value ORDER BY tick, id LIMIT 1",
)
_BLOCKING = Prepared(
    "SELECT value FROM EACH :names AS name WHERE (SELECT 1 FROM scheduler_runs WHERE blocked_by = name.value "
    "ORDER BY priority DESC LIMIT 1) = 1"
)
_FIRST_BLOCKED = for_each(
    "EACH :names AS name",
    "scheduler_runs",
    "id",
    "WHERE blocked_by = name.value ORDER BY priority DESC, ready_at, id LIMIT :most",
)
# What a person has asked for, or has been at work, is not late for having waited its turn.
_WAKE = Prepared(
    "UPDATE scheduler_runs SET blocked_by = NULL, ready_at = CASE WHEN (requested OR started_at > 0) "
    "AND ready_at < :now THEN :now ELSE ready_at END WHERE id IN ONCE((SELECT id FROM scheduler_runs "
    "WHERE id IN :runs AND blocked_by || '' IN :names "
    "FOR UPDATE SKIP LOCKED)) RETURNING id"
)
_UNFINISHED = Prepared("SELECT 1 FROM scheduler_runs WHERE parent_id = :parent AND ended_at IS NULL LIMIT 1")
_NEXT_NAME = "SELECT min(blocked_by) FROM scheduler_runs WHERE blocked_by >"
_NAMES = Prepared(
    f"WITH RECURSIVE found(name) AS ({_NEXT_NAME} :after UNION ALL SELECT ({_NEXT_NAME} name) FROM found "
    f"WHERE name IS NOT NULL) SELECT name FROM found WHERE name IS NOT NULL LIMIT {SWEPT}"
)


def of_schedule(key: str) -> str:
    return f"schedule {key}"


def of_backfill(key: str) -> str:
    return f"backfill {key}"


def of_key(job: str, key: str) -> str:
    return f"key {job} {key}"


def of_children(run: int) -> str:
    return f"{CHILDREN} {run}"


def part_of(job: Job, args: str | None) -> str:
    """What a job's `per` sets a run apart by. Empty without one."""
    try:
        return (
            f"={json.loads(args or '{}').get(job.per)!s:.200}".encode("unicode_escape").decode()
            if job.per
            else ""
        )
    except (ValueError, AttributeError, RecursionError):
        return "="


def counted(job: Job, claim: Claim) -> list[tuple[str, int, float | None]]:
    """Each name beside its lock that a run needs a permit of, how many there are, and how long one lasts."""
    part = part_of(job, claim.args)
    limit = [(f"limit {job.name} {part}", job.limit, None)] if job.limit else []
    return [*limit, (f"rate {job.name} {part}", *job.rate)] if job.rate else [*limit]


def gives_way(lock: str, job: Job) -> bool:
    """Whether a retry yields to a newer run of its lock, as it does unless every tick has to run."""
    return lock.startswith("key ") or (lock.startswith("schedule ") and not job.every_tick)


def contested(connection: sa.Connection, names: Collection[str]) -> set[str]:
    """Those that another process's cycle is deciding about. The rest are this one's until it commits."""
    if connection.dialect.name == "sqlite":
        return set()
    return {name for (name,) in _CONTESTED(connection, names=list(names))}


def held(connection: sa.Connection, names: Collection[str]) -> dict[str, list[int]]:
    """How many permits each name has out, and its next slot."""
    found = {name: [count, slot] for name, count, slot in _HELD(connection, names=list(names))}
    return defaultdict(lambda: [0, 0], found)


def first_in_line(connection: sa.Connection, locks: Collection[str]) -> dict[str, int]:
    return dict(_FIRST_IN_LINE(connection, locks=list(locks))) if locks else {}


def take(connection: sa.Connection, now: datetime, permits: Sequence[Permit]) -> None:
    latest_start = micros(now) + round(TO_START * 1e6)
    rows = [(*held, seconds and latest_start + round(seconds * 1e6)) for *held, seconds in permits]
    _TAKE.many(connection, rows)


def release(connection: sa.Connection, claims: Sequence[Claim], jobs: Mapping[str, Job] | None) -> list[str]:
    """Returns the names to wake. Without `jobs`, the runs were another process's, whose code may differ."""
    runs = [claim.id for claim in claims]
    if jobs is None:
        names = [name for (name,) in _NAMES_OF(connection, runs=runs)]
    else:
        names = [claim.lock for claim in claims if claim.lock]
        names += {counted(job, claim)[0][0] for claim in claims if (job := jobs[claim.job]).limit}
    if names:
        _RELEASE(connection, names=names, runs=runs)
    return names


def expire(connection: sa.Connection, now: datetime) -> tuple[set[str], int | None]:
    """Also those that a clock which was ahead gave out. Returns the names to wake, and the next expiry."""
    names, never = set(), now + timedelta(hours=1) + SKEW
    first, last = _EXPIRIES(connection)[0]
    if first and (first <= micros(now) or last > micros(never)):
        names = {name for (name,) in _EXPIRE(connection, now=now, never=never)}
        first, _ = _EXPIRIES(connection)[0]
    return names, first


def count_from(connection: sa.Connection, now: datetime, starts: Sequence[tuple[str, int, float]]) -> None:
    """Count a rate's window from after the work has begun, which is some time after its claim."""
    for name, slot, seconds in starts:
        _SET_EXPIRY(connection, name=name, slot=slot, until=micros(now) + round(seconds * 1e6))


def blocking(connection: sa.Connection, after: str) -> list[str]:
    """Some of the names that runs are blocked by, in order."""
    return [name for (name,) in _NAMES(connection, after=after)]


def wake(connection: sa.Connection, now: datetime, names: Collection[str], jobs: Mapping[str, Job]) -> int:
    """Unblock as many runs as these names have room for. Returns how many."""
    if not (names := [name for (name,) in _BLOCKING(connection, names=list(names))]):
        return 0
    out, locks, by_room = held(connection, names), [], defaultdict(list)
    for name in names:
        kind, job, *_ = f"{name} ".split(" ")
        if kind == CHILDREN:
            by_room[0 if _UNFINISHED(connection, parent=int(job)) else 1].append(name)
        elif kind not in ("limit", "rate", DATE, WORKER, PAUSE):
            locks += [] if out[name][0] else [name]
        else:
            by_room[min(_capacity(kind, jobs.get(job)) - out[name][0], MOST_WOKEN)].append(name)
    runs = [*first_in_line(connection, locks).values()]
    for room, alike in by_room.items():
        runs += [run for (run,) in _FIRST_BLOCKED(connection, names=alike, most=room)] if room > 0 else []
    return len(_WAKE(connection, now=now, runs=runs, names=names)) if runs else 0


def _capacity(kind: str, job: Job | None) -> int:
    if job is None:
        return MOST_WOKEN if kind in (DATE, WORKER, PAUSE) else 0
    return (job.limit if kind == "limit" else job.rate and job.rate[0]) or 2**31
