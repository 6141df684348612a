"""One transaction of a process: write results, queue what is due, and claim what it can start."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from scheduler.clock import Clock
from scheduler.declaration import Job
from scheduler.store import due, runs
from scheduler.store.clock_steps import recompute_ahead
from scheduler.store.dispatch import Dispatch
from scheduler.store.leases import Lease
from scheduler.store.runs import Claim, Ended

MOST_STARTS = 500
"""In one cycle, which bounds how long other writers wait for it."""


@dataclass(frozen=True)
class Request:
    results: Sequence[Ended] = ()
    survey: bool = False
    """Look at the schedules and the declared jobs' queue. Between ticks only the pool moves."""
    thorough: bool = False
    """Look for the rare things too, such as a clock step."""
    slots: int = 0
    announce: bool = False
    """Hand runs to the transport instead of claiming them."""
    delivered: Collection[int] = ()
    """Runs to claim by id."""
    in_memory: Collection[int] | None = None
    """After a failed cycle, which may have committed all the same: the runs that this process knows of."""

    @property
    def idle(self) -> bool:
        return not (self.results or self.survey or self.delivered or self.slots) and self.in_memory is None


@dataclass(frozen=True)
class Outcome:
    now: datetime
    claims: Sequence[Claim]
    announced: Sequence[Claim]
    latest_ticks: Mapping[int, datetime]
    """Of the manual runs among the claims."""
    next_due: datetime | None
    more: bool
    """A batch was full, so another cycle should follow at once."""


def run_cycle(
    connection: sa.Connection, request: Request, clock: Clock, lease: Lease, jobs: Mapping[str, Job]
) -> Outcome:
    lease.hold(connection)
    return _Cycle(connection, request, clock.now(), lease, jobs).run()


class _Cycle:
    def __init__(
        self,
        connection: sa.Connection,
        request: Request,
        now: datetime,
        lease: Lease,
        jobs: Mapping[str, Job],
    ) -> None:
        self._connection, self._request, self._now, self._lease, self._jobs = (
            connection,
            request,
            now,
            lease,
            jobs,
        )
        self._slots = request.slots
        self._claims: list[Claim] = []
        self._announced: list[Claim] = []
        self._next_due: datetime | None = None
        self._more, self._pool_waits = False, True

    def run(self) -> Outcome:
        connection, request, now, me = self._connection, self._request, self._now, self._lease.id
        self._record()
        if request.survey:
            self._survey()
        if request.delivered:
            self._claims += runs.claim_these(connection, me, now, self._jobs, request.delivered)
        if self._slots > 0 and self._pool_waits:
            claims = runs.claim_oldest(connection, me, now, self._jobs, self._free, pooled=True)
            self._claims += claims
            self._more |= len(claims) == MOST_STARTS < self._slots
        latest = {claim.id: runs.latest_tick(connection, claim) for claim in self._claims if claim.manual}
        return Outcome(now, self._claims, self._announced, latest, self._next_due, self._more)

    @property
    def _free(self) -> int:
        return min(max(self._slots, 0), MOST_STARTS)

    def _record(self) -> None:
        results, in_memory = self._request.results, self._request.in_memory
        if in_memory is not None:
            held = {claim.id: claim for claim in runs.held_by(self._connection, self._lease.id)}
            results = [(claim, result) for claim, result in results if claim.id in held]
            self._claims += [claim for claim in held.values() if claim.id not in in_memory]
            self._slots -= sum(claim.pooled for claim in self._claims)
        if results:
            runs.record(self._connection, self._lease.id, results)

    def _survey(self) -> None:
        connection, request, now, me = self._connection, self._request, self._now, self._lease.id
        if request.thorough:
            self._more |= recompute_ahead(connection, now)
            if not request.announce:
                runs.take_back_announced(connection)
        declared = [name for name, job in self._jobs.items() if job.cron]
        for pooled, names in ((False, declared), (True, self._jobs)):
            if groups := due.in_queue(connection, now, names, self._lease.alive, pooled=pooled):
                self._dispatch(groups, pooled=pooled)

        waiting, self._next_due = runs.outlook(connection, now)
        self._pool_waits = True in waiting
        for pooled in waiting:
            if request.announce:
                found = runs.announce_oldest(connection, now, self._jobs, MOST_STARTS, pooled=pooled)
                self._announced += found
                self._more |= len(found) == MOST_STARTS
            elif not pooled:
                self._claims += runs.claim_oldest(connection, me, now, self._jobs, MOST_STARTS, pooled=False)

    def _dispatch(self, groups: Sequence[due.Group], *, pooled: bool) -> None:
        connection, now = self._connection, self._now
        self._more |= sum(len(group.keys) for group in groups) == due.BATCH
        slots = 0 if self._request.announce else MOST_STARTS
        if pooled:
            # Runs that are already waiting go first.
            slots = 0 if not self._free or True in runs.outlook(connection, now)[0] else self._free
        claims = Dispatch(connection, now, self._jobs, self._lease.id, slots).account_for(groups)
        self._claims += claims
        self._slots -= len(claims) if pooled else 0
