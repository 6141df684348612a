"""Runs a cycle whenever a tick is due, a run has ended or something may have changed."""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from functools import partial

import sqlalchemy as sa

from ..clock import Clock
from ..database import Database, is_outage
from ..declaration import Job
from ..errors import describe_error
from ..log import log
from ..records import RunRecord
from ..store import wakeups
from ..store.cluster.leases import Lease, LeaseLost
from ..store.queries.history import find_runs
from ..store.runs.results import lock_all
from ..store.tables import DEFAULT
from .cycle import Cycles, Outcome, Request
from .inbox import Inbox
from .reporter import Reporter
from .runner import Runner
from .transport import Transport
from .turns import Slots

POLL = 2.0
"""Seconds between looks for what nothing announces, such as a clock step. Half that while runs go on."""
CONTESTED = 0.01
"""Real seconds before another try at permits that another process was deciding about."""


class Loop:
    """With `dispatches`, it finds due ticks. Without a transport it then claims them itself."""

    def __init__(
        self,
        database: Database,
        clock: Clock,
        jobs: Mapping[str, Job],
        lease: Lease,
        runner: Runner,
        transport: Transport | None,
        reporter: Reporter | None,
        *,
        dispatches: bool,
        ticks_once: bool = False,
    ) -> None:
        self._database, self._clock, self._jobs, self._lease = database, clock, jobs, lease
        self._runner, self._transport, self._reporter, self._dispatches = (
            runner,
            transport,
            reporter,
            dispatches,
        )
        self._cycles = Cycles(clock, lease, jobs)
        self._wake = runner.news
        self.inbox = Inbox(self._wake, self._cycles.turns)
        self.taken_here: Collection[str] = jobs if dispatches and not transport else ()
        """The jobs that this process runs."""
        self.recorded = asyncio.Event()
        """Set, and replaced by a new one, when results have been written."""
        self.drained = asyncio.Event()
        """Set once it is closing, and every run has ended and been recorded."""
        self._timer = clock.timer(self.look) if dispatches or transport else None
        self._look = self._sweep = True
        self._swept_at = clock.monotonic()
        self._closing = self._unsure = False
        self._due: datetime | None = None
        self._failure: str | None = None
        self._ticks, self._ticks_once = True, ticks_once
        self._until_idle: dict[asyncio.Event, list[RunRecord]] = {}

    def look(self, *, sweep: bool = False) -> None:
        """Look at the database soon. An early, late or double call is harmless."""
        self._look = True
        self._sweep |= sweep
        self._wake.set()

    async def work_off(self) -> list[RunRecord]:
        """Wait until nothing runs here and nothing is due. Returns the attempts that have ended meanwhile."""
        ended = self._until_idle[idle := asyncio.Event()] = []
        self.look(sweep=True)
        try:
            while not await self._clock.wait_out(idle, 3600):
                pass
        finally:
            self._until_idle.pop(idle, None)
        return ended

    def close(self) -> None:
        """Start nothing more, and go on recording what ends."""
        if not self._closing and self._timer:
            self._timer.cancel()
        self._closing = True
        self._wake.set()
        self._tell_idle()

    async def run(self) -> None:
        """Ends only by cancellation or `LeaseLost`."""
        self._database.put_first()
        while True:
            self._wake.clear()
            try:
                await self._turn()
            except LeaseLost:
                raise
            except Exception as error:
                # SQLite reports a faulty statement with the class that it uses for a full disk.
                faulty = getattr(getattr(error, "orig", None), "sqlite_errorname", "") == "SQLITE_ERROR"
                ours = faulty or not is_outage(error)
                event = "loop.failed" if ours else "database.unavailable"
                if self._failure != event:
                    log.error(event, error=describe_error(error), exc_info=ours and error)
                self._failure, self._sweep = event, True
                await self._clock.sleep(POLL / 2)
                continue
            if self._closing and not self._runner.attempts and not self._runner.results:
                self.drained.set()
            if not self._wake.is_set() and not await self._clock.wait(self._wake, self._poll, poll=True):
                self._sweep = True

    def last_cycle(self) -> Callable[[sa.Connection], Sequence[RunRecord]]:
        """Write the results that are left and give up the lease, which interrupts every other run."""
        request = self._request()

        def work(connection: sa.Connection) -> Sequence[RunRecord]:
            lock_all(connection, self._lease.id, patient=True)
            ended = self._cycles.run(connection, request).ended
            interrupted = self._lease.release(connection)
            wakeups.notify(connection)
            return [*ended, *find_runs(connection, interrupted if request.report else ())]

        return work

    @property
    def _poll(self) -> float:
        return POLL / 2 if self._runner.attempts else POLL

    async def _turn(self) -> None:
        request, runner = self._request(), self._runner
        cycles = self._cycles
        news = request.results or request.look or request.delivered or self._unsure
        if not (news or cycles.to_wake or (cycles.turns.waiting and not self._closing)):
            return
        # Whatever becomes of the commit, results must not be written twice nor claims forgotten.
        self._unsure = True
        outcome = await self._database.transact(partial(cycles.run, request=request))
        if self._failure:
            log.info("database.available" if self._failure == "database.unavailable" else "loop.recovered")
        self._failure, self._unsure = None, False

        runner.results[: len(request.results)] = outcome.unrecorded
        runner.written(request.progress)
        self.inbox.settle(request, outcome)
        if request.results:
            self.recorded.set()
            self.recorded = asyncio.Event()
        if self._reporter:
            self._reporter.report(outcome.ended)
        if self._transport and outcome.announced:
            self._transport.announce(outcome.announced)
        await runner.start(outcome.claims, outcome.now, outcome.latest_ticks)
        runner.cancel(outcome.to_cancel)
        self._ticks &= outcome.more or not self._ticks_once
        if self._until_idle:
            self._see_if_idle(request, outcome)
        if outcome.more:
            self.look()
        elif outcome.full:
            self._wake.set()
        elif cycles.to_wake:
            await asyncio.sleep(CONTESTED)
            self._wake.set()
        # Set again at each look, because a timer does not notice that the wall clock has stepped.
        due = (
            outcome.next_due
            if request.look
            else min(filter(None, (outcome.next_due, self._due)), default=None)
        )
        if self._timer and due and (request.look or due != self._due) and not (self._closing or outcome.more):
            self._timer.set(due)
        self._due = due

    def _see_if_idle(self, request: Request, outcome: Outcome) -> None:
        runner = self._runner
        for ended in self._until_idle.values():
            ended += outcome.ended
        if not (
            runner.attempts.keys() - runner.seats.stuck or runner.results or outcome.more or outcome.full
        ):
            if request.look and not (outcome.claims or self._look or self._cycles.to_wake):
                self._tell_idle()
            else:
                self.look()

    def _tell_idle(self) -> None:
        while self._until_idle:
            self._until_idle.popitem()[0].set()

    def _request(self) -> Request:
        runner, elapsed = self._runner, self._clock.monotonic()
        results = runner.results[:]
        # A busy pool never lets the poll's timeout come.
        if sweep := self._sweep or elapsed >= self._swept_at + self._poll:
            self._swept_at = elapsed
        look, self._look, self._sweep = self._look or sweep, False, False
        if self._closing:
            self.inbox.decline()
        slots = runner.seats.offer()
        slots = Slots({DEFAULT: 0}) if self._closing else slots
        self._cycles.turns.barred = runner.seats.crowded()
        self.inbox.let_go(runner.seats.standing)
        return Request(
            results,
            slots,
            look,
            sweep,
            self._dispatches and not self._closing,
            self._transport is not None and not self._closing,
            () if self._closing else self.taken_here,
            self.inbox.choose(slots),
            runner.progress() if sweep else {},
            [*runner.attempts] if look else (),
            bool(self._reporter or self._until_idle),
            {*runner.attempts, *(claim.id for claim, _ in results)} if self._unsure else None,
            self._ticks,
        )
