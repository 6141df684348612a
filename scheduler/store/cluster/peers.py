"""One process's watch over the others' leases."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa

from ...clock import Clock
from ...database.prepared import Prepared
from ...hosts.stalls import TouchedLocks
from ..runs.results import lock_all
from ..tables import processes
from . import duties
from .outages import Cause
from .processes import jobs_running_in

RENEWALS = 12
"""How often a lease is renewed within its own length, at the least."""

p = processes.c

BLOCKED = sa.and_(p.blocked_for.is_not(None), p.unblocked_at.is_(None))
_EVERYONE = Prepared(
    "SELECT id, pid, renewals, lease, life_lock, silent_for, silent_after, blocked_for IS NOT NULL AND "
    "unblocked_at IS NULL FROM scheduler_processes"
)
_COUNT_SILENCE = Prepared(
    "UPDATE scheduler_processes SET silent_for = :seconds, silent_after = renewals WHERE id = (SELECT id "
    "FROM scheduler_processes WHERE id = :process AND renewals = :renewals FOR NO KEY UPDATE SKIP LOCKED)"
)


class Row(NamedTuple):
    id: str
    pid: int
    renewals: int
    lease: float
    life_lock: str | None
    silent_for: float
    silent_after: int | None
    blocked: bool


@dataclass
class _Peer:
    renewals: int
    life_lock: str | None
    seen_alive: bool
    silent_for: float = 0.0


class Peers:
    def __init__(self, clock: Clock, locks: TouchedLocks, interval: float) -> None:
        self._clock, self._locks, self._interval = clock, locks, interval
        self._peers: dict[str, _Peer] = {}
        self._stalled_for: dict[str, float] = {}
        self._watched_at: float | None = None
        self.alive: list[str] = []
        """Those seen to renew on time."""

    def watch(self, connection: sa.Connection, rows: Sequence[Row]) -> dict[str, Cause]:
        """Lock those who have provably ended, or have been silent for a whole lease by monotonic clocks."""
        now = self._clock.monotonic()
        # A long gap means that this process was frozen or locked out, and the others may have been too.
        watched = min(now - (self._watched_at or 0), max(2 * self._interval, 1.0))
        peers, alive = {}, []
        dead: dict[str, Cause] = {}
        for row in rows:
            peer = self._peers.get(row.id)
            if peer and peer.renewals == row.renewals:
                peer.silent_for += watched
            else:
                # In a crash loop nobody lives for a whole lease, so each goes on from the last one's count.
                so_far = row.silent_for if row.silent_after == row.renewals else 0.0
                moved = self._watched_at is not None and not so_far
                peer = _Peer(row.renewals, row.life_lock, moved, so_far)
            peers[row.id] = peer
            if row.blocked and connection.scalar(_free(row.id, BLOCKED)):
                duties.vacate(connection, row.id, self._clock.now())
            if self._stand_in(connection, row, watched):
                continue
            if (ended := self._locks.has_ended(row.id, row.life_lock)) or peer.silent_for >= row.lease:
                # What another transaction has locked is left for the next renewal.
                unchanged = sa.select(p.id).where(p.id == row.id, p.renewals == row.renewals)
                locked = connection.scalar(unchanged.with_for_update(skip_locked=True))
                if locked and lock_all(connection, row.id, patient=False):
                    dead[row.id] = "crash" if ended else "silence"
                continue
            if peer.seen_alive and peer.silent_for < 2 * row.lease / RENEWALS:
                alive.append(row.id)
            if peer.silent_for:
                _COUNT_SILENCE(connection, seconds=peer.silent_for, process=row.id, renewals=row.renewals)
        self._peers, self.alive, self._watched_at = peers, alive, now
        return dead

    def _stand_in(self, connection: sa.Connection, row: Row, watched: float) -> bool:
        """Renew the lease of one that provably lives, and in which no thread can."""
        so_far = self._stalled_for.pop(row.id, row.lease / 4 - watched)
        if self._clock.virtual or not self._locks.is_stalled(row.id, row.pid, row.lease / 4):
            return False
        seconds = self._stalled_for[row.id] = so_far + watched
        if connection.scalar(_free(row.id)):
            jobs = jobs_running_in(connection, row.id)
            job = jobs.pop() if len(jobs) == 1 else None
            keep_alive(connection, row.id, seconds if seconds >= row.lease else None, job)
        return True

    def lose_sight(self) -> None:
        """Nobody could renew while the database was out, so that time counts against nobody."""
        for peer in self._peers.values():
            peer.silent_for, peer.seen_alive = 0.0, False
        self.alive = []

    @property
    def known(self) -> set[str]:
        return set(self._peers)

    def one_has_ended(self) -> bool:
        return any(self._locks.has_ended(process, peer.life_lock) for process, peer in self._peers.items())


def everyone(connection: sa.Connection) -> list[Row]:
    return [*map(Row._make, _EVERYONE(connection))]


def keep_alive(
    connection: sa.Connection,
    process: str,
    blocked_for: float | None,
    job: str | None,
    run: int | None = None,
) -> None:
    """It lives but is not at work, so `renewed_at` stays. `blocked_for` makes it a problem."""
    blocked = {"blocked_for": blocked_for, "blocking_job": job, "blocking_run": run, "unblocked_at": None}
    its = processes.update().where(p.id == process)
    connection.execute(its.values({"renewals": p.renewals + 1} | (blocked if blocked_for else {})))


def _free(process: str, *conditions: sa.ColumnElement[bool]) -> sa.Select[str]:
    """Locks its row, unless that would mean waiting for it."""
    return (
        sa.select(p.id).where(p.id == process, *conditions).with_for_update(skip_locked=True, key_share=True)
    )
