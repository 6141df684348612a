"""What a host holds: one object to start, stop, change schedules with and ask."""

import asyncio
import sys
import warnings
import weakref
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any, ClassVar, Concatenate, ParamSpec, Self, cast

from .blocking import Face, blocking
from .channels import Sentry
from .client import WAIT_POLL, Client
from .clock import Clock
from .database import Database, from_micros
from .database.faults import will_pass
from .database.joining import HostConnection
from .database.urls import Address
from .declaration import Declare, Job
from .declaration import job as declare
from .engine.containment import at_work
from .engine.journal import Transact, in_one_transaction
from .engine.process import Process, Role
from .engine.reporter import OnRun, Reporter
from .engine.runner import Runner
from .engine.services import Post, posts_of
from .engine.starter import Starter
from .engine.transport import Synced, Transport
from .errors import AlreadyRunning, InvalidArgument, needs_extra
from .health import Health
from .hosts import servers
from .hosts.background import background, running_loop
from .hosts.django_orm import with_own_connections
from .hosts.ending import ending
from .hosts.forks import reset_in_children
from .hosts.importing import end_a_scripts_import
from .hosts.unawaited import noting_calls
from .log import log
from .monitoring.alerts import Alerter, checks_by_duty
from .monitoring.check_ins import CheckIns
from .monitoring.checks import queue_problems
from .monitoring.ping import Pinger, ping
from .monitoring.stagger import as_scheduled, clashes
from .monitoring.verdict import Findings, examine
from .problem import Check, LossCheck
from .records import RunRecord
from .registry import Jobs
from .run import Run, Setting
from .shift import Service
from .store import requests
from .store.cluster import leaps
from .store.cluster.outages import Outage, between
from .store.pruning import prune
from .store.queries import history
from .store.queries.failures import Whose
from .store.queries.steps import with_steps
from .store.queries.upcoming import next_stored, next_ticks
from .store.redaction import redact
from .store.runs.attempts import Claim
from .store.runs.lanes import Lane
from .store.tables import DECLARED, DEFAULT
from .values import Duration, checked_queues, instant, seconds

P = ParamSpec("P")


def _adding(declare: Callable[P, Declare]) -> Callable[Concatenate["Scheduler", P], Declare]:
    def job(self: "Scheduler", /, *args: P.args, **options: P.kwargs) -> Declare:
        """Like `job`, and adds the job to this scheduler, also after its start."""
        make = declare(*args, **options)
        return cast(Declare, lambda function: self._add(make(function)))

    return job


@noting_calls
class Scheduler(Client):
    """Runs jobs on their schedules, once for each tick across all processes that share the database.

    Calls that take a `connection` join that transaction and never commit it. All of them work on a
    scheduler that has not been started.
    """

    _made: ClassVar["weakref.WeakSet[Scheduler]"] = weakref.WeakSet()
    """For the process of an isolated run, which looks for the one that its import has made."""
    _transact: Transact = staticmethod(in_one_transaction)

    job = _adding(declare)

    def __init__(
        self,
        database: Address | Database,
        jobs: Iterable[Job] = (),
        *,
        context: Any = None,
        clock: Clock | None = None,
        checks: Iterable[Check] = (),
        services: Iterable[Service] = (),
        concurrency: int = 3,
        queues: Mapping[str, int] | None = None,
        crons: Mapping[str, str] | None = None,
        enabled: bool = True,
        lease: Duration = 60,
        shutdown_timeout: Duration = 20,
        history_days: float = 30,
        alert_channels: Sequence[Any] = (),
        queue_url: str | None = None,
        worker: bool = False,
        on_run: OnRun | None = None,
        ping_url: str | None = None,
        losses: Iterable[LossCheck] = (),
        whose: Whose | None = None,
    ) -> None:
        if not isinstance(concurrency, int) or concurrency < 1:
            raise InvalidArgument("concurrency", f"concurrency is {concurrency!r}: use a whole number from 1")
        if not isinstance(history_days, int | float) or not 0 < history_days <= 36_500:
            raise InvalidArgument(
                "history_days", f"history_days is {history_days!r}: use a number of days above 0, up to 36500"
            )
        if worker and not queue_url:
            raise InvalidArgument(
                "queue_url", "a worker needs a queue: pass queue_url, as in redis://host:6379"
            )
        if on_run is not None and not callable(on_run):
            raise InvalidArgument(
                "on_run", f"on_run is {on_run!r:.80}: use a function that takes a RunRecord"
            )
        named = Jobs(jobs, crons or {})
        # Without any, they are still to be added.
        if named.own():
            named.check_crons()
        super().__init__(
            database if isinstance(database, Database) else Database(database), clock or Clock(), named
        )
        self.context = context
        self.concurrency = concurrency
        self.queues = checked_queues(queues or {})
        self.enabled = enabled
        self._pinger = Pinger(self.database, self.clock, ping_url) if ping_url else None
        self.lease = seconds("lease", lease)
        self.shutdown_timeout = seconds("shutdown_timeout", shutdown_timeout, zero=True)
        self.stuck = False
        """True if the last stop left work behind that will not end, such as a thread."""
        self._owns_database = self.database is not database
        self._history = timedelta(days=history_days)
        self._transport = self._open_transport(queue_url) if queue_url else None
        of_queue = [partial(queue_problems, self._transport)] if self._transport else []
        self._checks = {
            duty: with_own_connections(check) for duty, check in checks_by_duty([*checks, *of_queue]).items()
        }
        self._losses, self._whose = list(losses), whose
        self._alerter = Alerter(
            self.database, self.clock, self._examine, self._checks, alert_channels, named, self._losses
        )
        self._posts = [
            *(Post(with_own_connections(service), duties) for service, duties in posts_of(services)),
            self._alerter.post,
            *([self._pinger.post] if self._pinger else []),
        ]
        monitors = next((each for each in alert_channels if isinstance(each, Sentry) and each.crons), None)
        self._check_ins = (
            CheckIns(self.database, self.clock, self.jobs, monitors.check_in) if monitors else None
        )
        self._role: Role = "worker" if worker else "server"
        self._on_run = on_run
        self._started = False
        self._starter: Starter | None = None
        self._stopping = asyncio.Lock()
        self._watchers: list[asyncio.Task[None]] = []
        self.sync = Sync(self)
        """Every call, blocking, for any thread and for plain jobs."""
        reset_in_children(self)
        self._made.add(self)

    async def start(self) -> None:
        """If the database is away, it goes on trying in the background. A wrong URL or setting raises."""
        await self._start(will_pass)

    def start_in_thread(self) -> None:
        """Start in a program that has no event loop. It stops, and drains, when the program exits."""
        end_a_scripts_import()
        if servers.is_only_importing():
            return
        if not servers.is_gunicorns_master():
            self._start_beside(will_pass)
            return
        # In the midst of a fork there is no caller to raise to.
        servers.in_each_worker(partial(self._start_beside, lambda _: True))
        try:
            self.sync.migrate()
        except Exception as error:
            if not will_pass(error):
                raise
        background.close()

    def run_forever(self) -> None:
        """Run until SIGTERM or SIGINT, and then drain. For a program's main thread."""

        def start() -> None:
            self.start_in_thread()
            with suppress(Exception):
                print(background.run(self._greeting()), file=sys.stderr, flush=True)

        end_a_scripts_import()
        if not servers.is_only_importing():
            ending.run_until_a_signal(start, self.sync.stop)

    def begin_shutdown(self) -> None:
        """Stop the timers and start the shutdown timeout, ahead of `stop`. Call it on the event loop."""
        if self._starter:
            self._starter.task.cancel()
        if self._process:
            self._process.begin_shutdown()

    async def stop(self) -> None:
        """Give running work until the shutdown timeout, then record what is left as interrupted."""
        if (home := self._home) and home is not running_loop() and home.is_running():
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self.stop(), home))
            return
        # A signal and the program's own exit may both ask, and the second must wait for the drain too.
        async with self._stopping if home else nullcontext():
            await self._stop()

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    @asynccontextmanager
    async def lifespan(self, app: object = None) -> AsyncIterator[None]:
        async with self:
            yield

    async def run_now(
        self, key: str | Job, *, wait: bool = False, connection: HostConnection | None = None
    ) -> RunRecord:
        """Queue a run of a schedule under its overlap lock, or raise `AlreadyRunning`.

        With `wait` it returns the ended attempt, and if this scheduler is not running it runs that here.
        """
        if wait and connection is not None:
            raise InvalidArgument(
                "wait",
                "wait is True inside your transaction, where the run cannot start: commit, "
                "then call wait(id)",
            )
        run = await self._edit(partial(requests.queue_manual, key=self.jobs.today(key)), connection)
        if not wait:
            return run
        if self._process:
            return await self._see_through(self._process, run)
        command = self._make_process("command", (), None)
        await command.start()
        try:
            return await self._see_through(command, run)
        finally:
            await command.stop()
            self.stuck = command.stuck

    async def run_queued(self) -> list[RunRecord]:
        """Run what is due until nothing is, with no start needed. Returns the attempts that have ended."""
        if at_work.get():
            raise AlreadyRunning(
                "run_queued() inside a job would wait for that job: use run.gather or result"
            )
        if (process := self._process) and self._role == "server" and not self._transport:
            if process.home is running_loop():
                ended = await process.loop.work_off()
            else:
                ended = await asyncio.wrap_future(
                    asyncio.run_coroutine_threadsafe(process.loop.work_off(), process.home)
                )
        else:
            await self.migrate()
            command = self._make_process("command", (), None, works_off=True)
            await command.start()
            self._commands.append(command)
            try:
                ended = await command.loop.work_off()
            finally:
                self._commands.remove(command)
                await command.stop()
                self.stuck = command.stuck
        own = self.jobs.own()
        return await self._read(
            partial(with_steps, records=[each for each in ended if each.job in own]), None
        )

    async def health(self) -> Health:
        health = (await self._examine()).health
        return self._starter.amend(health) if self._starter else health

    async def next_ticks(
        self,
        key: str | Job,
        count: int = 5,
        *,
        after: datetime | None = None,
        connection: HostConnection | None = None,
    ) -> list[datetime]:
        """A schedule's ticks from now, or after an instant. One that is paused or not there has none."""
        since = self.clock.now() if after is None else instant("after", after)
        return await self._read(
            partial(next_ticks, key=self.jobs.today(key), count=count, after=since), connection
        )

    async def outages(self, start: datetime, end: datetime) -> list[Outage]:
        """The last 500 times between two instants in which no server was at work, deploys too."""
        span = instant("start", start), instant("end", end)
        return await self._read(lambda on: between(on, *span, deploys=True), None)

    async def redact(
        self, words: Collection[str], clean: Callable[[str], str], *, connection: HostConnection | None = None
    ) -> None:
        """Pass each stored error, stack and alert that has one of the words, in any case, through `clean`."""
        await self._write(partial(redact, words=words, clean=clean), connection)

    async def send_ping(self) -> str | None:
        """Request `ping_url` now. Returns why that failed, if it did."""
        return await ping(self._pinger.url) if self._pinger else "no ping_url is set"

    async def date_in_doubt(self, *, connection: HostConnection | None = None) -> bool:
        """Whether the clock has leapt over 30 days. A job whose work cannot be undone should then wait."""
        now = self.clock.now()
        leap = await self._read(partial(leaps.doubt, now=now), connection)
        if leap and connection is None:
            # Without a heartbeat nothing else may have started the day's wait.
            await self.database.transact(partial(leaps.note, now=now))
        return leap is not None

    async def confirm_date(self) -> bool:
        """Let what waits for that go on. Returns whether the date was in doubt."""
        return await self._write(lambda on: leaps.confirm(on, self.clock.now()), None)

    async def prune_history(self) -> int:
        """Prunes nothing while the date is in doubt."""
        now = self.clock.now()
        return 0 if await self.date_in_doubt() else await prune(self.database, now, self._history)

    async def check_queue(self) -> None:
        """Raises a `SchedulerError` that says why, if Redis does not answer."""
        await self._queue().check()

    async def sync_queue(self) -> Synced:
        """Make Redis hold the runs that wait in the database, and no others. Servers do this too."""
        await self.migrate()
        return await self._queue().sync()

    async def stagger_warnings(self) -> list[str]:
        """A sentence for each group of declared jobs that start in the same minute, up to a few."""
        jobs = dict(self.jobs)
        return clashes(as_scheduled(jobs, await self.schedules(jobs)), self.clock.now())

    def _add(self, job: Job) -> Job:
        self.jobs.add(job)
        self._alerter.watch_job(job.name)
        if process := self._process:
            process.jobs_changed()
        return job

    async def _greeting(self) -> str:
        if not self._process:
            return (
                f"everytick is {'waiting for its database' if self.enabled else 'disabled'}. Stop it with "
                "Ctrl+C."
            )
        own = self.jobs.own()
        ticks = [
            (each.next_tick, each.name)
            for each in await self.declared()
            if each.next_tick and each.name in own
        ]
        ticks += await self._read(next_stored, None)
        following = "Nothing is scheduled, so it waits for queued runs."
        if ticks:
            tick, name = min(ticks)
            following = f"The next tick is {name} at {tick.astimezone():%Y-%m-%d %H:%M:%S %Z}."
        return (
            f"everytick has started with {len(own)} job{'' if len(own) == 1 else 's'}. {following} Stop "
            "it with Ctrl+C."
        )

    async def _start(self, may_wait: Callable[[Exception], bool]) -> None:
        if self._started:
            raise AlreadyRunning("this scheduler is already running: stop it before starting it again")
        self._started, self._home, self._stopping = True, asyncio.get_running_loop(), asyncio.Lock()
        try:
            await self._try_to_start()
        except BaseException as error:
            if not isinstance(error, Exception) or not may_wait(error):
                await self.stop()
                raise
            self._starter = Starter(self.clock, self._try_to_start, error)
        self._watchers.append(asyncio.create_task(self._watch_the_loop()))

    async def _try_to_start(self) -> None:
        self.jobs.check_crons()
        await self.migrate()
        if not self.enabled:
            log.warning("scheduler.disabled")
            return
        posts: list[Post] = []
        if self._role == "server":
            posts = self._posts
            await self._warn()
        process = self._make_process(self._role, posts, self._transport)
        await process.start()
        self._process = process
        # Another thread may have added one meanwhile.
        process.jobs_changed()

    async def _stop(self) -> None:
        if starter := self._starter:
            self._starter = None
            if starter.task.cancel():
                await asyncio.wait([starter.task])
        process, self._process = self._process, None
        while self._watchers:
            if (watcher := self._watchers.pop()) is not asyncio.current_task():
                watcher.cancel()
        try:
            if process:
                await process.stop()
                self.stuck = process.stuck
        finally:
            self._started, self._home = False, None
            background.residents.pop(self, None)
            if self._owns_database:
                await self.database.close()

    def _start_beside(self, may_wait: Callable[[Exception], bool]) -> None:
        background.run(self._start_in_background(may_wait))
        ending.exit_on_sigterm()
        ending.with_main_thread = servers.is_gunicorns_worker()

    async def _start_in_background(self, may_wait: Callable[[Exception], bool]) -> None:
        async def leave_to_the_child() -> None:
            if await servers.turns_into_a_reloader():
                await self.stop()

        await self._start(may_wait)
        background.residents[self] = self.stop
        self._watchers.append(asyncio.create_task(leave_to_the_child()))

    async def _watch_the_loop(self) -> None:
        """`asyncio.run` cancels what is left when its coroutine returns."""
        try:
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            if self._process or self._starter:
                advice = (
                    "the scheduler's event loop has ended, so nothing will tick. In a blocking program call "
                    "start_in_thread() or run_forever(); in an async one, stay inside `async with scheduler`"
                )
                log.error("scheduler.abandoned", advice=advice)
                if self._process:
                    self._process.begin_shutdown(timeout=0)
                await self.stop()
                warnings.warn(advice, RuntimeWarning, stacklevel=1)

    def _after_fork(self) -> object:
        parents = self._process, self._watchers, self._starter, self._commands
        self._starter, self._commands = None, []
        self._process, self._home, self._started, self._watchers = None, None, False, []
        return parents

    async def _see_through(self, process: Process, run: RunRecord) -> RunRecord:
        """Wait for the verdict on an attempt, whichever process gets to it, or until this one stops."""
        while not process.stopped:
            recorded = self._recorded(process)
            if process is not self._process:
                # Again and again, since it may have to wait for a permit.
                process.take(run.id, Lane(run.job, DECLARED, 0))
            async with self.reading() as connection:
                found = await connection.run_sync(history.find_run, run.id)
            run = found or run
            if run.status not in ("queued", "running"):
                break
            await self.clock.wait_out(recorded, WAIT_POLL)
        return run

    async def _examine(self) -> Findings:
        unwritable = process.renewals.fault if (process := self._process) else None
        return await examine(self.reading, self.clock, self.jobs, self._checks, unwritable, self._whose)

    async def _warn(self) -> None:
        jobs = dict(self.jobs)
        # A read would load SQLAlchemy's ORM, which is a tenth of a short script's time.
        found = await self.database.transact(lambda on: history.list_schedules(on, jobs, None, None, 1))
        for warning in clashes(as_scheduled(jobs, found), self.clock.now()):
            log.warning("stagger.clash", detail=warning)
        for name, job in self.jobs.items():
            if job.cron and job.cron.warning:
                log.warning("schedule.doubtful", schedule=name, advice=job.cron.warning)

    def _make_process(
        self, role: Role, posts: Sequence[Post], transport: Transport | None, *, works_off: bool = False
    ) -> Process:
        slots, jobs = {DEFAULT: self.concurrency, **self.queues}, self.jobs.own() if works_off else self.jobs
        runner = partial(
            Runner, self.clock, jobs, slots, self._make_run, self._alerter.job_failed, self._check_ins
        )
        reporter = Reporter(self.clock, self._on_run) if self._on_run else None
        times = {"lease": self.lease, "shutdown_timeout": self.shutdown_timeout}
        return Process(
            self.database,
            self.clock,
            jobs,
            role,
            runner,
            posts,
            transport,
            reporter,
            on_news=self._alerter.look_now,
            queues=slots,
            transact=self._transact,
            works_off=works_off,
            **times,
        )

    def _make_run(self, claim: Claim, latest_tick: datetime | None, setting: Setting) -> Run[Any]:
        tick, manual = from_micros(claim.tick), claim.origin == "manual"
        return Run(
            claim.id,
            claim.job,
            claim.name,
            tick,
            latest_tick or tick,
            claim.attempt,
            manual,
            {},
            self.context,
            self,
            setting,
        )

    def _open_transport(self, url: str) -> Transport:
        if not url.startswith(("redis://", "rediss://")):
            raise InvalidArgument(
                "queue_url", "the queue URL cannot be read: use redis://host:6379 or rediss://…"
            )
        with needs_extra("bullmq", "A queue", partial(InvalidArgument, "queue_url")):
            from .bull.transport import BullTransport
        return BullTransport(
            url,
            self.database,
            self.clock,
            self.jobs,
            max([self.concurrency, *self.queues.values()]),
            self.lease,
        )

    def _queue(self) -> Transport:
        if self._transport is None:
            raise InvalidArgument("queue_url", "there is no queue: set its URL, as in redis://host:6379")
        return self._transport


class Sync(Face):
    put_schedule = blocking(Scheduler.put_schedule)
    reschedule = blocking(Scheduler.reschedule)
    delete_schedule = blocking(Scheduler.delete_schedule)
    pause = blocking(Scheduler.pause)
    resume = blocking(Scheduler.resume)
    enqueue = blocking(Scheduler.enqueue)
    enqueue_many = blocking(Scheduler.enqueue_many)
    run_now = blocking(Scheduler.run_now)
    backfill = blocking(Scheduler.backfill)
    cancel = blocking(Scheduler.cancel)
    retry = blocking(Scheduler.retry)
    retry_failed = blocking(Scheduler.retry_failed)
    result = blocking(Scheduler.result)
    count = blocking(Scheduler.count)
    run_queued = blocking(Scheduler.run_queued)
    dismiss = blocking(Scheduler.dismiss)
    wait = blocking(Scheduler.wait)
    schedule = blocking(Scheduler.schedule)
    schedules = blocking(Scheduler.schedules)
    declared = blocking(Scheduler.declared)
    history = blocking(Scheduler.history)
    health = blocking(Scheduler.health)
    next_ticks = blocking(Scheduler.next_ticks)
    outages = blocking(Scheduler.outages)
    redact = blocking(Scheduler.redact)
    send_ping = blocking(Scheduler.send_ping)
    date_in_doubt = blocking(Scheduler.date_in_doubt)
    confirm_date = blocking(Scheduler.confirm_date)
    prune_history = blocking(Scheduler.prune_history)
    migrate = blocking(Scheduler.migrate)
    check_queue = blocking(Scheduler.check_queue)
    sync_queue = blocking(Scheduler.sync_queue)
    stagger_warnings = blocking(Scheduler.stagger_warnings)
    stop = blocking(Scheduler.stop)
