"""Runs a cycle whenever a tick is due, a run has ended or something may have changed."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial

import sqlalchemy as sa

from scheduler.clock import Clock
from scheduler.database import Database
from scheduler.declaration import Job
from scheduler.engine.cycle import Request, run_cycle
from scheduler.engine.inbox import Inbox
from scheduler.engine.runner import Runner
from scheduler.engine.transport import Transport
from scheduler.errors import describe_error
from scheduler.log import log
from scheduler.store.leases import Lease, LeaseLost

POLL = 2.0
"""Seconds between looks for what no timer announces: other processes' edits, and clock steps."""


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
        *,
        dispatches: bool,
    ) -> None:
        self._database, self._clock, self._lease = database, clock, lease
        self._runner, self._transport, self._dispatches = runner, transport, dispatches
        self._cycle = partial(run_cycle, clock=clock, lease=lease, jobs=jobs)
        self._wake = runner.news
        self.inbox = Inbox(self._wake)
        self.recorded = asyncio.Event()
        self.drained = asyncio.Event()
        """Set once it is closing, and every run has ended and been recorded."""
        self._timer = self._clock.timer(self.look) if dispatches else None
        self._survey = self._thorough = True
        self._thorough_at = self._clock.monotonic()
        self._closing = self._failed = self._unsure = False

    def look(self) -> None:
        """Survey the schedules soon. An early, late or double call is harmless."""
        self._survey = True
        self._wake.set()

    def close(self) -> None:
        """Start nothing more, and go on recording what ends."""
        if not self._closing and self._timer:
            self._timer.cancel()
        self._closing = True
        self._wake.set()

    async def run(self) -> None:
        """Ends only by cancellation or `LeaseLost`."""
        while True:
            self._wake.clear()
            try:
                await self._turn()
            except LeaseLost:
                raise
            except Exception as error:
                if not self._failed:
                    log.error("database.unavailable", error=describe_error(error))
                self._failed = self._survey = self._thorough = True
                await self._clock.sleep(POLL / 2)
                continue
            if self._closing and not self._runner.attempts and not self._runner.results:
                self.drained.set()
            if not await self._clock.wait(self._wake, POLL, poll=True):
                self._survey = self._thorough = True

    async def _turn(self) -> None:
        request, runner = self._request(), self._runner
        if request.idle:
            return
        # Whatever becomes of the commit, results must not be written twice nor claims forgotten.
        failed_before, self._unsure = self._failed, True
        outcome = await self._database.transact(partial(self._cycle, request=request))
        self._failed = self._unsure = False
        if failed_before:
            log.info("database.available")

        del runner.results[: len(request.results)]
        self.inbox.settle(request, outcome)
        if request.results:
            self.recorded.set()
        if self._transport and outcome.announced:
            self._transport.announce(outcome.announced)
        await runner.start(outcome.claims, outcome.now, outcome.latest_ticks)
        if outcome.more:
            self.look()
        elif self._timer and outcome.next_due and not self._closing:
            # Set again at each survey, because a timer does not notice that the wall clock has stepped.
            self._timer.set(outcome.next_due)

    def last_cycle(self) -> Callable[[sa.Connection], None]:
        """Write the results that are left and give up the lease, which interrupts every other run."""
        request = self._request()

        def work(connection: sa.Connection) -> None:
            self._cycle(connection, request)
            self._lease.release(connection)

        return work

    def _request(self) -> Request:
        runner = self._runner
        results = runner.results[:]
        in_memory = {*runner.attempts, *(claim.id for claim, _ in results)} if self._unsure else None
        if self._closing:
            self.inbox.decline()
            return Request(results, in_memory=in_memory)
        delivered = self.inbox.choose(runner.free_slots)
        if not self._dispatches:
            return Request(results, delivered=delivered, in_memory=in_memory)
        # A busy pool never lets the poll's timeout come.
        elapsed = self._clock.monotonic()
        if thorough := self._thorough or elapsed >= self._thorough_at + POLL:
            self._thorough_at = elapsed
        survey = self._survey or thorough or any(result.retry_at for _, result in results)
        self._survey = self._thorough = False
        announce = self._transport is not None
        return Request(
            results, survey, thorough, 0 if announce else runner.free_slots, announce, delivered, in_memory
        )
