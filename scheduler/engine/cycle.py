"""One transaction of a process: write results, queue what is due, and claim what it can start."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from ..clock import Clock
from ..database import from_micros, micros
from ..declaration import Job
from ..records import RunRecord
from ..store import wakeups
from ..store.cluster import leaps
from ..store.cluster.leases import Lease, hold
from ..store.queries.history import find_runs
from ..store.runs import claims, lanes, pauses, permits, results
from ..store.runs.attempts import Claim, Ended
from ..store.schedules import due
from ..store.schedules.clock_steps import recompute_ahead
from ..store.schedules.dispatch import Dispatch
from ..store.tables import BACKFILL, DECLARED
from .turns import Slots, Turns


class Request(NamedTuple):
    results: Sequence[Ended]
    slots: Slots
    look: bool = False
    """Find out what is due, and what waits. Between looks only what is known to wait is claimed."""
    sweep: bool = False
    """Also look for what nothing announces, such as a step of the clock or a run that nobody has woken."""
    dispatches: bool = False
    announce: bool = False
    """Hand runs to the transport instead of claiming them."""
    taken_here: Collection[str] = ()
    """The jobs that this process runs. Their backfills go through no transport."""
    delivered: Sequence[int] = ()
    """Runs to claim by id."""
    progress: Mapping[int, str] = {}
    watched: Collection[int] = ()
    """Runs that may have been asked to stop."""
    report: bool = False
    """Read back the attempts that have ended."""
    in_memory: Collection[int] | None = None
    """After a failed cycle, which may have committed all the same: the runs that this process knows of."""
    ticks: bool = True
    """Without this it claims what waits, and leaves due ticks alone."""


@dataclass
class Outcome:
    now: datetime
    claims: list[Claim] = field(default_factory=list)
    announced: list[Claim] = field(default_factory=list)
    latest_ticks: Mapping[int, datetime] = field(default_factory=dict)
    """Of the manual runs among the claims."""
    next_due: datetime | None = None
    more: bool = False
    """Work is left, so another look should follow at once."""
    full: bool = False
    """It has claimed or set aside as many as one cycle may, so the next goes on without a look."""
    unrecorded: Sequence[Ended] = ()
    """Results whose rows a host's open transaction has locked."""
    overtaken: Collection[int] = ()
    """Delivered runs whose slots went to runs of a higher priority."""
    to_cancel: Sequence[int] = ()
    ended: Sequence[RunRecord] = ()


class Cycles:
    """A process's cycles, with what each leaves for the next. All of that can be found again by a sweep."""

    def __init__(self, clock: Clock, lease: Lease, jobs: Mapping[str, Job]) -> None:
        self._clock, self._lease, self._jobs = clock, lease, jobs
        self.turns = Turns(jobs)
        self.to_wake: set[str] = set()
        """Permits' names whose blocked runs are still to be looked at."""
        self._timed: list[tuple[str, int, float]] = []
        self._swept = ""
        self._dated = clock.now()
        self._believed: tuple[datetime, datetime] | None = None

    def run(self, connection: sa.Connection, request: Request) -> Outcome:
        hold(connection, self._lease.id)
        outcome, jobs = Outcome(now := self._clock.now()), self._jobs
        if request.sweep or self._believed or abs(now - self._dated) > leaps.FAR / 2:
            leap = leaps.doubt(connection, now)
            self._dated, self._believed = now, leap and (leap.last_beat, leap.last_beat + leaps.FAR)
        changed = self._record(connection, request, outcome)
        if request.sweep:
            self._sweep(connection, request, outcome)
        if request.look or self._timed:
            permits.count_from(connection, now, self._timed)
            self._timed = []
            self._expire(connection, outcome)
        if self._wake(connection, outcome) or changed:
            wakeups.notify(connection)
            changed = True
        if request.look or changed:
            self._find_lanes(connection, request, outcome)
        behind = (
            request.look
            and request.dispatches
            and request.ticks
            and self._dispatch(connection, request, outcome)
        )
        if request.delivered or (self.turns.waiting and not behind):
            self._claim(connection, request, outcome)
        if manual := [claim for claim in outcome.claims if claim.origin == "manual"]:
            outcome.latest_ticks = {claim.id: due.latest_tick(connection, claim) for claim in manual}
        outcome.to_cancel = results.asked_to_stop(connection, request.watched)
        outcome.more |= any(jobs[claim.job].rate for claim in outcome.claims) if self._timed else False
        return outcome

    def _record(self, connection: sa.Connection, request: Request, outcome: Outcome) -> bool:
        """Says whether runs have been queued."""
        me, ended = self._lease.id, request.results
        results.write_progress(connection, request.progress)
        if request.in_memory is not None:
            held = {claim.id: claim for claim in claims.held_by(connection, me)}
            ended = [(claim, result) for claim, result in ended if claim.id in held]
            outcome.claims += request.slots.take(
                [each for each in held.values() if each.id not in request.in_memory]
            )
        if not ended:
            return False
        outcome.unrecorded, released, queued = results.record(connection, me, outcome.now, ended, self._jobs)
        self.to_wake.update(released)
        if request.report:
            over = {
                claim.id
                for claim, result in request.results
                if not result.stuck and result.status != "queued"
            }
            outcome.ended = find_runs(connection, over - {claim.id for claim, _ in outcome.unrecorded})
        return queued

    def _sweep(self, connection: sa.Connection, request: Request, outcome: Outcome) -> None:
        if request.dispatches:
            outcome.more |= recompute_ahead(connection, outcome.now)
        names = permits.blocking(connection, self._swept)
        self._swept = names[-1] if len(names) == permits.SWEPT else ""
        self.to_wake.update(names)
        if request.announce or not request.dispatches:
            self.to_wake.discard(permits.WORKER)
        if self._believed:
            self.to_wake.discard(permits.DATE)

    def _expire(self, connection: sa.Connection, outcome: Outcome) -> None:
        expired, first = permits.expire(connection, outcome.now)
        self.to_wake |= expired
        _sooner(outcome, [first])

    def _wake(self, connection: sa.Connection, outcome: Outcome) -> bool:
        if not (names := self.to_wake):
            return False
        self.to_wake = permits.contested(connection, names)
        woken = permits.wake(connection, outcome.now, names - self.to_wake, self._jobs)
        if woken >= permits.MOST_WOKEN:
            self.to_wake |= names
        return woken > 0

    def _find_lanes(self, connection: sa.Connection, request: Request, outcome: Outcome) -> None:
        def ours(lane: lanes.Lane) -> bool:
            if lane.queue == BACKFILL:
                return lane.job in request.taken_here
            return request.dispatches and lane.job in self._jobs

        found = [each for each in lanes.find(connection, outcome.now) if ours(each.lane)]
        paused = pauses.paused(connection, {each.lane.job for each in found if each.due})
        # All that a paused job has in the declared jobs' queue is a run that a person has asked for.
        self.turns.waiting = {
            each.lane: each.parted
            for each in found
            if each.due and (each.lane.job not in paused or each.lane.queue == DECLARED)
        }
        _sooner(outcome, [each.later for each in found])

    def _dispatch(self, connection: sa.Connection, request: Request, outcome: Outcome) -> bool:
        """Says whether more ticks from downtime are to come, to which runs that wait may have to give way."""
        now, jobs, slots = outcome.now, self._jobs, request.slots

        def room(name: str, queue: str) -> int:
            gated = (
                request.announce
                or name in self.turns.barred
                or jobs[name].limit
                or jobs[name].rate
                or self.turns.wait_for(slots, queue)
            )
            return (
                0 if gated or (queue != DECLARED and pauses.paused(connection, [name])) else slots.free(queue)
            )

        def started(found: list[Claim]) -> None:
            outcome.claims += slots.take(found)

        any_due, following = due.outlook(connection, now)
        behind = False
        for declared in (each for each, is_due in zip((True, False), any_due, strict=True) if is_due):
            names = [name for name, job in jobs.items() if job.timing or not declared]
            # While the date is in doubt, what would run under it again and again, or for many, stays due.
            if self._believed:
                names = [name for name in names if declared and not jobs[name].every_tick]
            groups = due.batch(connection, now, names, self._lease.alive, declared=declared)
            dispatch = Dispatch(connection, now, jobs, self._lease.id, room, started, self._lease.taken_at)
            following += dispatch.account_for(groups)
            full = sum(len(group.members) for group in groups) >= due.BATCH
            behind = full and not declared and groups[0].next_tick <= dispatch.down_until
            outcome.more |= full or dispatch.more
            if dispatch.queued:
                wakeups.notify(connection)
                self._find_lanes(connection, request, outcome)
        _sooner(outcome, following)
        return behind

    def _claim(self, connection: sa.Connection, request: Request, outcome: Outcome) -> None:
        now, slots = outcome.now, request.slots
        claim = claims.Claims(connection, self._lease.id, now, self._jobs, self._believed)
        if request.delivered:
            self._claim_delivered(connection, request, outcome, claim)
        started, outcome.announced, outcome.full = self.turns.take(
            connection, now, claim, slots, announce=request.announce
        )
        outcome.claims += started
        self.to_wake |= claim.to_wake
        self._timed = claim.timed

    def _claim_delivered(
        self, connection: sa.Connection, request: Request, outcome: Outcome, claim: claims.Claims
    ) -> None:
        found = lanes.these(connection, outcome.now, request.delivered, self._jobs)
        # A job's next run is fetched only once its last has ended, which is too late to keep the slot.
        lowest = min((each.priority for each in found), default=None)
        if lowest is not None and (above := lanes.announced_above(connection, lowest, len(found))):
            jobs = {*request.taken_here} - {*self.turns.barred}
            found += lanes.these(connection, outcome.now, [*{*above} - {*request.delivered}], jobs)
        paused = pauses.paused(connection, {each.job for each in found})
        held = [
            each
            for each in found
            if each.job in paused and each.queue != DECLARED and each.origin != "manual"
        ]
        claims.block(connection, None, held)
        room, chosen = Slots(request.slots), []
        for each in sorted(found, key=lambda each: -each.priority):
            if each not in held and room.free(each.queue):
                chosen += room.take([each])
        outcome.overtaken = {each.id for each in found} - {each.id for each in chosen + held}
        outcome.claims += request.slots.take(claim.admit(chosen, len(chosen)))


def _sooner(outcome: Outcome, instants: Sequence[int | None]) -> None:
    known = [*instants, outcome.next_due and micros(outcome.next_due)]
    if soonest := min(filter(None, known), default=None):
        outcome.next_due = from_micros(soonest)
