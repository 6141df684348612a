"""The rows that health is derived from."""

import uuid
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from ...database import Instant, insert
from ...database.prepared import Prepared
from ...database.sql import among
from ...records import Row
from ..cluster import leaps
from ..runs import permits
from ..tables import IN_LINE, LAST_BEAT, READABLE, UNREADABLE, identity, runs, schedules

r, s = runs.c, schedules.c
_long_ago = sa.bindparam("long_ago", type_=Instant)

# Built once: the alerter and every open dashboard ask again and again.
_BEAT = Prepared("INSERT INTO scheduler_heartbeats (written_at) VALUES (:now)")
_VITALS = sa.select(
    identity.c.database_id,
    sa.func.coalesce(LAST_BEAT, identity.c.first_served_at, identity.c.created_at),
    identity.c.watchdog_seen_at,
)
_its = sa.and_(IN_LINE, r.lock == permits.of_schedule("") + s.key)
_head = sa.select(
    sa.case(
        (
            sa.and_(r.process.is_(None), sa.func.coalesce(r.blocked_by, permits.WORKER) == permits.WORKER),
            r.ready_at,
        )
    )
)
_waiting = _head.where(_its).order_by(r.tick, r.id).limit(1).scalar_subquery()
_DECLARED = sa.select(s.key, s.paused_at, s.next_tick, _waiting).where(READABLE, among(s.key, "names"))
_NOT_QUEUED = sa.select(s.job).where(READABLE, s.declared == sa.false(), s.next_tick < _long_ago).limit(1)
_UNREADABLE = (
    sa.select(s.key, s.unreadable, sa.func.count().over()).where(UNREADABLE).order_by(s.key).limit(1)
)


class Vitals(NamedTuple):
    database_id: str
    last_beat: datetime
    watchdog_seen_at: datetime | None


def name_database(connection: sa.Connection, now: datetime) -> None:
    """Give a new database its id, by which the watchdog notices a lost volume."""
    values = {"id": 1, "database_id": str(uuid.uuid4()), "created_at": now}
    connection.execute(insert(connection, identity).values(values).on_conflict_do_nothing())


def beat(connection: sa.Connection, now: datetime) -> None:
    leaps.note(connection, now)
    _BEAT(connection, now=now)


def note_watchdog(connection: sa.Connection, now: datetime) -> None:
    connection.execute(identity.update().values(watchdog_seen_at=now))


def vitals(connection: sa.Connection) -> Vitals:
    return Vitals._make(connection.execute(_VITALS).one())


def declared(connection: sa.Connection, names: Collection[str]) -> Sequence[Row]:
    """Each one's key, when it was paused, its next tick, and when its waiting run may start."""
    return sorted(connection.execute(_DECLARED, {"names": names}))


def job_not_queued(connection: sa.Connection, since: datetime) -> str | None:
    """The job of a stored schedule that has been due since before this."""
    job: str | None = connection.scalar(_NOT_QUEUED, {"long_ago": since})
    return job


def first_unreadable(connection: sa.Connection) -> Row | None:
    """Its key, the cause, and how many there are."""
    return connection.execute(_UNREADABLE).first()
