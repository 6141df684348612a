"""The loop that takes a step whenever a tick is due, a run has ended or something may have changed."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from scheduler.errors import describe_error
from scheduler.lease import Lease, LeaseLost
from scheduler.log import log
from scheduler.offers import Offers
from scheduler.run import Run
from scheduler.runner import Runner
from scheduler.step import Step
from scheduler.transport import Transport

if TYPE_CHECKING:
    from scheduler.scheduler import Scheduler

POLL = 2.0
"""Seconds between looks for what no timer announces: other processes' edits, and clock steps."""


class Pump:
    """With `dispatches`, it finds due ticks. Without a transport it then claims them itself."""

    def __init__(
        self,
        scheduler: "Scheduler",
        lease: Lease,
        transport: Transport | None,
        on_failure: Callable[[Run[Any], BaseException], None],
        *,
        dispatches: bool,
    ) -> None:
        self._scheduler, self._lease, self._transport = scheduler, lease, transport
        self._clock = scheduler.clock
        self._declared = {name: job for name, job in scheduler.jobs.items() if job.cron}
        self._dispatches = dispatches
        self._wake = asyncio.Event()
        self.runner = Runner(scheduler, self._wake, on_failure)
        self.offers = Offers(self._wake)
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
                await self.step()
            except LeaseLost:
                raise
            except Exception as error:
                if not self._failed:
                    log.error("database.unavailable", error=describe_error(error))
                self._failed = self._survey = self._thorough = True
                await self._clock.sleep(POLL / 2)
                continue
            if self._closing and not self.runner.attempts and not self.runner.results:
                self.drained.set()
            if not await self._clock.wait(self._wake, POLL, poll=True):
                self._survey = self._thorough = True

    async def step(self) -> None:
        step, runner = self._prepare(), self.runner
        if not (step.results or step.survey or step.offered or step.slots or self._unsure):
            return
        # Whatever becomes of the commit, results must not be written twice nor claims forgotten.
        failed_before, self._unsure = self._failed, True
        await self._scheduler.database.transact(step)
        self._failed = self._unsure = False
        if failed_before:
            log.info("database.available")

        del runner.results[: len(step.results)]
        self.offers.settle(step)
        if step.results:
            self.recorded.set()
        if self._transport and step.announced:
            self._transport.announce(step.announced)
        step.results = ()  # freed before the starts allocate, which keeps the garbage collector idle
        await runner.start(step.claims, step.now, step.latest_ticks)
        if step.more:
            self.look()
        elif self._timer and step.next_due and not self._closing:
            # Set again at each survey, because a timer does not notice that the wall clock has stepped.
            self._timer.set(step.next_due)

    def last_step(self) -> Callable[[sa.Connection], None]:
        """Write the results that are left and give up the lease, which interrupts every other run."""
        step = self._prepare()

        def work(connection: sa.Connection) -> None:
            step(connection)
            self._lease.release(connection)

        return work

    def _prepare(self) -> Step:
        scheduler, runner = self._scheduler, self.runner
        step = Step(self._clock, self._lease, scheduler.jobs, self._declared, runner.results[:])
        if self._unsure:
            step.in_memory = {*runner.attempts, *(claim.id for claim, _ in step.results)}
        if self._closing:
            self.offers.decline()
            return step
        slots = scheduler.concurrency - runner.in_pool
        step.offered = self.offers.choose(slots)
        if self._dispatches:
            # A busy pool never lets the poll's timeout come.
            if (elapsed := self._clock.monotonic()) >= self._thorough_at + POLL or self._thorough:
                step.thorough, self._thorough_at = True, elapsed
            retry = any(result.retry_at for _, result in step.results)
            step.survey = self._survey or step.thorough or retry
            step.announce = self._transport is not None
            step.slots = 0 if step.announce else slots
            self._survey = self._thorough = False
        return step
