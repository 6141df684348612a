"""What a host holds: one object to start, stop, change schedules with and ask."""

from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Self, TypeVar

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from scheduler import migrations
from scheduler.clock import Clock
from scheduler.cron import Cron
from scheduler.database import Database, after_commit
from scheduler.declaration import Duration, Job, seconds
from scheduler.discovery import by_name
from scheduler.engine.process import Process, Role
from scheduler.engine.runner import Runner
from scheduler.engine.transport import Synced, Transport
from scheduler.errors import AlreadyRunning, InvalidSchedule
from scheduler.health import Health
from scheduler.log import log
from scheduler.monitoring.alerts import Alerter
from scheduler.monitoring.checks import queue_problems
from scheduler.monitoring.stagger import clashes
from scheduler.monitoring.verdict import examine
from scheduler.problem import Check
from scheduler.records import DeclaredJob, RunRecord, Schedule
from scheduler.run import Run
from scheduler.shift import Service
from scheduler.store import history
from scheduler.store.pruning import prune
from scheduler.store.runs import Claim
from scheduler.store.schedules import Edits
from scheduler.store.vitals import name_database

T = TypeVar("T")


class Scheduler:
    """Runs jobs on their schedules, once for each tick across all processes that share the database.

    Calls that take a `connection` join that transaction and never commit it. All of them work on a
    scheduler that has not been started.
    """

    def __init__(
        self,
        database: str | Database,
        jobs: Iterable[Job] = (),
        *,
        context: Any = None,
        clock: Clock | None = None,
        checks: Iterable[Check] = (),
        services: Iterable[Service] = (),
        concurrency: int = 3,
        crons: Mapping[str, str] | None = None,
        enabled: bool = True,
        lease: Duration = 60,
        shutdown_timeout: Duration = 30,
        history_days: float = 30,
        alert_channels: Sequence[Any] = (),
        queue_url: str | None = None,
        worker: bool = False,
    ) -> None:
        if not isinstance(concurrency, int) or concurrency < 1:
            raise InvalidSchedule("concurrency", f"concurrency is {concurrency!r}: use a whole number from 1")
        if not isinstance(history_days, int | float) or not 0 < history_days <= 36_500:
            raise InvalidSchedule(
                "history_days", f"history_days is {history_days!r}: use a number of days above 0, up to 36500"
            )
        if worker and not queue_url:
            raise InvalidSchedule(
                "queue_url", "a worker needs a queue: pass queue_url, as in redis://host:6379"
            )
        self.jobs: Mapping[str, Job] = by_name(jobs, crons or {})
        self.context = context
        self.clock = clock or Clock()
        self.concurrency = concurrency
        self.enabled = enabled
        self.lease = seconds("lease", lease)
        self.shutdown_timeout = seconds("shutdown_timeout", shutdown_timeout, zero=True)
        self.database = database if isinstance(database, Database) else Database(database)
        self.stuck = False
        """True if the last stop left work behind that will not end, such as a thread."""
        self._owns_database = self.database is not database
        self._history = timedelta(days=history_days)
        self._checks, self._services = list(checks), list(services)
        self._transport = self._open_transport(queue_url) if queue_url else None
        if self._transport:
            self._checks.append(partial(queue_problems, self._transport))
        self._alerter = Alerter(self.database, self.clock, self.health, alert_channels)
        self._role: Role = "worker" if worker else "server"
        self._process: Process | None = None
        self._started = self._migrated = False

    async def start(self) -> None:
        if self._started:
            raise AlreadyRunning("this scheduler is already running: stop it before starting it again")
        self._started = True
        try:
            await self.migrate()
            if not self.enabled:
                log.warning("scheduler.disabled")
                return
            services: list[Service] = []
            if self._role == "server":
                await self._edit(Edits.declare_all, None)
                services = [*self._services, self._alerter.serve]
                for warning in self.stagger_warnings():
                    log.warning("stagger.clash", detail=warning)
            process = self._make_process(self._role, services, self._transport)
            await process.start()
            self._process = process
        except BaseException:
            await self.stop()
            raise

    def begin_shutdown(self) -> None:
        """Stop the timers and start the shutdown timeout, ahead of `stop`. Call it on the event loop."""
        if self._process:
            self._process.begin_shutdown()

    async def stop(self) -> None:
        """Give running work until the shutdown timeout, then record what is left as interrupted."""
        process, self._process = self._process, None
        try:
            if process:
                await process.stop()
                self.stuck = process.stuck
        finally:
            self._started = False
            if self._owns_database:
                await self.database.close()

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    @asynccontextmanager
    async def lifespan(self, app: object = None) -> AsyncIterator[None]:
        async with self:
            yield

    async def migrate(self) -> None:
        """Create or upgrade the scheduler's tables. Every other call does this when first needed."""
        if not self._migrated:
            await self.database.migrate(migrations.VERSIONS, migrations.VERSION_TABLE)
            await self.database.transact(partial(name_database, now=self.clock.now()))
            self._migrated = True

    async def put_schedule(
        self,
        key: str,
        *,
        job: str | Job,
        cron: str,
        timezone: str = "UTC",
        args: Mapping[str, Any] | None = None,
        paused: bool | None = None,
        connection: AsyncConnection | None = None,
    ) -> Schedule:
        """Create or replace a stored schedule. `paused=None` leaves that as it is."""
        name, parsed = job.name if isinstance(job, Job) else job, Cron.parse(cron, timezone)
        return await self._edit(lambda edits: edits.put(key, name, parsed, args, paused), connection)

    async def delete_schedule(self, key: str, *, connection: AsyncConnection | None = None) -> bool:
        """Returns whether there was one. A run that is waiting is called off, and history is kept."""
        return await self._edit(lambda edits: edits.delete(key), connection)

    async def pause(self, key: str, *, connection: AsyncConnection | None = None) -> Schedule:
        """Takes a declared job's name or a stored schedule's key. A run that is waiting is called off."""
        return await self._edit(lambda edits: edits.set_paused(key, True), connection)

    async def resume(self, key: str, *, connection: AsyncConnection | None = None) -> Schedule:
        return await self._edit(lambda edits: edits.set_paused(key, False), connection)

    async def run_now(self, key: str, *, wait: bool = False) -> RunRecord:
        """Queue a run under the overlap lock, or raise `AlreadyRunning`.

        With `wait` it returns the ended attempt, and if this scheduler is not running it runs that here.
        """
        run = await self._edit(lambda edits: edits.queue_manual(key), None)
        if not wait:
            return run
        if self._process:
            return await self._process.see_through(run)
        command = self._make_process("command", (), None)
        await command.start()
        try:
            return await command.see_through(run)
        finally:
            await command.stop()
            self.stuck = command.stuck

    async def schedule(self, key: str, *, connection: AsyncConnection | None = None) -> Schedule | None:
        return next(iter(await self.schedules([key], connection=connection)), None)

    async def schedules(
        self,
        keys: Iterable[str] | None = None,
        *,
        search: str | None = None,
        after: str | None = None,
        limit: int = 50,
        connection: AsyncConnection | None = None,
    ) -> list[Schedule]:
        """The schedules of these keys or, without any, a page of the stored ones. In order of key."""
        async with self.reading(connection) as reader:
            return await reader.run_sync(history.list_schedules, keys, search, after, limit)

    async def declared(self) -> list[DeclaredJob]:
        async with self.reading() as connection:
            return await connection.run_sync(history.list_declared, self.jobs, self.clock.now())

    async def history(
        self,
        job: str | None = None,
        *,
        schedule: str | None = None,
        status: str | None = None,
        limit: int = 50,
        before: int | None = None,
        connection: AsyncConnection | None = None,
    ) -> list[RunRecord]:
        """The ledger, newest first. For the next page, pass the last record's id as `before`."""
        async with self.reading(connection) as reader:
            return await reader.run_sync(history.list_runs, job, schedule, status, limit, before)

    async def health(self) -> Health:
        return await examine(self.reading, self.clock, self.jobs, self._checks)

    async def prune_history(self) -> int:
        await self.migrate()
        return await prune(self.database, self.clock.now() - self._history)

    async def check_queue(self) -> None:
        """Raises a `SchedulerError` that says why, if Redis does not answer."""
        await self._queue().check()

    async def sync_queue(self) -> Synced:
        """Make Redis hold the runs that wait in the database, and no others. Servers do this too."""
        await self.migrate()
        return await self._queue().sync()

    def stagger_warnings(self) -> list[str]:
        """A sentence for each pair of declared jobs that share a start minute."""
        return clashes(self.jobs.values(), self.clock.now())

    @asynccontextmanager
    async def reading(self, connection: AsyncConnection | None = None) -> AsyncIterator[AsyncConnection]:
        """A connection on which the scheduler's tables exist."""
        if connection is None:
            await self.migrate()
            async with self.database.read() as own:
                yield own
            return
        if not self._migrated:
            # On the host's own connection, because another would wait for the host's write lock.
            await connection.run_sync(migrations.upgrade)
        yield connection

    async def _edit(self, change: Callable[[Edits], T], connection: AsyncConnection | None) -> T:
        def work(joined: sa.Connection) -> T:
            return change(Edits(joined, self.jobs, self.clock.now()))

        if connection is not None:
            async with self.reading(connection):
                after_commit(connection, self._look)
                return await connection.run_sync(work)
        await self.migrate()
        result = await self.database.transact(work)
        self._look()
        return result

    def _make_process(self, role: Role, services: Sequence[Service], transport: Transport | None) -> Process:
        runner = partial(
            Runner, self.clock, self.jobs, self.concurrency, self._make_run, self._alerter.job_failed
        )
        times = {"lease": self.lease, "shutdown_timeout": self.shutdown_timeout}
        return Process(self.database, self.clock, self.jobs, role, runner, services, transport, **times)

    def _make_run(self, claim: Claim, latest_tick: datetime) -> Run[Any]:
        id, job, key, tick, attempt, manual, _, _ = claim
        return Run(id, job, key, tick, latest_tick, attempt, manual, {}, self.context, self)

    def _open_transport(self, url: str) -> Transport:
        if not url.startswith(("redis://", "rediss://")):
            raise InvalidSchedule(
                "queue_url", "the queue URL cannot be read: use redis://host:6379 or rediss://…"
            )
        try:
            from scheduler.bull.transport import BullTransport
        except ImportError:
            raise InvalidSchedule("queue_url", "a queue needs BullMQ: pip install -e '.[bullmq]'") from None
        return BullTransport(url, self.database, self.clock, self.jobs, self.concurrency, self.lease)

    def _queue(self) -> Transport:
        if self._transport is None:
            raise InvalidSchedule("queue_url", "there is no queue: set its URL, as in redis://host:6379")
        return self._transport

    def _look(self) -> None:
        if self._process:
            self._process.loop.look()
