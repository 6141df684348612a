"""One transaction of a process: write results, queue what is due, and claim what it can start."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sa

from scheduler import due, ledger
from scheduler.clock import Clock
from scheduler.cron import Cron
from scheduler.declaration import Job
from scheduler.dispatch import Dispatch
from scheduler.lease import Lease
from scheduler.ledger import Claim, Ended
from scheduler.rewind import rewind_ahead
from scheduler.tables import schedules

MOST_STARTS = 500
"""In one step, which bounds how long other writers wait for it."""


@dataclass
class Step:
    """Filled in on the event loop, and run as a whole in the database's thread."""

    clock: Clock
    lease: Lease
    jobs: Mapping[str, Job]
    declared: Mapping[str, Job]
    results: Sequence[Ended]
    survey: bool = False
    """Look at the schedules and the declared jobs' lanes. Between ticks only the pool moves."""
    thorough: bool = False
    """Look for the rare things too, such as a clock step."""
    slots: int = 0
    announce: bool = False
    offered: Collection[int] = ()
    in_memory: Collection[int] | None = None
    """After a failed step, which may have committed all the same: the runs that this process knows of."""

    now: datetime = field(init=False)
    claims: list[Claim] = field(default_factory=list)
    announced: list[Claim] = field(default_factory=list)
    latest_ticks: dict[int, datetime] = field(default_factory=dict)
    next_due: datetime | None = None
    more: bool = False
    _pool_waits: bool = True

    def __call__(self, connection: sa.Connection) -> None:
        self.lease.hold(connection)
        self.now = now = self.clock.now()
        me, results = self.lease.id, self.results
        if self.in_memory is not None:
            held = {claim.id: claim for claim in ledger.held_by(connection, me)}
            results = [(claim, result) for claim, result in results if claim.id in held]
            self.claims += [claim for claim in held.values() if claim.id not in self.in_memory]
            self.slots -= sum(claim.pooled for claim in self.claims)
        if results:
            ledger.record(connection, me, results)
        if self.survey:
            self._survey(connection)
        if self.offered:
            self.claims += ledger.claim_these(connection, me, now, self.jobs, self.offered)
        if self.slots > 0 and self._pool_waits:
            claims = ledger.claim_oldest(connection, me, now, self.jobs, self._free, pooled=True)
            self.claims += claims
            self.more |= len(claims) == MOST_STARTS < self.slots
        for claim in self.claims:
            if claim.manual:
                self.latest_ticks[claim.id] = _latest_tick(connection, claim)

    @property
    def _free(self) -> int:
        return min(max(self.slots, 0), MOST_STARTS)

    def _survey(self, connection: sa.Connection) -> None:
        now, me = self.now, self.lease.id
        if self.thorough:
            self.more |= rewind_ahead(connection, now)
            if not self.announce:
                ledger.take_back_announced(connection)
        for pooled, jobs in ((False, self.declared), (True, self.jobs)):
            if groups := due.in_lane(connection, now, jobs, self.lease.alive, pooled=pooled):
                self._dispatch(connection, groups, pooled=pooled)

        waiting, self.next_due = ledger.outlook(connection, now)
        self._pool_waits = True in waiting
        for pooled in waiting:
            if self.announce:
                runs = ledger.announce_oldest(connection, now, self.jobs, MOST_STARTS, pooled=pooled)
                self.announced += runs
                self.more |= len(runs) == MOST_STARTS
            elif not pooled:
                self.claims += ledger.claim_oldest(connection, me, now, self.jobs, MOST_STARTS, pooled=False)

    def _dispatch(self, connection: sa.Connection, groups: Sequence[due.Group], *, pooled: bool) -> None:
        self.more |= sum(len(group.keys) for group in groups) == due.BATCH
        slots = 0 if self.announce else MOST_STARTS
        if pooled:
            # Runs that are already waiting go first.
            slots = 0 if not self._free or True in ledger.outlook(connection, self.now)[0] else self._free
        claims = Dispatch(connection, self.now, self.jobs, self.lease.id, slots).account_for(groups)
        self.claims += claims
        self.slots -= len(claims) if pooled else 0


def _latest_tick(connection: sa.Connection, claim: Claim) -> datetime:
    query = sa.select(schedules.c.cron, schedules.c.timezone).where(schedules.c.key == claim.schedule)
    row = connection.execute(query).first()
    try:
        return Cron.parse(*row).latest(claim.tick) if row else claim.tick
    except ValueError:
        return claim.tick
