"""The times in which no server was at work, found from the leases and from how their holders ended."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

import sqlalchemy as sa

from ...clock import SKEW
from ...database import insert
from ...log import log
from ..tables import exits, outages, processes

BRIEF = timedelta(seconds=90)
"""A clean stop of up to this is a deploy. Neither that nor a freeze as short is worth a notice."""

Cause = Literal["deploy", "stop", "crash", "silence", "freeze", "database", "clock", "unknown"]

o, x, p = outages.c, exits.c, processes.c


class Outage(NamedTuple):
    id: int
    start: datetime
    end: datetime
    cause: Cause

    @property
    def seconds(self) -> float:
        return (self.end - self.start).total_seconds()

    @property
    def why(self) -> str:
        return _WHY[self.cause]


_WHY = {
    "deploy": "The server was stopped cleanly and started again, as in a deploy.",
    "stop": "The server was stopped cleanly.",
    "crash": "The server crashed or was killed.",
    "silence": "The server crashed, froze or was cut off: its lease ran out.",
    "freeze": "The server stood still: it was frozen or suspended, or code blocked its event loop.",
    "database": "The server could not write to its database.",
    "clock": "The machine slept, or its clock was set forward.",
    "unknown": "How the server ended was not recorded, as after a restore.",
}
_OUTAGES = sa.select(o.id, o.started_at, o.ended_at, o.cause)


class _Life(NamedTuple):
    start: datetime
    last_seen: datetime
    cause: Cause | None
    """None while it has its lease."""
    lease: float


def between(
    connection: sa.Connection, start: datetime, end: datetime, *, deploys: bool = False, limit: int = 500
) -> list[Outage]:
    """Those that touch this time, the latest first."""
    query = _OUTAGES.where(o.ended_at >= start, o.started_at <= end).order_by(o.started_at.desc())
    query = query if deploys else query.where(o.cause != "deploy")
    return [Outage._make(row) for row in connection.execute(query.limit(limit))]


def find(connection: sa.Connection, outage: int) -> Outage | None:
    row = connection.execute(_OUTAGES.where(o.id == outage)).first()
    return Outage._make(row) if row else None


def untold(connection: sa.Connection) -> list[Outage]:
    return [Outage._make(row) for row in connection.execute(_OUTAGES.where(o.notice_owed).order_by(o.id))]


def mark_told(connection: sa.Connection, outage: int) -> None:
    connection.execute(outages.update().where(o.id == outage).values(notice_owed=False))


def note_start(connection: sa.Connection, now: datetime) -> None:
    """Before a server takes its lease. What follows a lease that still stands is judged when that ends."""
    cut_short(connection, now)
    last_exit = sa.select(sa.func.max(x.ended_at)).where(x.role == "server", x.ended_at <= now + SKEW)
    lives = _lives(connection, connection.scalar(last_exit) or now, now)
    if any(not life.cause and (now - life.last_seen).total_seconds() <= life.lease for life in lives):
        return
    last = max(lives, key=lambda life: life.last_seen, default=None)
    if last and last.cause:
        _record(connection, last.last_seen, now, last.cause)


def cut_short(connection: sa.Connection, now: datetime) -> None:
    """An outage that has yet to end was measured by a clock that has been set back since."""
    ahead = outages.update().where(o.started_at <= now, o.ended_at > now + SKEW)
    connection.execute(ahead.values(ended_at=now, cause="clock", notice_owed=False))


def note_death(
    connection: sa.Connection, process: str, last_seen: datetime, cause: Cause, now: datetime
) -> None:
    """After a dead server's lease has been ended. If none has started since, the next to do so records it."""
    lives = _lives(connection, last_seen, now, without=process)
    later = [life.start for life in lives if life.last_seen > last_seen or life.start >= last_seen]
    if later:
        _record(connection, last_seen, min(later), cause)


def note_return(connection: sa.Connection, me: str, since: datetime, cause: Cause, now: datetime) -> None:
    """When a server renews its lease after a long time. Others may have been at work meanwhile."""
    until = now
    for life in sorted(_lives(connection, since, now, without=me), key=lambda life: life.start):
        if life.start > since:
            until = life.start
            break
        fresh = not life.cause and (now - life.last_seen).total_seconds() <= life.lease
        since = max(since, now if fresh else life.last_seen)
    _record(connection, since, until, cause)


def _lives(connection: sa.Connection, since: datetime, now: datetime, without: str = "") -> list[_Life]:
    """The servers that hold a lease, and those that have ended since then."""
    holding = sa.select(p.started_at, p.renewed_at, sa.null(), p.lease).where(
        p.role == "server", p.id != without
    )
    ended = sa.select(x.started_at, x.ended_at, x.cause, sa.literal(0)).where(
        x.role == "server", x.process != without, x.ended_at.between(since, now + SKEW)
    )
    lives = [_Life._make(row) for query in (holding, ended) for row in connection.execute(query)]
    # One that started while the clock was ahead has been there all along.
    return [life._replace(start=since - SKEW) if life.start > life.last_seen else life for life in lives]


def _record(connection: sa.Connection, start: datetime, end: datetime, cause: Cause) -> None:
    if end < start or (end == start and cause != "crash"):
        return
    # Asked first, since a refused insert would use up an id.
    if connection.scalar(sa.select(o.id).where(o.started_at == start)):
        return
    brief = end - start <= BRIEF
    cause = "deploy" if cause == "stop" and brief else cause
    # A database that is away has had alerts of its own.
    owed = cause in ("crash", "silence") or not (brief or cause == "database")
    row = {"started_at": start, "ended_at": end, "cause": cause, "notice_owed": owed}
    recorded = connection.scalar(insert(connection, outages).on_conflict_do_nothing().returning(o.id), row)
    if recorded and cause != "deploy":
        seconds = round((end - start).total_seconds())
        log.warning("outage.recorded", outage=recorded, cause=cause, since=start.isoformat(), seconds=seconds)
