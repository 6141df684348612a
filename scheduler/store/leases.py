"""This process's lease, and its watch over the others'."""

import os
import socket
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from ..clock import Clock
from ..declaration import Job
from ..log import log
from ..records import Row
from .claims import holders_of_named_locks, lock_orphans
from .prepared import Prepared
from .results import interrupt
from .tables import processes

RENEWALS = 12
"""How often a lease is renewed within its own length."""

p = processes.c

_DIED = "The process died or froze before the run ended."
_HOLD = Prepared("SELECT id FROM scheduler_processes WHERE id = :me FOR KEY SHARE")
_RENEW = processes.update().where(p.id == sa.bindparam("me")).values(renewals=p.renewals + 1)
_EVERYONE = sa.select(p.id, p.renewals, p.lease, p.on_duty)


class LeaseLost(Exception):
    """Another process has taken this one for dead."""


class Renewal(NamedTuple):
    alone: bool
    leads: bool
    news: bool
    """Whether ticks that stayed due may be free to go."""
    interrupted: list[int]
    """The runs of those that were taken for dead."""


@dataclass
class _Peer:
    renewals: int
    seen_alive: bool
    still: float = 0.0


class Lease:
    """Its methods run in the caller's transaction."""

    def __init__(self, clock: Clock, jobs: Mapping[str, Job], role: str, seconds: float) -> None:
        self.id = uuid.uuid4().hex[:12]
        self.taken_at = clock.now()
        self.interval = seconds / RENEWALS
        self.alive = [self.id]
        """This process, and those seen to renew on time."""
        self._clock, self._jobs, self._role, self._seconds = clock, jobs, role, seconds
        self._peers: dict[str, _Peer] = {}
        self._watched_at: float | None = None

    def take(self, connection: sa.Connection) -> None:
        now = self._clock.now()
        jobs = {
            name: {"declared": bool(job.timing), "idempotent": job.idempotent}
            for name, job in self._jobs.items()
        }
        connection.execute(
            processes.insert()
            .values(id=self.id, host=socket.gethostname(), pid=os.getpid(), role=self._role, jobs=jobs)
            .values(lease=self._seconds, renewals=0, started_at=now, renewed_at=now)
        )

    def hold(self, connection: sa.Connection) -> None:
        """Keep the lease from being revoked until this transaction ends."""
        if not _HOLD(connection, me=self.id):
            raise LeaseLost

    def renew(self, connection: sa.Connection, *, would_lead: bool) -> Renewal:
        if not connection.execute(_RENEW, {"me": self.id, "renewed_at": self._clock.now()}).rowcount:
            raise LeaseLost
        # Read first, so that each of them that still has a lease is among the rows.
        holders = holders_of_named_locks(connection)
        rows = connection.execute(_EVERYONE).all()
        before, now = self.alive, self._clock.now()
        dead = [process for process in self._watch(rows) if self._lock_if_still(connection, process)]
        ended = []
        for process in dead:
            log.error("process.dead", process=process)
            ended += _end(connection, p.id == process, now, _DIED)
        # Code of revision 0002 ends a dead process's lease without knowing of its one-off runs.
        for process in holders - {row.id for row in rows} if self._role != "command" else ():
            if lock_orphans(connection, process, self._jobs):
                idempotent = {name for name, job in self._jobs.items() if job.idempotent}
                ended += interrupt(connection, process, now, idempotent, _DIED)
        leader = next((row.id for row in rows if row.on_duty and row.id not in dead), None)
        if leader is None and would_lead:
            with suppress(sa.exc.IntegrityError), connection.begin_nested():
                connection.execute(processes.update().where(p.id == self.id).values(on_duty=True))
                leader = self.id
        return Renewal(
            len(rows) - len(dead) == 1, leader == self.id, bool(dead or ended) or before != self.alive, ended
        )

    def lose_sight(self) -> None:
        """Nobody could renew while the database was out, so that time counts against nobody."""
        for peer in self._peers.values():
            peer.still, peer.seen_alive = 0.0, False
        self.alive = [self.id]

    def release(self, connection: sa.Connection) -> list[int]:
        return _end(
            connection, p.id == self.id, self._clock.now(), "The process shut down before the run ended."
        )

    def _watch(self, rows: Sequence[Row]) -> list[str]:
        """Who has stood still for a whole lease, by this process's monotonic clock alone."""
        now = self._clock.monotonic()
        # A long gap means that this process was frozen or locked out, and the others may have been too.
        watched = min(now - (self._watched_at or 0), max(2 * self.interval, 1.0))
        peers, alive, dead = {}, [self.id], []
        for process, renewals, lease, _ in rows:
            if process == self.id:
                continue
            peer = self._peers.get(process)
            if peer and peer.renewals == renewals:
                peer.still += watched
            else:
                peer = _Peer(renewals, seen_alive=self._watched_at is not None)
            peers[process] = peer
            if peer.still >= lease:
                dead.append(process)
            elif peer.seen_alive and peer.still < 2 * lease / RENEWALS:
                alive.append(process)
        self._peers, self.alive, self._watched_at = peers, sorted(alive), now
        return dead

    def _lock_if_still(self, connection: sa.Connection, process: str) -> bool:
        unchanged = sa.and_(p.id == process, p.renewals == self._peers[process].renewals)
        return (
            connection.scalar(sa.select(p.id).where(unchanged).with_for_update(skip_locked=True)) is not None
        )


def end_all(connection: sa.Connection, now: datetime) -> None:
    """For a copy of a database. No process has that open, so nobody need wait for their leases to run out."""
    _end(connection, sa.true(), now, "The run had not ended when the database was copied.")


def _end(connection: sa.Connection, which: sa.ColumnElement[bool], now: datetime, why: str) -> list[int]:
    ended = []
    for process, jobs in connection.execute(processes.delete().where(which).returning(p.id, p.jobs)).all():
        idempotent = {name for name, traits in jobs.items() if traits["idempotent"]}
        ended += interrupt(connection, process, now, idempotent, why)
    return ended
