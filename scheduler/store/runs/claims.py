"""Finds the runs that can start, and claims them for a process."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from ...database import from_micros, micros
from ...database.prepared import Prepared
from ...declaration import Job
from ...log import log
from ...records import NEVER, Row, timing_of
from ...timing import too_late
from ..tables import AT_WORK, CLAIMABLE, IN_LINE, NEXT_TICKS, QUEUED, READY_AT, runs, schedules
from .attempts import STILL_WANTED, Claim, Queue

r = runs.c

Waiting = frozenset[tuple[str, bool]]
"""The jobs that have runs which could start, each with whether those are in the pool."""

_READY = "coalesce(start_at, ready_at)"
_FIELDS = (
    "id, job, CASE origin WHEN 'enqueued' THEN coalesce(key, job) ELSE schedule END, tick, attempt, "
    f"manual, pooled, args, {_READY}, origin, coalesce(failures, attempt - 1), key, requested"
)
_LOCK_NAME = (
    "CASE origin WHEN 'backfill' THEN 'backfill ' || schedule "
    "WHEN 'enqueued' THEN coalesce('key ' || key, schedule) END"
)
_RUNNING = f"status = 'running', process = :me, started_at = :now, lock_name = {_LOCK_NAME}"
_KEY_IS_FREE = (
    "(key IS NULL OR NOT EXISTS "
    "(SELECT 1 FROM scheduler_runs AS other WHERE other.lock_name = 'key ' || scheduler_runs.key))"
)
_OF_JOB = (
    f"FROM scheduler_runs WHERE {CLAIMABLE} AND job = {{job}} AND pooled = {{pooled}} AND announced = false"
)
_OLDEST = (
    f"{_OF_JOB.format(job=':job', pooled=':pooled')} AND {_READY} <= :now AND {_KEY_IS_FREE} ORDER BY "
    f"{_READY}, id LIMIT :most"
)


def _take(changes: str, choice: str) -> Prepared:
    # As an array the choice is made once. As a plain subquery, PostgreSQL may repeat it and exceed its LIMIT.
    update = f"UPDATE scheduler_runs SET {changes} WHERE id {{}} RETURNING {_FIELDS}"
    return Prepared(
        update.format(f"= ANY(ARRAY(SELECT id {choice} FOR UPDATE SKIP LOCKED))"),
        sqlite=update.format(f"IN (SELECT id {choice})"),
    )


def _first(pooled: str, when: str) -> str:
    return (
        f"(SELECT {_READY} {_OF_JOB.format(job='value', pooled=pooled)} AND {_READY} {when} :now ORDER BY "
        f"{_READY} LIMIT 1)"
    )


_FIRSTS = ", ".join(_first(pooled, when) for when in ("<=", ">") for pooled in ("false", "true"))
_OUTLOOK = Prepared(
    f"SELECT value, {_FIRSTS} FROM unnest(CAST(:jobs AS text[])) AS value",
    sqlite=f"SELECT value, {_FIRSTS} FROM json_each(:jobs)",
)
_NEXT_TICKS = Prepared(
    "SELECT "
    + ", ".join(
        f"(SELECT {column.name} FROM scheduler_schedules WHERE {indexed} AND pooled = {pooled} "
        f"AND {column.name} > :now ORDER BY {column.name} LIMIT 1)"
        for column, indexed in NEXT_TICKS
        for pooled in ("false", "true")
    )
)
_CANDIDATES = Prepared(f"SELECT {_READY}, id, job {_OLDEST}")
_CLAIM_OLDEST = _take(_RUNNING, _OLDEST)
_ANNOUNCE_OLDEST = _take("announced = true", _OLDEST)
# `|| ''` keeps the planner on the primary key.
_CLAIM_THESE = _take(
    _RUNNING,
    "FROM scheduler_runs WHERE id IN :ids AND status || '' = 'queued' AND job || '' IN :jobs "
    f"AND (flag OR (origin = 'enqueued' AND (announced OR ready_at <= :now) AND {_KEY_IS_FREE}))",
)
_BACKFILL_AFTER = Prepared(
    "SELECT schedule, id, job, ready_at, EXISTS (SELECT 1 FROM scheduler_runs AS other WHERE "
    f"other.lock_name = 'backfill ' || scheduler_runs.schedule) FROM scheduler_runs WHERE {IN_LINE} AND "
    "origin = 'backfill' AND schedule > :after ORDER BY schedule, tick LIMIT 1"
)
_CLAIM_BACKFILL = _take(
    f"{_RUNNING}, ready_at = :now", "FROM scheduler_runs WHERE id = :id AND status || '' = 'queued'"
)
_BY_ID = Prepared(f"SELECT {_FIELDS} FROM scheduler_runs WHERE id IN :ids")
_TAKE_BACK = Prepared(f"UPDATE scheduler_runs SET announced = false WHERE {QUEUED} AND announced = true")


def outlook(
    connection: sa.Connection, now: datetime, jobs: Collection[str]
) -> tuple[Waiting, datetime | None]:
    """What could start now, and the first tick or start after now."""
    waiting, later = set(), [*_NEXT_TICKS(connection, now=now)[0]]
    for job, declared, pooled, *starts in _OUTLOOK(connection, now=now, jobs=list(jobs)):
        waiting |= {
            (job, in_pool) for in_pool, since in ((False, declared), (True, pooled)) if since is not None
        }
        later += starts
    soonest = min((each for each in later if each is not None), default=micros(NEVER))
    return frozenset(waiting), from_micros(soonest) if soonest < micros(NEVER) else None


def shares(
    connection: sa.Connection, now: datetime, most: Mapping[str, int], slots: int
) -> Mapping[str, int]:
    """How many of the pool's free slots go to each job, oldest run first. `most` bounds each job's."""
    if len(most) < 2:
        return most
    found = [
        tuple(row)
        for job in most
        for row in _CANDIDATES(connection, job=job, pooled=True, now=now, most=most[job])
    ]
    return Counter(job for _, _, job in sorted(found)[:slots])


def claim_oldest(
    connection: sa.Connection, process: str, now: datetime, job: str, most: int, *, pooled: bool
) -> list[Claim]:
    return _claims(_CLAIM_OLDEST(connection, me=process, now=now, job=job, pooled=pooled, most=most))


def claim_these(
    connection: sa.Connection, process: str, now: datetime, jobs: Collection[str], ids: Collection[int]
) -> list[Claim]:
    return _claims(_CLAIM_THESE(connection, me=process, now=now, jobs=list(jobs), ids=list(ids)))


def claim_backfills(
    connection: sa.Connection, process: str, now: datetime, room: Mapping[str, int], slots: int
) -> tuple[list[Claim], datetime | None]:
    """The oldest tick of each backfill that has none at work. Also gives when the first retry may start."""
    claims: list[Claim] = []
    schedule, later = "", []
    while len(claims) < slots and (found := _BACKFILL_AFTER(connection, after=schedule)):
        schedule, run, job, ready_at, busy = found[0]
        if ready_at > micros(now):
            later.append(from_micros(ready_at))
        elif not busy and room.get(job, 0) > sum(claim.job == job for claim in claims):
            claims += _claims(_CLAIM_BACKFILL(connection, me=process, now=now, id=run))
    return claims, min(later, default=None)


def vetted(
    connection: sa.Connection, now: datetime, jobs: Mapping[str, Job], claims: list[Claim]
) -> list[Claim]:
    """Those that may start. The others have waited too long, or are retries that are no longer wanted."""
    late = {
        claim.id: claim
        for claim in claims
        if (catch_up := jobs[claim.job].catch_up) is not None
        and claim.attempt == 1
        and not claim.manual
        and too_late(claim.ready_at, now, catch_up)
    }
    for claim in late.values():
        tick = claim.tick.isoformat()
        log.warning(
            "tick.missed", job=claim.job, schedule=claim.schedule, tick=tick, last_tick=tick, run=claim.id
        )
    _drop(connection, now, late, "missed", "It waited for longer than its job's catch_up.")
    # On PostgreSQL an edit that was not yet committed when the retry was queued could not call it off.
    unwanted: Collection[int] = ()
    if retries := [
        claim.id
        for claim in claims
        if claim.attempt > 1 and claim.origin != "enqueued" and not claim.requested
    ]:
        unwanted = connection.scalars(sa.select(r.id).where(r.id.in_(retries), ~STILL_WANTED)).all()
    _drop(connection, now, unwanted, "skipped", "Its schedule was paused, replaced or deleted.")
    return (
        [claim for claim in claims if claim.id not in late and claim.id not in unwanted]
        if late or unwanted
        else claims
    )


def announce_oldest(
    connection: sa.Connection, now: datetime, job: str, most: int, *, pooled: bool
) -> list[Claim]:
    """Mark runs as handed to a transport. They stay queued until a runner claims them by id."""
    return _claims(_ANNOUNCE_OLDEST(connection, now=now, job=job, pooled=pooled, most=most))


def take_back_announced(connection: sa.Connection) -> None:
    """Without a transport, runs that were handed to one are claimed like any other."""
    _TAKE_BACK(connection)


def announceable(connection: sa.Connection, now: datetime, jobs: Collection[str]) -> Sequence[Row]:
    """The id, schedule, job and queue of each run that a transport should be holding, oldest first."""
    name = sa.case((r.origin == "enqueued", sa.func.coalesce(r.key, r.job)), else_=r.schedule)
    waiting = sa.select(r.id, name, r.job, r.pooled, READY_AT.label("ready")).where(
        CLAIMABLE, r.job.in_(jobs), r.pooled.in_([False, True]), sa.text(_KEY_IS_FREE)
    )
    both = sa.union_all(
        waiting.where(r.announced == sa.true()), waiting.where(r.announced == sa.false(), now >= READY_AT)
    )
    return connection.execute(both.order_by("ready", "id")).all()


def held_by(connection: sa.Connection, process: str) -> list[Claim]:
    ids = connection.scalars(sa.select(r.id).where(AT_WORK, r.process == process)).all()
    return _claims(_BY_ID(connection, ids=list(ids)))


def latest_tick(connection: sa.Connection, claim: Claim) -> datetime:
    """The last tick of a manual run's schedule before it was asked for."""
    row = connection.execute(schedules.select().where(schedules.c.key == claim.schedule)).first()
    try:
        return (row and timing_of(row).latest(claim.tick)) or claim.tick
    except (ValueError, TypeError):
        return claim.tick


def _drop(connection: sa.Connection, now: datetime, ids: Collection[int], status: str, why: str) -> None:
    if ids:
        unclaimed = dict.fromkeys(("process", "started_at", "flag", "lock_name"))
        unresolved = sa.case((r.origin == "enqueued", sa.true()))
        ended = runs.update().values(
            status=status, error=why, called_off_at=now, unresolved=unresolved, **unclaimed
        )
        connection.execute(ended.where(r.id.in_(ids)))


def _claims(rows: Iterable[Any]) -> list[Claim]:
    claims = []
    for (
        id,
        job,
        schedule,
        tick,
        attempt,
        manual,
        pooled,
        args,
        ready,
        origin,
        failures,
        key,
        requested,
    ) in rows:
        queue: Queue = "backfill" if origin == "backfill" else "pool" if pooled else "declared"
        claims.append(
            Claim(
                id,
                job,
                schedule,
                from_micros(tick),
                attempt,
                bool(manual),
                queue,
                args,
                from_micros(ready),
                origin,
                failures,
                key is not None,
                bool(requested),
            )
        )
    return sorted(claims, key=attrgetter("tick", "id"))
