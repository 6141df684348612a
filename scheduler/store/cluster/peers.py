"""One process's watch over the others' leases."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from ...clock import Clock
from ...hosts.life_locks import LifeLocks
from ...records import Row
from ..tables import processes
from .outages import Cause

RENEWALS = 12
"""How often a lease is renewed within its own length, at the least."""

p = processes.c

EVERYONE = sa.select(p.id, p.renewals, p.lease, p.life_lock, p.silent_for, p.silent_after)


@dataclass
class _Peer:
    renewals: int
    life_lock: str | None
    seen_alive: bool
    silent_for: float = 0.0


class Peers:
    def __init__(self, clock: Clock, locks: LifeLocks, interval: float) -> None:
        self._clock, self._locks, self._interval = clock, locks, interval
        self._peers: dict[str, _Peer] = {}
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
            unchanged = sa.select(p.id).where(p.id == row.id, p.renewals == row.renewals)
            if (ended := self._locks.has_ended(row.id, row.life_lock)) or peer.silent_for >= row.lease:
                if connection.scalar(unchanged.with_for_update(skip_locked=True)):
                    dead[row.id] = "crash" if ended else "silence"
                continue
            if peer.seen_alive and peer.silent_for < 2 * row.lease / RENEWALS:
                alive.append(row.id)
            if peer.silent_for:
                its = p.id.in_(unchanged.with_for_update(skip_locked=True, key_share=True).correlate(None))
                count = {"silent_for": peer.silent_for, "silent_after": row.renewals}
                connection.execute(processes.update().where(its).values(count))
        self._peers, self.alive, self._watched_at = peers, alive, now
        return dead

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
