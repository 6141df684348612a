"""This process's lease, and the end of the others'."""

import os
import socket
import uuid
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from ...clock import Clock
from ...database import MICROSECOND
from ...database.prepared import Prepared
from ...declaration import Job
from ...hosts.stalls import TouchedLocks
from ...log import log
from ..runs.results import interrupt
from ..tables import exits, identity, processes
from . import duties, leaps, outages
from .outages import Cause
from .peers import RENEWALS, Peers, everyone

LONGEST_INTERVAL = 5.0
"""Seconds between renewals, which are also how a process learns that it cannot write."""

p = processes.c

_WHY = {
    "stop": "The process shut down before the run ended.",
    "crash": "The process died before the run ended.",
    "silence": "The process died or froze before the run ended.",
    "unknown": "The run had not ended when the database was copied.",
}
_HOLD = Prepared("SELECT id FROM scheduler_processes WHERE id = :me FOR KEY SHARE")
_RENEWAL = (
    "UPDATE scheduler_processes SET renewals = renewals + 1, renewed_at = :now WHERE id = :me RETURNING"
)
# A loop that is blocked in mid-renewal would keep its row locked against whoever stands in for it.
_RENEW = Prepared(
    f"{_RENEWAL} set_config('idle_in_transaction_session_timeout', :idle_ms, true)", sqlite=f"{_RENEWAL} 1"
)


class LeaseLost(Exception):
    """Another process has taken this one for dead."""


class Renewal(NamedTuple):
    alone: bool
    leads: frozenset[str]
    news: bool
    """Whether ticks that stayed due may be free to go."""
    interrupted: list[int]
    """The runs of those that were taken for dead."""
    dead: list[str]


class Lease:
    """Its methods run in the caller's transaction."""

    def __init__(
        self,
        clock: Clock,
        jobs: Mapping[str, Job],
        role: str,
        seconds: float,
        sqlite_file: Path | None = None,
        queues: Mapping[str, int] | None = None,
    ) -> None:
        self.id = uuid.uuid4().hex[:12]
        self.taken_at, self._queues = clock.now(), queues
        self.interval = min(seconds / RENEWALS, LONGEST_INTERVAL)
        self.locks = TouchedLocks(sqlite_file)
        self.peers = Peers(clock, self.locks, self.interval)
        self._clock, self._jobs, self._role, self.seconds = clock, jobs, role, seconds

    @property
    def alive(self) -> list[str]:
        """This process, and those seen to renew on time."""
        return [self.id, *self.peers.alive]

    def take(self, connection: sa.Connection, life_lock: str | None = None) -> None:
        now = self.taken_at = self._clock.now()
        if self._role == "server":
            outages.note_start(connection, now)
            leaps.note(connection, now)
            first = identity.update().where(identity.c.first_served_at.is_(None))
            connection.execute(first.values(first_served_at=now))
        connection.execute(
            processes.insert()
            .values(id=self.id, host=socket.gethostname(), pid=os.getpid(), role=self._role, **self._staffing)
            .values(lease=self.seconds, renewals=0, started_at=now, renewed_at=now, life_lock=life_lock)
        )

    def update_jobs(self, connection: sa.Connection) -> None:
        connection.execute(processes.update().where(p.id == self.id).values(self._staffing))

    @property
    def _staffing(self) -> dict[str, object]:
        jobs = {
            name: {"declared": bool(job.timing), "idempotent": job.idempotent or job.retries > 0}
            for name, job in self._jobs.items()
        }
        return {"jobs": jobs, "queues": self._queues}

    def renew(self, connection: sa.Connection, wanted: frozenset[str], leads: frozenset[str]) -> Renewal:
        """`leads` are the duties that the last renewal gave, if that is known."""
        idle_ms = str(round(min(self.seconds / 2, 60) * 1000))
        if not _RENEW(connection, me=self.id, now=self._clock.now(), idle_ms=idle_ms):
            raise LeaseLost
        rows = everyone(connection)
        before, now = set(self.alive), self._clock.now()
        known = self.peers.known
        dead = self.peers.watch(connection, [row for row in rows if row.id != self.id])
        ended = []
        for process, cause in dead.items():
            log.error("process.dead", process=process, cause=cause)
            if cause == "crash" and process in known:
                self._vouch_for(connection, process)
            ended += _end(connection, p.id == process, now, cause)
        if any(row.blocked for row in rows if row.id == self.id):
            connection.execute(processes.update().where(p.id == self.id).values(unblocked_at=now))
            # Others may have taken over its duties.
            leads = frozenset()
        if not wanted <= leads:
            leads = duties.lead(connection, self.id, wanted)
        news = bool(dead or ended) or before != set(self.alive)
        return Renewal(len(rows) - len(dead) == 1, leads, news, ended, list(dead))

    def release(self, connection: sa.Connection) -> list[int]:
        return _end(connection, p.id == self.id, self._clock.now(), "stop")

    def _vouch_for(self, connection: sa.Connection, process: str) -> None:
        """It still held its lock when this process started, so no outage lies between the two."""
        on_time = p.renewed_at.between(self.taken_at - timedelta(seconds=2 * self.interval), self.taken_at)
        its = processes.update().where(p.id == process, on_time)
        connection.execute(its.values(renewed_at=self.taken_at + MICROSECOND))


def hold(connection: sa.Connection, process: str) -> None:
    """Keep a lease from being revoked until this transaction ends."""
    if not _HOLD(connection, me=process):
        raise LeaseLost


def end_all(connection: sa.Connection, now: datetime) -> None:
    """For a copy of a database. No process has that open, so nobody need wait for their leases to run out."""
    _end(connection, sa.true(), now, "unknown")


def _end(connection: sa.Connection, which: sa.ColumnElement[bool], now: datetime, cause: Cause) -> list[int]:
    ended = []
    for row in connection.execute(processes.delete().where(which).returning(processes)).all():
        idempotent = {name for name, traits in row.jobs.items() if traits["idempotent"]}
        last_seen = now if cause == "stop" else min(row.renewed_at, now)
        ended += interrupt(
            connection, row.id, now, last_seen, idempotent, _WHY[cause], crashed=cause != "stop"
        )
        duties.vacate(connection, row.id, now)
        if row.role != "command":
            life = {"started_at": min(row.started_at, last_seen), "ended_at": last_seen, "cause": cause}
            connection.execute(exits.insert(), {"process": row.id, "host": row.host, "role": row.role} | life)
            if row.role == "server" and cause in ("crash", "silence"):
                outages.note_death(connection, row.id, last_seen, cause, now)
    return ended
