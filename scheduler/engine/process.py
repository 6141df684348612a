"""A started scheduler: its lease, loop and services, from start to shutdown."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

import sqlalchemy as sa

from ..clock import SKEW, Clock
from ..database import Database, is_outage
from ..declaration import Job
from ..errors import describe_error
from ..hosts.background import running_loop
from ..hosts.lent_thread import jobs_thread
from ..log import log
from ..records import RunRecord
from ..store import wakeups
from ..store.cluster import leaps, outages
from ..store.cluster.leases import Lease, LeaseLost, Renewal
from ..store.cluster.processes import Staffing
from ..store.queries.history import find_runs
from ..store.runs.attempts import Result
from ..store.runs.lanes import Lane
from ..store.tables import DECLARED, DEFAULT
from .containment import contain_child_tasks
from .journal import Journal, Transact
from .keeper import Keeper
from .loop import POLL, Loop
from .renewals import Renewals
from .reporter import Reporter
from .roster import Roster
from .runner import Runner
from .services import Post, Services
from .transport import Transport
from .turns import Slots

Role = Literal["server", "worker", "command"]

CLEAN_UP = 0.5
"""Real seconds for cancelled work to end."""
LAST_WRITE = 2.0
"""Real seconds for the last results and the lease's release. Past that, the lease runs out instead."""
LAST_REPORTS = 2.0
"""Seconds for `on_run` to hear of those, if less is left of the shutdown timeout."""
GLANCE = 1.0
"""Real seconds between looks at the other processes' life locks."""


class Process:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        jobs: Mapping[str, Job],
        role: Role,
        make_runner: Callable[[Journal], Runner],
        posts: Sequence[Post],
        transport: Transport | None,
        reporter: Reporter | None,
        *,
        lease: float,
        shutdown_timeout: float,
        on_news: Callable[[], None],
        queues: Mapping[str, int],
        transact: Transact,
        works_off: bool = False,
    ) -> None:
        """A command `works_off` all that is due, or else runs only what it is told to take."""
        self.home, self._queues, self._transact = asyncio.get_running_loop(), queues, transact
        self._dispatches = role == "server" or works_off
        self._roster = Roster(database, clock, jobs, declares=self._dispatches)
        self._database, self._clock, self._jobs, self._role = database, clock, jobs, role
        self._make_runner, self._posts, self._transport = make_runner, posts, transport
        self._lease_length, self._shutdown_timeout = lease, shutdown_timeout
        self._reporter, self._on_news = reporter, on_news
        self._deadline: float | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self.stopped = self.stuck = False

    async def start(self) -> None:
        await self._roster.update()
        await self._take_lease()
        self._release_factory = contain_child_tasks()
        if self._transport and self._role == "server":
            self._transport.start()
        (log.debug if self._role == "command" and self._dispatches else log.info)(
            "scheduler.started", process=self.lease.id, role=self._role, jobs=len(self._jobs)
        )

    def look(self, *, sweep: bool = False) -> None:
        """From any thread, as the next is."""
        self._at_home(lambda: self.loop.look(sweep=sweep))

    def jobs_changed(self) -> None:
        self._at_home(self._roster.changed.set)

    def take(self, run_id: int, lane: Lane) -> "asyncio.Future[Result | None]":
        return self.loop.inbox.take(run_id, lane)

    def begin_shutdown(self, timeout: float | None = None) -> None:
        if self._deadline is not None:
            return
        self._deadline = self._clock.monotonic() + (self._shutdown_timeout if timeout is None else timeout)
        if self._tasks:
            log.info("scheduler.stopping", running=len(self._runner.attempts))
            self.loop.close()
            self._runner.begin_shutdown()
            self._services.end()
            if self._transport:
                self._transport.consume((), self.take)

    async def stop(self) -> None:
        self.begin_shutdown()
        for done in (self.loop.drained, self._services.over):
            await self._clock.wait_out(done, max((self._deadline or 0) - self._clock.monotonic(), 0))
        for attempt in self._runner.attempts.values():
            log.error("shutdown.stuck", **attempt.claim.for_log)
        for service in self._services.tasks.values():
            log.error("shutdown.stuck", service=service)
        await self._stop_work()
        last_write = asyncio.ensure_future(self._sign_off())
        await asyncio.wait([last_write], timeout=LAST_WRITE)
        self.stuck |= last_write.cancel()
        if self._reporter:
            left = (self._deadline or 0) - self._clock.monotonic()
            await self._clock.wait_out(self._reporter.idle, max(left, LAST_REPORTS))
        self._let_go()
        log.info("scheduler.stopped", process=self.lease.id)

    async def halt(self, *, provably: bool) -> None:
        """Stop everything and write nothing, as a kill would."""
        await self._stop_work()
        if not provably:
            self.lease.locks.remove(self.lease.id)
        self._let_go()

    def _at_home(self, callback: Callable[[], None]) -> None:
        if self.home is running_loop():
            callback()
        elif not self.home.is_closed():
            self.home.call_soon_threadsafe(callback)

    def _let_go(self) -> None:
        if self._reporter:
            self._reporter.abandon()
        self._release_factory()
        self.lease.locks.let_go()

    async def _stop_work(self) -> None:
        self.stopped = True
        self._deadline = self._deadline or self._clock.monotonic()
        for task in self._tasks:
            task.cancel()
        await self._drop_work()
        if self._transport:
            await self._transport.close()

    async def _take_lease(self) -> None:
        lease = Lease(
            self._clock, self._jobs, self._role, self._lease_length, self._database.path, self._queues
        )
        try:
            await self._database.transact(partial(lease.take, life_lock=lease.locks.hold(lease.id)))
        except BaseException:
            lease.locks.remove(lease.id)
            lease.locks.let_go()
            raise
        self.renewals = Renewals(self._database, self._clock, self._lease_length, self._on_news)
        self.lease, self._services, self._runner = (
            lease,
            Services(self._clock, self._posts),
            self._make_runner(
                Journal(self._database, self._clock, lease.id, self.home, self.look, self._transact)
            ),
        )
        self.loop = Loop(
            self._database,
            self._clock,
            self._jobs,
            lease,
            self._runner,
            self._transport,
            self._reporter,
            dispatches=self._dispatches,
            ticks_once=self._role == "command",
        )
        if self._deadline is not None:
            self.loop.close()
        self._tasks = [self._clock.spawn(self._while_leased(work)) for work in (self._renew, self.loop.run)]
        self._tasks.append(self._clock.spawn(self._roster.keep(self._tell_of_jobs)))
        if not (self._clock.virtual or jobs_thread.get()):
            self._tasks.append(self._clock.spawn(wakeups.listen(self._database, self.loop.look)))
            self._tasks.append(self._clock.spawn(Keeper(self._database, lease, self._runner.attempts).run()))

    async def _tell_of_jobs(self) -> None:
        await self._database.transact(self.lease.update_jobs)
        self.loop.look(sweep=True)

    async def _while_leased(self, work: Callable[[], Any]) -> None:
        try:
            await work()
        except LeaseLost:
            log.error("lease.lost", process=self.lease.id, running=len(self._runner.attempts))
            others = [task for task in self._tasks if task is not asyncio.current_task()]
            self._tasks = [task for task in self._tasks if task not in others]
            for task in others:
                task.cancel()
            await self._drop_work()
            self.lease.locks.remove(self.lease.id)
            self.lease.locks.let_go()
            self.loop.drained.set()
            while self._deadline is None:
                try:
                    return await self._take_lease()
                except Exception:
                    await self._clock.sleep(POLL)

    async def _renew(self) -> None:
        lease, renewals, alone = self.lease, self.renewals, False
        leads: frozenset[str] = frozenset()
        self._database.put_first()
        while True:
            renew, alone, leads = partial(self._renew_in, polled=alone, leads=leads), False, frozenset()
            renewals.trying()
            try:
                renewal, for_workers, interrupted = await self._database.transact(renew)
            except LeaseLost:
                raise
            except Exception as error:
                lease.peers.lose_sight()
                renewals.failed(error)
                log.warning(
                    "lease.not_renewed", error=describe_error(error), exc_info=not is_outage(error) and error
                )
            else:
                alone, leads = renewal.alone, renewal.leads
                renewals.renewed()
                for process in renewal.dead:
                    lease.locks.remove(process)
                if self._reporter:
                    self._reporter.report(interrupted)
                if self._deadline is None:
                    self._take_on(for_workers, leads=leads)
                if renewal.news:
                    self.loop.look(sweep=True)
            await self._rest(alone=alone)

    async def _rest(self, *, alone: bool) -> None:
        """Until the next renewal, or until another process is seen to have ended."""
        left, never = self.lease.interval, asyncio.Event()
        if self.renewals.unsure:
            left = min(left, POLL / 2)
        while left > 0:
            left -= (part := left if alone or self._clock.virtual else min(left, GLANCE))
            await self._clock.wait(never, part, poll=alone)
            if self.lease.peers.one_has_ended():
                return

    def _renew_in(
        self, connection: sa.Connection, polled: bool, leads: frozenset[str]
    ) -> tuple[Renewal, Staffing | None, list[RunRecord]]:
        wanted = self._services.wanted if self._deadline is None else frozenset()
        renewal = self.lease.renew(connection, wanted, leads)
        if self._role == "server" and (absence := self.renewals.absence(polled=polled)):
            outages.note_return(connection, self.lease.id, *absence, self._clock.now())
        if abs(self.renewals.step) > SKEW.total_seconds():
            outages.cut_short(connection, self._clock.now())
            leaps.note(connection, self._clock.now())
        for_workers = Staffing(connection, "worker") if self._transport and self._role == "server" else None
        return renewal, for_workers, find_runs(connection, renewal.interrupted if self._reporter else ())

    def _take_on(self, workers: Staffing | None, *, leads: frozenset[str]) -> None:
        self._services.lead(leads)
        if self._transport:
            slots = Slots(self._queues)
            jobs = {
                name
                for name, job in self._jobs.items()
                if (queue := job.queue or (DECLARED if job.timing else DEFAULT))
                and (queue == DECLARED or slots.free(queue))
                and not (workers and workers.serves(name, queue))
            }
            self._transport.consume(jobs, self.take)
            if jobs != self.loop.taken_here:
                self.loop.taken_here = jobs
                self.loop.look()

    async def _drop_work(self) -> None:
        attempts = list(self._runner.attempts.values())
        self.renewals.close()
        self.loop.close()
        self.loop.inbox.withdraw()
        self._runner.disown()
        self._services.cancel()
        own = [task for task in self._tasks if task is not asyncio.current_task()]
        if tasks := [*own, *self._services.tasks, *(attempt.task for attempt in attempts)]:
            await asyncio.wait(tasks, timeout=CLEAN_UP)
        for attempt in attempts:
            attempt.disown(abandon=True)
        self._runner.journal.close()
        self.stuck |= not all(task.done() for task in tasks) or not all(
            attempt.stopped for attempt in attempts
        )

    async def _sign_off(self) -> None:
        try:
            self._database.put_first()
            ended = await self._database.transact(self.loop.last_cycle())
            self.lease.locks.remove(self.lease.id)
            if self._reporter:
                self._reporter.report(ended)
        except LeaseLost:
            self.lease.locks.remove(self.lease.id)
        except Exception as error:
            log.error("shutdown.not_recorded", results=len(self._runner.results), error=describe_error(error))
