"""The calls that change and read schedules and runs. None needs a started scheduler."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

import sqlalchemy as sa

from . import migrations
from .clock import Clock
from .database import Database, after_commit
from .database.group_commit import GroupCommit
from .database.joining import HostConnection, Joined, mark_of, require_read_committed
from .declaration import Job
from .engine.process import Process
from .errors import InvalidArgument, InvalidSchedule, UnknownName, of_a_schedule
from .hosts.background import running_loop
from .hosts.unawaited import noting_calls
from .log import log
from .records import DeclaredJob, RunRecord, Schedule
from .store import requests
from .store.queries import history
from .store.queries.vitals import name_database
from .store.runs import one_offs
from .store.runs.one_offs import OneOff
from .store.schedules.edits import Edits
from .timing import Timing
from .values import Duration, checked_key, encode_args, instant, seconds

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncConnection

T = TypeVar("T")

WAIT_POLL = 0.25
"""Seconds between looks at a run that another process may end."""


@noting_calls
class Client:
    """Calls that take a `connection` join that transaction and never commit it."""

    def __init__(self, database: Database, clock: Clock, jobs: Mapping[str, Job]) -> None:
        self.database, self.clock, self.jobs = database, clock, jobs
        self._group_commit = GroupCommit(database)
        self._process: Process | None = None
        self._home: asyncio.AbstractEventLoop | None = None
        """The event loop that it has been started on."""
        self._migrated = self._tables_exist = False
        self._mark: str | None = None

    async def migrate(self) -> None:
        """Create or upgrade the scheduler's tables. Every other call does this when first needed."""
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
        job: str | Job,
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
        known = self._job(job)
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
            key, text = checked_key(key), encode_args(args)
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
        edit = partial(Edits.reschedule, key=name_of(key), change=change if given else None)
        return _warned(await self._edit(edit, connection))

    async def delete_schedule(self, key: str, *, connection: HostConnection | None = None) -> bool:
        """Returns whether there was one. A run that is waiting is called off, and history is kept."""
        return await self._edit(lambda edits: edits.delete(key), connection)

    async def pause(self, key: str | Job, *, connection: HostConnection | None = None) -> Schedule:
        """Takes a declared job's name or a stored schedule's key. A run that is waiting is called off."""
        return await self._edit(lambda edits: edits.set_paused(name_of(key), True), connection)

    async def resume(self, key: str | Job, *, connection: HostConnection | None = None) -> Schedule:
        return await self._edit(lambda edits: edits.set_paused(name_of(key), False), connection)

    async def enqueue(
        self,
        job: str | Job,
        args: Mapping[str, Any] | None = None,
        *,
        delay: Duration | None = None,
        at: datetime | None = None,
        key: str | None = None,
        connection: HostConnection | None = None,
    ) -> RunRecord:
        """Queue one run: now, after a delay or at an instant. It replaces one that waits under its key."""
        now = self.clock.now()
        run = OneOff(
            self._job(job),
            encode_args(args),
            None if key is None else checked_key(key),
            _due(now, delay, at),
        )
        add = partial(one_offs.add, run=run, now=now)
        return run.record(await self._write(add, connection, self._group_commit.transact, sweep=False))

    async def enqueue_many(
        self,
        job: str | Job,
        args: Iterable[Mapping[str, Any] | None],
        *,
        delay: Duration | None = None,
        at: datetime | None = None,
        connection: HostConnection | None = None,
    ) -> int:
        """Queue a run for each item of `args`, all or none. Returns how many."""
        known, due = self._job(job), _due(now := self.clock.now(), delay, at)
        if isinstance(args, Mapping | str) or not isinstance(args, Iterable):
            raise InvalidArgument("args", f"args is {args!r:.80}: use a list, with a mapping for each run")
        encoded = []
        for place, item in enumerate(args):
            try:
                encoded.append(encode_args(item))
            except InvalidArgument as error:
                raise InvalidArgument(
                    "args", f"item {place} (args[{place}]): {error}. Nothing was queued"
                ) from None
        return await self._write(
            partial(one_offs.add_many, job=known, args=encoded, now=now, due=due), connection
        )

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
            partial(requests.backfill, key=name_of(key), start=start, end=end, again=again), connection
        )

    async def cancel(self, run: int | str | Job, *, connection: HostConnection | None = None) -> bool:
        """Takes a run's id or key, or a schedule's key. Says whether anything was waiting or running."""
        return await self._edit(
            partial(requests.cancel, target=run.name if isinstance(run, Job) else run), connection
        )

    async def retry(self, run: int, *, connection: HostConnection | None = None) -> RunRecord:
        """Queue one more attempt at a run that has ended without success."""
        return await self._edit(partial(requests.retry, run_id=run), connection)

    async def dismiss(self, run: int | str | Job, *, connection: HostConnection | None = None) -> int:
        """End the problem of failed one-off runs: one by its id, or all of a job or key. Returns how many."""
        return await self._edit(
            partial(requests.dismiss, target=run.name if isinstance(run, Job) else run), connection
        )

    async def wait(self, run: int, timeout: Duration | None = None) -> RunRecord:
        """A run's last attempt, once no other will follow. Raises `TimeoutError`, and the run goes on."""
        limit = float("inf") if timeout is None else seconds("timeout", timeout, zero=True)
        deadline = self.clock.monotonic() + limit
        while True:
            recorded = self._recorded(self._process)
            async with self.reading() as connection:
                row = await connection.run_sync(history.last_attempt, run)
            if row is None:
                raise UnknownName("run", str(run))
            record = RunRecord.from_row(row)
            if row.ended_at:
                return record
            if (left := deadline - self.clock.monotonic()) <= 0:
                raise TimeoutError(f"run {run} is still {record.status} after {limit:g} s")
            idle = (
                (record.start_at - self.clock.now()).total_seconds()
                if self.clock.virtual and record.start_at
                else 0
            )
            await self.clock.wait_out(recorded, min(max(WAIT_POLL, idle), left))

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
        async with self.reading() as connection:
            return await connection.run_sync(history.list_declared, self.jobs, self.clock.now())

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
        return await self._read(
            lambda on: history.list_runs(on, name_of(job) if job else None, schedule, status, limit, before),
            connection,
        )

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

    def _must_migrate_for(self, joined: Joined) -> bool:
        return not self._tables_exist and not joined.may_hold_sqlites_lock

    async def _join(self, connection: HostConnection) -> Joined:
        if self._must_migrate_for(Joined(connection, self.database.path)):
            await self.migrate()
        joined = Joined(connection, self.database.path, self._mark)
        if not self._tables_exist:
            self._tables_exist = self.database.is_migrated(migrations.VERSIONS, migrations.VERSION_TABLE)
        if not self._tables_exist:
            # In the host's transaction, because any other would wait for that.
            await joined.run(migrations.upgrade)
        return joined

    async def _read(self, work: Callable[[sa.Connection], T], connection: HostConnection | None) -> T:
        if connection is not None:
            return await (await self._join(connection)).run(work)
        async with self.reading() as own:
            return await own.run_sync(work)

    def _job(self, job: str | Job) -> Job:
        name = name_of(job)
        if not isinstance(name, str) or name not in self.jobs:
            raise UnknownName("job", name, self.jobs)
        return self.jobs[name]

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
        transact: Callable[..., Any] | None = None,
        *,
        sweep: bool = True,
    ) -> T:
        if connection is not None:
            if not (joined := await self._join(connection)).blocking:
                after_commit(cast("AsyncConnection", connection), self._sweep if sweep else self._look)
            return await joined.run(work)
        await self.migrate()
        result: T = await (transact or self.database.transact)(work)
        self._look(sweep=sweep)
        return result

    def _sweep(self) -> None:
        self._look(sweep=True)

    def _look(self, *, sweep: bool = False) -> None:
        if (process := self._process) and (home := self._home):
            if home is running_loop():
                process.loop.look(sweep=sweep)
            elif not home.is_closed():
                home.call_soon_threadsafe(partial(process.loop.look, sweep=sweep))

    def _recorded(self, process: Process | None) -> asyncio.Event:
        """Set when the process has written results. Another event loop has to poll."""
        return process.loop.recorded if process and self._home in (None, running_loop()) else asyncio.Event()


def name_of(job: str | Job) -> str:
    return job.name if isinstance(job, Job) else job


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
