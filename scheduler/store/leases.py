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

from scheduler.clock import Clock
from scheduler.declaration import Job
from scheduler.log import log
from scheduler.records import Row
from scheduler.store import runs
from scheduler.store.tables import processes

RENEWALS = 12
"""How often a lease is renewed within its own length."""

p = processes.c

_HOLD = sa.select(p.id).where(p.id == sa.bindparam("me")).with_for_update(read=True, key_share=True)
_RENEW = processes.update().where(p.id == sa.bindparam("me")).values(renewals=p.renewals + 1)
_EVERYONE = sa.select(p.id, p.renewals, p.lease, p.on_duty)


class LeaseLost(Exception):
    """Another process has taken this one for dead."""


class Renewal(NamedTuple):
    alone: bool
    leads: bool
    news: bool
    """Whether ticks that stayed due may be free to go."""


@dataclass
class _Peer:
    renewals: int
    seen_alive: bool
    still: float = 0.0


class Lease:
    """Its methods run in the caller's transaction."""

    def __init__(self, clock: Clock, jobs: Mapping[str, Job], role: str, seconds: float) -> None:
        self.id = uuid.uuid4().hex[:12]
        self.interval = seconds / RENEWALS
        self.alive = [self.id]
        """This process, and those seen to renew on time."""
        self._clock, self._jobs, self._role, self._seconds = clock, jobs, role, seconds
        self._peers: dict[str, _Peer] = {}
        self._watched_at: float | None = None

    def take(self, connection: sa.Connection) -> None:
        now = self._clock.now()
        jobs = {
            name: {"declared": bool(job.cron), "idempotent": job.idempotent}
            for name, job in self._jobs.items()
        }
        connection.execute(
            processes.insert()
            .values(id=self.id, host=socket.gethostname(), pid=os.getpid(), role=self._role, jobs=jobs)
            .values(lease=self._seconds, renewals=0, started_at=now, renewed_at=now)
        )

    def hold(self, connection: sa.Connection) -> None:
        """Keep the lease from being revoked until this transaction ends."""
        if connection.execute(_HOLD, {"me": self.id}).first() is None:
            raise LeaseLost

    def renew(self, connection: sa.Connection, *, would_lead: bool) -> Renewal:
        if not connection.execute(_RENEW, {"me": self.id, "renewed_at": self._clock.now()}).rowcount:
            raise LeaseLost
        rows = connection.execute(_EVERYONE).all()
        before = self.alive
        dead = [process for process in self._watch(rows) if self._revoke(connection, process)]
        leader = next((row.id for row in rows if row.on_duty and row.id not in dead), None)
        if leader is None and would_lead:
            with suppress(sa.exc.IntegrityError), connection.begin_nested():
                connection.execute(processes.update().where(p.id == self.id).values(on_duty=True))
                leader = self.id
        return Renewal(len(rows) - len(dead) == 1, leader == self.id, bool(dead) or before != self.alive)

    def lose_sight(self) -> None:
        """Nobody could renew while the database was out, so that time counts against nobody."""
        for peer in self._peers.values():
            peer.still, peer.seen_alive = 0.0, False
        self.alive = [self.id]

    def release(self, connection: sa.Connection) -> None:
        _end(connection, p.id == self.id, self._clock.now(), "The process shut down before the run ended.")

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

    def _revoke(self, connection: sa.Connection, process: str) -> bool:
        unchanged = sa.and_(p.id == process, p.renewals == self._peers[process].renewals)
        if connection.scalar(sa.select(p.id).where(unchanged).with_for_update(skip_locked=True)) is None:
            return False
        log.error("process.dead", process=process)
        _end(connection, unchanged, self._clock.now(), "The process died or froze before the run ended.")
        return True


def end_all(connection: sa.Connection, now: datetime) -> None:
    """For a copy of a database. No process has that open, so nobody need wait for their leases to run out."""
    _end(connection, sa.true(), now, "The run had not ended when the database was copied.")


def _end(connection: sa.Connection, which: sa.ColumnElement[bool], now: datetime, why: str) -> None:
    for process, jobs in connection.execute(processes.delete().where(which).returning(p.id, p.jobs)).all():
        idempotent = {name for name, traits in jobs.items() if traits["idempotent"]}
        runs.interrupt(connection, process, now, idempotent, why)
