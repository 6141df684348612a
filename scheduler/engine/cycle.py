"""One transaction of a process: write results, queue what is due, and claim what it can start."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sa

from ..clock import Clock
from ..declaration import Job
from ..records import RunRecord
from ..store import wakeups
from ..store.cluster.leases import Lease
from ..store.queries.history import find_runs
from ..store.runs import claims, overlap, results
from ..store.runs.attempts import Claim, Ended
from ..store.runs.claims import Waiting
from ..store.schedules import due
from ..store.schedules.clock_steps import recompute_ahead
from ..store.schedules.dispatch import Dispatch

MOST_STARTS = 500
"""In one cycle, which bounds how long other writers wait for it."""


@dataclass(frozen=True)
class Room:
    """How many more runs a process can start."""

    pool: int = 0
    backfill: int = 0
    limited: Mapping[str, int] = field(default_factory=dict)
    """Of each job that has a limit."""


@dataclass(frozen=True)
class Request:
    results: Sequence[Ended]
    room: Room
    waiting: Waiting = frozenset()
    """As the last cycle left it. Between surveys only these are claimed from."""
    survey: bool = False
    """Look at the schedules, and at what waits."""
    thorough: bool = False
    """Look for the rare things too, such as a clock step."""
    announce: bool = False
    """Hand runs to the transport instead of claiming them."""
    delivered: Collection[int] = ()
    """Runs to claim by id."""
    backfills: Collection[str] = ()
    """The jobs whose backfills to look at."""
    progress: Mapping[int, str] = field(default_factory=dict)
    watch: bool = False
    """Look for requests to cancel."""
    report: bool = False
    """Read back the attempts that have ended."""
    in_memory: Collection[int] | None = None
    """After a failed cycle, which may have committed all the same: the runs that this process knows of."""
    last: bool = False

    @property
    def idle(self) -> bool:
        work = self.results or self.survey or self.delivered or self.backfills or self.watch or self.waiting
        return not work and self.in_memory is None


@dataclass(frozen=True)
class Outcome:
    now: datetime
    claims: Sequence[Claim]
    announced: Sequence[Claim]
    latest_ticks: Mapping[int, datetime]
    """Of the manual runs among the claims."""
    waiting: Waiting
    next_due: datetime | None
    more: bool
    """Work is left, so another cycle should follow at once."""
    unrecorded: Sequence[Ended]
    """Results whose rows a host's open transaction has locked."""
    to_cancel: Sequence[int]
    ended: Sequence[RunRecord]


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
        self._connection, self._request, self._now = connection, request, now
        self._lease, self._me, self._jobs = lease, lease.id, jobs
        self._slots = {"pool": request.room.pool, "backfill": request.room.backfill, "declared": MOST_STARTS}
        self._limited, self._waiting = dict(request.room.limited), set(request.waiting)
        self._claims: list[Claim] = []
        self._announced: list[Claim] = []
        self._next_due: datetime | None = None
        self._more = False

    def run(self) -> Outcome:
        connection, request, now = self._connection, self._request, self._now
        unrecorded = self._record()
        results.write_progress(connection, request.progress)
        if request.survey:
            self._survey()
        if request.delivered:
            self._take(claims.claim_these(connection, self._me, now, self._jobs, request.delivered))
        if self._waiting:
            self._announce() if request.announce else self._claim_waiting()
        if request.backfills:
            self._claim_backfills()
        latest = {claim.id: claims.latest_tick(connection, claim) for claim in self._claims if claim.manual}
        to_cancel = results.asked_to_stop(connection, self._me) if request.watch else ()
        ended: Sequence[RunRecord] = ()
        if request.report:
            over = {claim.id for claim, result in request.results if not result.stuck}
            ended = find_runs(connection, over - {claim.id for claim, _ in unrecorded})
        found = (frozenset(self._waiting), self._next_due, self._more, unrecorded, to_cancel, ended)
        return Outcome(now, self._claims, self._announced, latest, *found)

    def _record(self) -> Sequence[Ended]:
        ended, in_memory = self._request.results, self._request.in_memory
        if in_memory is not None:
            held = {claim.id: claim for claim in claims.held_by(self._connection, self._me)}
            ended = [(claim, result) for claim, result in ended if claim.id in held]
            self._count([claim for claim in held.values() if claim.id not in in_memory])
        if not ended:
            return ()
        unrecorded = results.record(self._connection, self._me, ended, patient=self._request.last)
        self._move_up([claim for claim, _ in ended])
        if any(frees_others(self._jobs, each) for each in ended):
            wakeups.notify(self._connection)
        return unrecorded

    def _survey(self) -> None:
        connection, request, now = self._connection, self._request, self._now
        if request.thorough:
            self._more |= recompute_ahead(connection, now)
            overlap.move_up(connection, now, self._jobs, None)
            if not request.announce:
                claims.take_back_announced(connection)
        declared, behind = [name for name, job in self._jobs.items() if job.timing], False
        for pooled, names in ((False, declared), (True, self._jobs)):
            if groups := due.in_queue(connection, now, names, self._lease.alive, pooled=pooled):
                behind |= self._dispatch(groups, pooled=pooled)
        waiting, self._next_due = claims.outlook(connection, now, self._jobs)
        # What has waited through downtime may have to give way to a tick of the next batch.
        self._waiting = {(job, pooled) for job, pooled in waiting if not (pooled and behind)}

    def _dispatch(self, groups: Sequence[due.Group], *, pooled: bool) -> bool:
        """Says whether more ticks from downtime are to come."""
        connection, now = self._connection, self._now
        slots = 0 if self._request.announce else self._free("pool" if pooled else "declared")
        # Runs that are already waiting go first.
        if slots and pooled and any(in_pool for _, in_pool in claims.outlook(connection, now, self._jobs)[0]):
            slots = 0
        dispatch = Dispatch(connection, now, self._jobs, self._me, slots, self._lease.taken_at)
        self._count(dispatch.account_for(groups))
        full = sum(len(group.keys) for group in groups) >= due.BATCH
        self._more |= full or dispatch.more
        return full and pooled and groups[0].next_tick <= dispatch.down_until

    def _claim_waiting(self) -> None:
        for pooled in (False, True):
            slots = self._free("pool" if pooled else "declared")
            wanting = (job for job, in_pool in self._waiting if in_pool == pooled)
            most = {
                job: room
                for job in sorted(wanting)
                if (room := min(self._limited.get(job, slots), slots)) > 0
            }
            given = claims.shares(self._connection, self._now, most, slots) if pooled else most
            for job, count in given.items():
                found = claims.claim_oldest(self._connection, self._me, self._now, job, count, pooled=pooled)
                if len(found) < count or not pooled:
                    self._waiting.discard((job, pooled))
                self._take(found)
            if pooled and sum(given.values()) < slots:
                self._waiting -= {(job, True) for job in most if given.get(job, 0) < most[job]}
        self._more |= self._slots["pool"] > 0 and len(self._claims) >= MOST_STARTS

    def _announce(self) -> None:
        for job, pooled in sorted(self._waiting):
            found = claims.announce_oldest(self._connection, self._now, job, MOST_STARTS, pooled=pooled)
            self._announced += found
            self._more |= len(found) == MOST_STARTS
        self._waiting.clear()

    def _claim_backfills(self) -> None:
        slots = self._free("backfill")
        room = {job: self._limited.get(job, slots) for job in self._request.backfills}
        found, retry_at = claims.claim_backfills(self._connection, self._me, self._now, room, slots)
        self._take(found)
        self._next_due = min(filter(None, (self._next_due, retry_at)), default=None)

    def _take(self, found: list[Claim]) -> None:
        self._count(kept := claims.vetted(self._connection, self._now, self._jobs, found))
        if len(kept) < len(found):
            self._move_up(found)
            self._more = True

    def _count(self, found: Sequence[Claim]) -> None:
        self._claims += found
        for claim in found:
            self._slots[claim.queue] -= 1
            if claim.job in self._limited:
                self._limited[claim.job] -= 1

    def _move_up(self, over: Sequence[Claim]) -> None:
        if lining_up := {job for job in {claim.job for claim in over} if overlap.lines_up(self._jobs[job])}:
            keys = {claim.schedule for claim in over if claim.job in lining_up and claim.origin == "schedule"}
            overlap.move_up(self._connection, self._now, self._jobs, keys)

    def _free(self, queue: str) -> int:
        return min(max(self._slots[queue], 0), MOST_STARTS)


def frees_others(jobs: Mapping[str, Job], ended: Ended) -> bool:
    """Whether another run may be able to start for it, other than by taking its slot in the pool."""
    claim, result = ended
    return bool(
        result.retry_at or claim.keyed or claim.origin == "backfill" or overlap.lines_up(jobs[claim.job])
    )
