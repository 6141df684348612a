"""The calls that change and read schedules and runs. None needs a started scheduler."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

import sqlalchemy as sa

from . import migrations
from .clock import Clock
from .database import Database, after_commit
from .database.joining import HostConnection, Joined, mark_of, require_read_committed
from .database.lending import refuse_a_second_transaction
from .declaration import Call, Job
from .engine.containment import at_work
from .engine.process import Process
from .errors import InvalidArgument, InvalidSchedule, RunFailed, UnknownName, of_a_schedule
from .hosts.background import running_loop
from .hosts.importing import end_a_scripts_import, refuse_to_queue_on_import
from .hosts.tracing import current_trace
from .hosts.unawaited import noting_calls
from .log import log
from .outcomes import failure_of, value_of
from .records import DeclaredJob, Row, RunRecord, Schedule
from .registry import Jobs
from .store import requests
from .store.queries import history
from .store.queries.steps import with_steps
from .store.queries.vitals import name_database
from .store.queries.waiting import explained
from .store.runs import inserts, one_offs
from .store.runs.one_offs import Placing
from .store.schedules.edits import Edits
from .timing import Timing
from .values import Duration, checked_key, checked_name, checked_priority, instant, seconds

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncConnection

T = TypeVar("T")

WAIT_POLL = 0.25
"""Seconds between looks at a run that another process may end."""


@noting_calls
class Client:
    """Calls that take a `connection` join that transaction and never commit it."""

    def __init__(self, database: Database, clock: Clock, jobs: Jobs) -> None:
        self.database, self.clock, self.jobs = database, clock, jobs
        self._process: Process | None = None
        self._commands: list[Process] = []
        """Those of `run_queued`."""
        self._home: asyncio.AbstractEventLoop | None = None
        """The event loop that it has been started on."""
        self._migrated = self._tables_exist = False
        self._mark: str | None = None

    async def migrate(self) -> None:
        """Create or upgrade the scheduler's tables. Every other call does this when first needed."""
        end_a_scripts_import()
        if not self._migrated:
            await self.database.migrate(migrations.VERSIONS, migrations.VERSION_TABLE)
            await self.database.transact(partial(name_database, now=self.clock.now()))
            if not self.database.path:
                await self.database.transact(migrations.keep_private)
                self._mark = await self.database.transact(mark_of)
            self._migrated = self._tables_exist = True

    async def put_schedule(
        self,
        key: str,
        *,
        job: str | Job | Call,
        cron: str | None = None,
        every: Duration | None = None,
        timezone: str | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        jitter: Duration | None = None,
        args: Mapping[str, Any] | None = None,
        paused: bool | None = None,
        connection: HostConnection | None = None,
    ) -> Schedule:
        """Create or replace a stored schedule, by default in its job's zone. `paused=None` keeps that."""
        known, args = self._call(job, args)
        if not known.timing:
            start, end, jitter = (
                start or known.start,
                end or known.end,
                known.jitter if jitter is None else jitter,
            )
        timezone = (known.timing or known).timezone if timezone is None else timezone
        timing = Timing.parse(cron, every, timezone, start, end, jitter).ticking()
        if paused not in (None, True, False):
            raise InvalidSchedule("paused", f"paused is {str(paused)[:80]!r}: use True or False")
        with of_a_schedule():
            key, text = checked_key(key), known.signature.encode(args)
        change = partial(Edits.put, key=key, job=known.name, timing=timing, args=text, paused=paused)
        return _warned(await self._edit(change, connection))

    async def reschedule(
        self,
        key: str | Job,
        *,
        cron: str | None = None,
        every: Duration | None = None,
        timezone: str | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        jitter: Duration | None = None,
        connection: HostConnection | None = None,
    ) -> Schedule:
        """Change when a declared job or a stored schedule ticks. What is not given stays as it is.

        It holds in every process and across deploys. With nothing given, a job goes back to its code.
        """

        def change(old: Timing) -> Timing:
            kept = cron is None and every is None
            return Timing.parse(
                old.cron.expression if kept and old.cron else cron,
                old.every if kept else every,
                old.timezone if timezone is None else timezone,
                start or old.start_in(timezone),
                end or old.end,
                old.jitter if jitter is None else jitter,
            ).ticking()

        given = any(each is not None for each in (cron, every, timezone, start, end, jitter))
        edit = partial(Edits.reschedule, key=self.jobs.today(key), change=change if given else None)
        return _warned(await self._edit(edit, connection))

    async def delete_schedule(self, key: str, *, connection: HostConnection | None = None) -> bool:
        """Returns whether there was one. A run that is waiting is called off, and history is kept."""
        return await self._edit(lambda edits: edits.delete(key), connection)

    async def pause(self, key: str | Job, *, connection: HostConnection | None = None) -> Schedule:
        """Takes a job's name, and holds all its runs, or a stored schedule's key. Ticks are passed over."""
        return await self._edit(lambda edits: edits.set_paused(self.jobs.today(key), True), connection)

    async def resume(self, key: str | Job, *, connection: HostConnection | None = None) -> Schedule:
        return await self._edit(lambda edits: edits.set_paused(self.jobs.today(key), False), connection)

    async def enqueue(
        self,
        job: str | Job | Call,
        args: Mapping[str, Any] | None = None,
        *,
        delay: Duration | None = None,
        at: datetime | None = None,
        key: str | None = None,
        replace: bool = True,
        priority: int | None = None,
        queue: str | None = None,
        connection: HostConnection | None = None,
    ) -> RunRecord:
        """Queue one run: now, after a delay or at an instant.

        It replaces the job's run that waits under its key. Without `replace` that stays, and is returned.
        """
        known, args = self._call(job, args)
        if key is None and not replace:
            raise InvalidArgument(
                "replace", "replace is False, and there is no key to keep a run by: give key"
            )
        text, key = known.signature.encode(args), None if key is None else checked_key(key)
        placing = self._placing(delay, at, priority, queue)
        add = partial(one_offs.add, job=known, args=text, placing=placing, key=key, replace=replace)
        return await self._write(add, connection, one_run=True, single=key is None)

    async def enqueue_many(
        self,
        job: str | Job | Iterable[Call],
        args: Iterable[Mapping[str, Any] | None] | None = None,
        *,
        delay: Duration | None = None,
        at: datetime | None = None,
        priority: int | None = None,
        queue: str | None = None,
        connection: HostConnection | None = None,
    ) -> int:
        """Queue these calls, or a run of one job for each item of `args`: all or none. Returns how many."""
        placing = self._placing(delay, at, priority, queue)
        one = self.jobs.named(job) if isinstance(job, str | Job) else None
        field, items, each = (
            ("args", args, "a mapping for each run") if one else ("job", job, "job.with_args(...)")
        )
        if isinstance(items, Mapping | str) or not isinstance(items, Iterable) or not (one or args is None):
            raise InvalidArgument(field, f"{field} is {items!r:.80}: use a list, with {each}")
        encoded = []
        for place, item in enumerate(cast("Iterable[Any]", items)):
            try:
                if not one and not isinstance(item, Call):
                    raise InvalidArgument(field, f"{item!r:.80} is not a call: use job.with_args(...)")
                known, given = (one, item) if one else self._call(item, None)
                encoded.append((known, known.signature.encode(given)))
            except InvalidArgument as error:
                where = f"item {place} (args[{place}])" if one else f"item {place}"
                raise InvalidArgument(
                    field if one else error.field, f"{where}: {error}. Nothing was queued"
                ) from None
        return await self._write(partial(one_offs.add_many, calls=encoded, placing=placing), connection)

    async def backfill(
        self,
        key: str | Job,
        start: datetime,
        end: datetime,
        *,
        again: bool = False,
        connection: HostConnection | None = None,
    ) -> int:
        """Queue the past ticks in [start, end) that have not succeeded, or `again` all. Returns how many."""
        start, end = instant("start", start), instant("end", end)
        Timing.parse(None, None, "UTC", start, end)
        return await self._edit(
            partial(requests.backfill, key=self.jobs.today(key), start=start, end=end, again=again),
            connection,
        )

    async def cancel(
        self,
        run: int | str | Job | None = None,
        *,
        job: str | Job | None = None,
        connection: HostConnection | None = None,
    ) -> bool:
        """Takes a run's id or key, a schedule's key, or with `job` all its runs.

        Says whether there was any.
        """
        if (run is None) == (job is None):
            raise InvalidArgument("run", f"run is {run!r:.80} and job is {job!r:.80}: give one of the two")
        target = run.name if isinstance(run, Job) else run
        name = None if job is None else self.jobs.today(job)
        return await self._edit(partial(requests.cancel, target=target, job=name), connection)

    async def retry(self, run: int, *, connection: HostConnection | None = None) -> RunRecord:
        """Queue one more attempt at a run that has ended without success."""
        return await self._edit(partial(requests.retry, run_id=run), connection)

    async def retry_failed(self, job: str | Job) -> int:
        """Retry each of a job's one-off and backfilled runs that has failed for good. Returns how many."""
        batch = partial(
            requests.retry_failed,
            job=self.jobs.named(job).name,
            until=await self._read(inserts.last_id, None),
        )
        count, after = 0, 0
        while True:
            more, last = await self._edit(partial(batch, after=after), None)
            if last is None:
                return count
            count, after = count + more, last

    async def dismiss(self, run: int | str | Job, *, connection: HostConnection | None = None) -> int:
        """End the problem of failed one-off runs: one by its id, or all of a job or key. Returns how many."""
        return await self._edit(
            partial(requests.dismiss, target=run.name if isinstance(run, Job) else run), connection
        )

    async def wait(self, run: int, timeout: Duration | None = None) -> RunRecord:
        """A run's last attempt, once no other will follow. Raises `TimeoutError`, and the run goes on."""
        row = await self._last_attempt(run, timeout)
        return (await self._read(partial(with_steps, records=[RunRecord.from_row(row)]), None))[0]

    async def result(self, run: int, timeout: Duration | None = None) -> Any:
        """What a run has returned, as its function is annotated.

        It waits as `wait` does, or raises `RunFailed`.
        """
        row = await self._last_attempt(run, timeout)
        if row.status != "succeeded":
            raise RunFailed(failure_of(record := RunRecord.from_row(row)), record)
        return value_of(self.jobs.find(row.job), run, row.result, row.note)

    async def count(
        self,
        job: str | Job | None = None,
        *,
        status: str | None = None,
        connection: HostConnection | None = None,
    ) -> int:
        """How many rows `history` would give."""
        return await self._read(
            partial(history.count_runs, jobs=self._names(job) if job else None, status=status), connection
        )

    async def schedule(self, key: str, *, connection: HostConnection | None = None) -> Schedule | None:
        return next(iter(await self.schedules([key], connection=connection)), None)

    async def schedules(
        self,
        keys: Iterable[str] | None = None,
        *,
        search: str | None = None,
        after: str | None = None,
        limit: int = 50,
        connection: HostConnection | None = None,
    ) -> list[Schedule]:
        """The schedules of these keys or, without any, a page of the stored ones. In order of key."""
        return await self._read(lambda on: history.list_schedules(on, keys, search, after, limit), connection)

    async def declared(self) -> list[DeclaredJob]:
        return await self._read(partial(history.list_declared, jobs=self.jobs, now=self.clock.now()), None)

    async def history(
        self,
        job: str | Job | None = None,
        *,
        schedule: str | None = None,
        status: str | None = None,
        limit: int = 50,
        before: int | None = None,
        connection: HostConnection | None = None,
    ) -> list[RunRecord]:
        """The ledger, newest first. For the next page, pass the last record's id as `before`."""
        name, *former = self._names(job) if job else [""]

        def read(on: sa.Connection) -> list[RunRecord]:
            found = history.list_runs(on, name or None, schedule, status, limit, before, former)
            return with_steps(on, explained(on, found, self.clock.now()))

        return await self._read(read, connection)

    @asynccontextmanager
    async def reading(self, connection: AsyncConnection | None = None) -> AsyncIterator[AsyncConnection]:
        """A connection on which the scheduler's tables exist."""
        if connection is None:
            await self.migrate()
            async with self.database.read() as own:
                yield own
            return
        await self._join(connection)
        yield connection

    def _has_tables(self) -> bool:
        """It takes no lock."""
        self._tables_exist = self._tables_exist or self.database.is_migrated(
            migrations.VERSIONS, migrations.VERSION_TABLE
        )
        return self._tables_exist

    def _must_migrate_for(self, joined: Joined) -> bool:
        return not self._tables_exist and not joined.may_hold_sqlites_lock

    async def _join(self, connection: HostConnection) -> Joined:
        if self._must_migrate_for(Joined(connection, self.database.path)):
            await self.migrate()
        joined = Joined(connection, self.database.path, self._mark)
        if not self._has_tables():
            # In the host's transaction, because any other would wait for that.
            await joined.run(migrations.upgrade)
        return joined

    async def _read(self, work: Callable[[sa.Connection], T], connection: HostConnection | None) -> T:
        if connection is not None:
            return await (await self._join(connection)).run(work)
        async with self.reading() as own:
            return await own.run_sync(work)

    def _names(self, job: str | Job) -> list[str]:
        name = self.jobs.today(job)
        return [name, *(self.jobs[name].aliases if name in self.jobs else ())]

    def _call(
        self, job: str | Job | Call, args: Mapping[str, Any] | None
    ) -> tuple[Job, Mapping[str, Any] | None]:
        if not isinstance(job, Call):
            return self.jobs.named(job), args
        if args is not None:
            raise InvalidArgument("args", f"args is {args!r:.80}, beside with_args(...): give one of the two")
        return self.jobs.named(job.job), job.args

    def _placing(
        self, delay: Duration | None, at: datetime | None, priority: int | None, queue: str | None
    ) -> Placing:
        refuse_to_queue_on_import()
        now = self.clock.now()
        priority = None if priority is None else checked_priority(priority)
        queue = None if queue is None else checked_name("queue", queue)
        return Placing(now, _due(now, delay, at), priority, queue, current_trace())

    async def _last_attempt(self, run: int, timeout: Duration | None) -> Row:
        limit = float("inf") if timeout is None else seconds("timeout", timeout, zero=True)
        began, waiter = self.clock.monotonic(), at_work.get()
        deadline, backs_off = began + limit, bool(waiter and self.clock.virtual)
        async with AsyncExitStack() as meanwhile:
            while True:
                recorded = self._recorded(self._process or next(iter(self._commands), None))
                if (row := await self._read(partial(history.last_attempt, run_id=run), None)) is None:
                    raise UnknownName("run", str(run))
                if row.ended_at:
                    return row
                if (left := deadline - self.clock.monotonic()) <= 0:
                    raise TimeoutError(
                        f"run {run} is still {RunRecord.from_row(row).status} after {limit:g} s"
                    )
                if waiter:
                    await meanwhile.enter_async_context(waiter._setting.without_slot(waiter))
                    waiter = None
                idle = (row.ready_at - self.clock.now()).total_seconds() if self.clock.virtual else 0
                if row.status == "running" or row.blocked_by:
                    idle = self.clock.quiet_for()
                if backs_off:
                    # Its own process tells it of the end, and virtual hours would be thousands of looks.
                    idle = max(idle, (self.clock.monotonic() - began) / 20)
                await self.clock.wait_out(recorded, min(max(WAIT_POLL, idle), left))

    async def _edit(self, change: Callable[[Edits], T], connection: HostConnection | None) -> T:
        def work(joined: sa.Connection) -> T:
            if connection is not None:
                require_read_committed(joined)
            return change(Edits(joined, self.jobs, self.clock.now()))

        return await self._write(work, connection)

    async def _write(
        self,
        work: Callable[[sa.Connection], T],
        connection: HostConnection | None,
        *,
        one_run: bool = False,
        single: bool = False,
    ) -> T:
        """Work that queues `one_run` may share a commit, and needs no sweep. `single` is one statement."""
        if connection is not None:
            if not (joined := await self._join(connection)).blocking:
                after_commit(cast("AsyncConnection", connection), self._look if one_run else self._sweep)
            return await joined.run(work)
        refuse_a_second_transaction()
        await self.migrate()
        if single and not self.database.path:
            result = await self.database.autocommit(work)
        else:
            result = await (self.database.transact_shared if one_run else self.database.transact)(work)
        self._look(sweep=not one_run)
        return result

    def _sweep(self) -> None:
        self._look(sweep=True)

    def _look(self, *, sweep: bool = False) -> None:
        for process in filter(None, (self._process, *self._commands)):
            process.look(sweep=sweep)

    def _recorded(self, process: Process | None) -> asyncio.Event:
        """Set when the process has written results. Another event loop has to poll."""
        return process.loop.recorded if process and process.home is running_loop() else asyncio.Event()


def _due(now: datetime, delay: Duration | None, at: datetime | None) -> datetime:
    if at is not None and delay is not None:
        raise InvalidArgument("at", f"at is {at!s:.80} and delay is {delay!r:.80}: give one of the two")
    if at is not None:
        return max(instant("at", at), now)
    if (
        delay is None
        or (isinstance(delay, timedelta) and delay < timedelta())
        or (isinstance(delay, int | float) and delay < 0)
    ):
        return now
    return now + timedelta(seconds=seconds("delay", delay, zero=True))


def _warned(schedule: Schedule) -> Schedule:
    if schedule.warning:
        log.warning("schedule.doubtful", schedule=schedule.key, advice=schedule.warning)
    return schedule
