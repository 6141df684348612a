"""A clock that is far past the last heartbeat may be wrong, so what cannot be undone waits."""

from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from ...clock import SKEW
from ...database import from_micros
from ...database.prepared import Prepared
from ...log import log
from ..tables import exits, heartbeats, identity, outages

FAR = timedelta(days=30)
BELIEVED_AFTER = timedelta(days=1)
"""After this the date is believed, though nobody has confirmed it."""

h = heartbeats.c

_STATE = Prepared(
    "SELECT coalesce((SELECT written_at FROM scheduler_heartbeats ORDER BY id DESC LIMIT 1), created_at), "
    "leap_from, leap_to, leap_confirmed_at FROM scheduler_identity"
)


class Leap(NamedTuple):
    last_beat: datetime
    """The last before it."""
    seen_at: datetime


class _State(NamedTuple):
    last_beat: datetime
    leap: Leap | None
    confirmed_at: datetime | None

    @property
    def unsettled(self) -> Leap | None:
        waiting = self.leap and not self.confirmed_at and self.last_beat < self.leap.seen_at + BELIEVED_AFTER
        return self.leap if waiting else None


def doubt(connection: sa.Connection, now: datetime) -> Leap | None:
    """The leap that puts this date in doubt, if there is one."""
    state = _state(connection)
    if new := _new_leap(connection, state, now):
        return new
    leap = None if state.confirmed_at else state.leap
    return leap if leap and leap.last_beat + FAR < now < leap.seen_at + BELIEVED_AFTER else None


def note(connection: sa.Connection, now: datetime) -> None:
    """Keep a leap before a heartbeat at the new date hides it, and forget one that has been taken back."""
    state = _state(connection)
    if new := _new_leap(connection, state, now):
        log.warning("clock.leapt", last_heartbeat=new.last_beat.isoformat())
        _keep(connection, new)
    elif state.leap and state.leap.last_beat - FAR < now < state.leap.seen_at - BELIEVED_AFTER:
        far = state.unsettled and now > state.leap.last_beat + FAR
        _keep(connection, Leap(state.leap.last_beat, now) if far else None)
        connection.execute(heartbeats.update().where(h.written_at > now + SKEW).values(written_at=now))
        connection.execute(exits.delete().where(exits.c.ended_at > now + SKEW))
        connection.execute(outages.delete().where(outages.c.started_at > now + SKEW))


def confirm(connection: sa.Connection, now: datetime) -> bool:
    """Says whether the date was in doubt."""
    if leap := doubt(connection, now):
        _keep(connection, leap, confirmed_at=now)
    return leap is not None


def _state(connection: sa.Connection) -> _State:
    last_beat, leap_from, leap_to, confirmed_at = _STATE(connection)[0]
    leap = None if leap_from is None else Leap(from_micros(leap_from), from_micros(leap_to))
    return _State(from_micros(last_beat), leap, None if confirmed_at is None else from_micros(confirmed_at))


def _new_leap(connection: sa.Connection, state: _State, now: datetime) -> Leap | None:
    if now <= max(state.last_beat, state.leap.seen_at if state.leap else state.last_beat) + FAR:
        return None
    # The last heartbeat may be the one that was wrong, as after a boot in 1970.
    latest = connection.scalar(sa.select(sa.func.max(h.written_at)).where(h.written_at <= now + SKEW))
    latest = max(latest or state.last_beat, state.last_beat)
    if now <= latest + FAR:
        return None
    return Leap(state.unsettled.last_beat if state.unsettled else latest, now)


def _keep(connection: sa.Connection, leap: Leap | None, confirmed_at: datetime | None = None) -> None:
    leap_from, leap_to = leap or (None, None)
    connection.execute(
        identity.update().values(leap_from=leap_from, leap_to=leap_to, leap_confirmed_at=confirmed_at)
    )
