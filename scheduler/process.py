"""A started scheduler: its lease, pump and services, from start to shutdown."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from scheduler.containment import contain_child_tasks
from scheduler.duty import Duty
from scheduler.errors import describe_error
from scheduler.history import find_run
from scheduler.lease import Lease, LeaseLost
from scheduler.ledger import Result
from scheduler.log import log
from scheduler.pump import POLL, Pump
from scheduler.records import RunRecord
from scheduler.run import Run
from scheduler.shift import Service
from scheduler.transport import Transport, known_to_workers

if TYPE_CHECKING:
    from scheduler.scheduler import Scheduler

Role = Literal["server", "worker", "command"]

CLEAN_UP = 0.5
"""Real seconds for cancelled work to end."""
LAST_WRITE = 2.0
"""Real seconds for the last results and the lease's release. Past that, the lease runs out instead."""


class Process:
    def __init__(
        self,
        scheduler: "Scheduler",
        role: Role,
        services: Sequence[Service],
        transport: Transport | None,
        on_failure: Callable[[Run[Any], BaseException], None],
    ) -> None:
        self._scheduler, self._role, self._services = scheduler, role, services
        self._transport, self._on_failure = transport, on_failure
        self._clock, self._database = scheduler.clock, scheduler.database
        self._deadline: float | None = None
        self._loops: list[asyncio.Task[None]] = []
        self._stopped = self.stuck = False

    async def start(self) -> None:
        contain_child_tasks()
        await self._take_lease()
        if self._transport and self._role == "server":
            self._transport.start()
        log.info("scheduler.started", process=self.lease.id, role=self._role, jobs=len(self._scheduler.jobs))

    def take(self, run_id: int, pooled: bool) -> "asyncio.Future[Result | None]":
        return self.pump.offers.take(run_id, pooled)

    async def see_through(self, run: RunRecord) -> RunRecord:
        """Wait for the verdict on a queued run, whichever process gets to it, or until this one stops."""
        if self._role == "command" and run.job in self._scheduler.jobs:
            self.take(run.id, False)
        while run.status in ("queued", "running"):
            await self._clock.wait_out(self.pump.recorded, POLL / 4)
            if self._stopped:
                break
            self.pump.recorded.clear()
            async with self._database.read() as connection:
                found = await connection.run_sync(find_run, run.id)
            run = found or run
        return run

    def begin_shutdown(self) -> None:
        if self._deadline is not None:
            return
        self._deadline = self._clock.monotonic() + self._scheduler.shutdown_timeout
        if self._loops:
            log.info("scheduler.stopping", running=len(self.pump.runner.attempts))
            self.pump.close()
            self._duty.end()
            if self._transport:
                self._transport.consume((), self.take)

    async def stop(self) -> None:
        self.begin_shutdown()
        for done in (self.pump.drained, self._duty.over):
            await self._clock.wait_out(done, max((self._deadline or 0) - self._clock.monotonic(), 0))
        for attempt in self.pump.runner.attempts.values():
            log.error(
                "shutdown.stuck",
                job=attempt.claim.job,
                tick=attempt.claim.tick.isoformat(),
                run=attempt.claim.id,
            )
        for service in self._duty.tasks.values():
            log.error("shutdown.stuck", service=service)
        await self.halt()
        last_write = asyncio.ensure_future(self._sign_off())
        await asyncio.wait([last_write], timeout=LAST_WRITE)
        self.stuck |= last_write.cancel()
        log.info("scheduler.stopped", process=self.lease.id)

    async def halt(self) -> None:
        """Stop everything and write nothing, as a kill would."""
        self._stopped = True
        self._deadline = self._deadline or self._clock.monotonic()
        for loop in self._loops:
            loop.cancel()
        await self._drop_work()
        if self._transport:
            await self._transport.close()

    async def _take_lease(self) -> None:
        scheduler = self._scheduler
        lease = Lease(self._clock, scheduler.jobs, self._role, scheduler.lease)
        await self._database.transact(lease.take)
        self.lease, self._duty = lease, Duty(self._clock, self._services)
        self.pump = Pump(
            scheduler, lease, self._transport, self._on_failure, dispatches=self._role == "server"
        )
        if self._deadline is not None:
            self.pump.close()
        self._loops = [self._clock.spawn(self._while_leased(loop)) for loop in (self._renew, self.pump.run)]

    async def _while_leased(self, loop: Callable[[], Any]) -> None:
        try:
            await loop()
        except LeaseLost:
            log.error("lease.lost", process=self.lease.id, running=len(self.pump.runner.attempts))
            others = [task for task in self._loops if task is not asyncio.current_task()]
            self._loops = [task for task in self._loops if task not in others]
            for task in others:
                task.cancel()
            await self._drop_work()
            self.pump.drained.set()
            while self._deadline is None:
                try:
                    return await self._take_lease()
                except Exception:
                    await self._clock.sleep(POLL)

    async def _renew(self) -> None:
        lease, never = self.lease, asyncio.Event()
        while True:
            alone = False
            try:
                wants_duty = bool(self._services) and self._deadline is None
                alone, on_duty, news = await self._database.transact(
                    partial(lease.renew, wants_duty=wants_duty)
                )
                await self._choose_queues()
            except LeaseLost:
                raise
            except Exception as error:
                lease.lose_sight()
                log.warning("lease.not_renewed", error=describe_error(error))
            else:
                if on_duty and self._deadline is None:
                    self._duty.begin()
                if news:
                    self.pump.look()
            await self._clock.wait(never, lease.interval, poll=alone)

    async def _choose_queues(self) -> None:
        if not self._transport:
            return
        jobs = set(self._scheduler.jobs)
        if self._role == "server":
            async with self._database.read() as connection:
                jobs -= await connection.run_sync(known_to_workers)
        if self._deadline is None:
            self._transport.consume(jobs, self.take)

    async def _drop_work(self) -> None:
        attempts = list(self.pump.runner.attempts.values())
        self.pump.close()
        self.pump.offers.withdraw()
        self.pump.runner.disown()
        self._duty.cancel()
        loops = [task for task in self._loops if task is not asyncio.current_task()]
        if tasks := [*loops, *self._duty.tasks, *(attempt.task for attempt in attempts)]:
            await asyncio.wait(tasks, timeout=CLEAN_UP)
        for attempt in attempts:
            attempt.cancel(abandon=True)
        self.stuck |= not all(task.done() for task in tasks) or not all(
            attempt.stopped for attempt in attempts
        )

    async def _sign_off(self) -> None:
        try:
            await self._database.transact(self.pump.last_step())
        except LeaseLost:
            pass
        except Exception as error:
            log.error(
                "shutdown.not_recorded", results=len(self.pump.runner.results), error=describe_error(error)
            )
