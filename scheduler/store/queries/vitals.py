"""The rows that health is derived from."""

import uuid
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from ...database import Instant, insert
from ...database.sql import among
from ...records import NEVER, Row, RunRecord
from ..cluster import leaps
from ..runs.attempts import each_value
from ..tables import (
    CLAIMABLE,
    LAST_BEAT,
    LOCKED,
    NEXT_TICKS,
    ONE_OFF,
    QUEUED,
    READABLE,
    READY_AT,
    STORED,
    STUCK,
    UNREADABLE,
    UNRESOLVED,
    WAITING,
    heartbeats,
    identity,
    runs,
    schedules,
)

MOST_COUNTED = 10_000

r, s = runs.c, schedules.c
_long_ago = sa.bindparam("long_ago", type_=Instant)

# Built once: the alerter and every open dashboard ask again and again.
_BEAT = heartbeats.insert()
_PULSE = sa.select(
    identity.c.database_id,
    sa.func.coalesce(LAST_BEAT, identity.c.first_served_at, identity.c.created_at),
    identity.c.watchdog_seen_at,
)
_next_tick = sa.case((s.next_tick == NEVER, s.upcoming), else_=s.next_tick)
_waiting = sa.select(r.start_at).where(r.schedule == s.key, WAITING).scalar_subquery()
_DECLARED = sa.select(s.key, s.paused_at, _next_tick, _waiting).where(READABLE, among(s.key, "names"))
_STUCK = sa.select(r.job, sa.func.min(r.started_at), sa.func.min(r.id + 0)).where(STUCK).group_by(r.job)
_NOT_QUEUED = sa.select(
    sa.func.coalesce(
        *(
            sa.select(s.job).where(indexed, STORED, tick < _long_ago).limit(1).scalar_subquery()
            for tick, indexed in NEXT_TICKS
        )
    )
)
_OVERDUE = sa.select(sa.func.count()).select_from(
    sa.select(r.id)
    .where(CLAIMABLE, r.job == sa.bindparam("name"), r.pooled == sa.true(), r.announced.in_([False, True]))
    .where(_long_ago > READY_AT, ONE_OFF)
    .limit(MOST_COUNTED)
    .subquery()
)
_latest = (
    sa.select(sa.func.max(r.id).label("id"), sa.func.count().label("count"))
    .where(UNRESOLVED)
    .group_by(r.job)
    .subquery()
)
_UNRESOLVED = (
    sa.select(r.job, _latest.c["count"], r.id, r.error).join(_latest, _latest.c.id == r.id).order_by(r.job)
)
_LONG_WAIT = sa.select(
    sa.exists().where(QUEUED, r.announced.in_([False, True]), r.pooled == sa.true(), r.start_at < _long_ago)
)
_UNREADABLE = (
    sa.select(s.key, s.unreadable, sa.func.count().over()).where(UNREADABLE).order_by(s.key).limit(1)
)


class Pulse(NamedTuple):
    database_id: str
    last_beat: datetime
    watchdog_seen_at: datetime | None


def name_database(connection: sa.Connection, now: datetime) -> None:
    """Give a new database its id, by which the watchdog notices a lost volume."""
    values = {"id": 1, "database_id": str(uuid.uuid4()), "created_at": now}
    connection.execute(insert(connection, identity).values(values).on_conflict_do_nothing())


def beat(connection: sa.Connection, now: datetime) -> None:
    leaps.note(connection, now)
    connection.execute(_BEAT, {"written_at": now})


def note_watchdog(connection: sa.Connection, now: datetime) -> None:
    connection.execute(identity.update().values(watchdog_seen_at=now))


def pulse(connection: sa.Connection) -> Pulse:
    return Pulse._make(connection.execute(_PULSE).one())


def declared(connection: sa.Connection, names: Collection[str]) -> Sequence[Row]:
    """Each one's key, when it was paused, its next tick, and when its waiting run may start."""
    return sorted(connection.execute(_DECLARED, {"names": names}))


def retry_follows(connection: sa.Connection, run: RunRecord) -> bool:
    later = sa.exists().where(r.schedule == run.schedule, r.tick == run.tick, r.attempt > run.attempt, LOCKED)
    return bool(connection.scalar(sa.select(later)))


def stuck_jobs(connection: sa.Connection) -> Sequence[Row]:
    """Each with the start and id of its oldest run that will not stop."""
    return connection.execute(_STUCK).all()


def job_not_queued(connection: sa.Connection, since: datetime) -> str | None:
    """The job of a stored schedule that has been due since before this."""
    job: str | None = connection.scalar(_NOT_QUEUED, {"long_ago": since})
    return job


def pool_stalled(connection: sa.Connection, now: datetime, silence: timedelta) -> bool:
    """Whether runs have waited in the pool for this long, and none has started."""
    if not connection.scalar(_LONG_WAIT, {"long_ago": now - silence}):
        return False
    oldest = sa.select(sa.func.min(r.id + 0)).where(WAITING, r.pooled == sa.true()).scalar_subquery()
    # Oldest first: what the pool started last lies just before the oldest run that waits, or after it.
    recent = sa.exists().where(
        r.id > oldest - 10_000, r.pooled, r.started_at.between(now - silence, now + silence)
    )
    return not connection.scalar(sa.select(recent))


def overdue_one_offs(connection: sa.Connection, since: datetime) -> dict[str, int]:
    """How many of each job have been due since before this, up to `MOST_COUNTED`."""
    jobs = each_value(connection, r.job, CLAIMABLE)
    return {
        job: count for job in jobs if (count := connection.scalar(_OVERDUE, {"name": job, "long_ago": since}))
    }


def unresolved(connection: sa.Connection) -> Sequence[Row]:
    """Each job with one-off runs that have failed for good, how many, and the id and error of the latest."""
    return connection.execute(_UNRESOLVED).all()


def first_unreadable(connection: sa.Connection) -> Row | None:
    """Its key, the cause, and how many there are."""
    return connection.execute(_UNREADABLE).first()
