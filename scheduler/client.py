"""The calls that change and read schedules and runs. None needs a started scheduler."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from scheduler import migrations
from scheduler.clock import Clock
from scheduler.database import Database, after_commit
from scheduler.declaration import Job
from scheduler.engine.process import Process
from scheduler.errors import InvalidSchedule, UnknownName
from scheduler.log import log
from scheduler.records import DeclaredJob, RunRecord, Schedule
from scheduler.store import history, one_offs, requests
from scheduler.store.group_commit import GroupCommit
from scheduler.store.one_offs import OneOff
from scheduler.store.schedules import Edits
from scheduler.store.vitals import name_database
from scheduler.timing import Timing
from scheduler.values import Duration, checked_key, encode_args, instant, seconds

T = TypeVar("T")

WAIT_POLL = 0.25
"""Seconds between looks at a run that another process may end."""


class Client:
    """Calls that take a `connection` join that transaction and never commit it."""

    def __init__(self, database: Database, clock: Clock, jobs: Mapping[str, Job]) -> None:
        self.database, self.clock, self.jobs = database, clock, jobs
        self._group_commit = GroupCommit(database)
        self._process: Process | None = None
        self._migrated = False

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
        cron: str | None = None,
        every: Duration | None = None,
        timezone: str | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        jitter: Duration | None = None,
        args: Mapping[str, Any] | None = None,
        paused: bool | None = None,
        connection: AsyncConnection | None = None,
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
        change = partial(
            Edits.put,
            key=checked_key(key),
            job=known.name,
            timing=timing,
            args=encode_args(args),
            paused=paused,
        )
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
        connection: AsyncConnection | None = None,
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
                start or old.start,
                end or old.end,
                old.jitter if jitter is None else jitter,
            ).ticking()

        given = any(each is not None for each in (cron, every, timezone, start, end, jitter))
        edit = partial(Edits.reschedule, key=_name(key), change=change if given else None)
        return _warned(await self._edit(edit, connection))

    async def delete_schedule(self, key: str, *, connection: AsyncConnection | None = None) -> bool:
        """Returns whether there was one. A run that is waiting is called off, and history is kept."""
        return await self._edit(lambda edits: edits.delete(key), connection)

    async def pause(self, key: str, *, connection: AsyncConnection | None = None) -> Schedule:
        """Takes a declared job's name or a stored schedule's key. A run that is waiting is called off."""
        return await self._edit(lambda edits: edits.set_paused(key, True), connection)

    async def resume(self, key: str, *, connection: AsyncConnection | None = None) -> Schedule:
        return await self._edit(lambda edits: edits.set_paused(key, False), connection)

    async def enqueue(
        self,
        job: str | Job,
        args: Mapping[str, Any] | None = None,
        *,
        delay: Duration | None = None,
        at: datetime | None = None,
        key: str | None = None,
        connection: AsyncConnection | None = None,
    ) -> RunRecord:
        """Queue one run: now, after a delay or at an instant. It replaces one that waits under its key."""
        now = self.clock.now()
        run = OneOff(
            self._job(job).name,
            encode_args(args),
            None if key is None else checked_key(key),
            _due(now, delay, at),
        )
        add = partial(one_offs.add, run=run, now=now)
        return run.record(await self._write(add, connection, self._group_commit.transact))

    async def enqueue_many(
        self,
        job: str | Job,
        args: Iterable[Mapping[str, Any] | None],
        *,
        delay: Duration | None = None,
        at: datetime | None = None,
        connection: AsyncConnection | None = None,
    ) -> int:
        """Queue a run for each item of `args`, all or none. Returns how many."""
        name, due = self._job(job).name, _due(self.clock.now(), delay, at)
        if isinstance(args, Mapping | str) or not isinstance(args, Iterable):
            raise InvalidSchedule("args", f"args is {args!r:.80}: use a list, with a mapping for each run")
        encoded = []
        for place, item in enumerate(args):
            try:
                encoded.append(encode_args(item))
            except InvalidSchedule as error:
                raise InvalidSchedule(
                    "args", f"item {place} (args[{place}]): {error}. Nothing was queued"
                ) from None
        await self._write(partial(one_offs.add_many, job=name, args=encoded, due=due), connection)
        return len(encoded)

    async def backfill(
        self,
        key: str | Job,
        start: datetime,
        end: datetime,
        *,
        again: bool = False,
        connection: AsyncConnection | None = None,
    ) -> int:
        """Queue the past ticks in [start, end) that have not succeeded, or `again` all. Returns how many."""
        start, end = instant("start", start), instant("end", end)
        Timing.parse(None, None, "UTC", start, end)
        return await self._edit(
            partial(requests.backfill, key=_name(key), start=start, end=end, again=again), connection
        )

    async def cancel(self, run: int | str, *, connection: AsyncConnection | None = None) -> bool:
        """Takes a run's id or key, or a schedule's key. Says whether anything was waiting or running."""
        return await self._edit(partial(requests.cancel, target=run), connection)

    async def retry(self, run: int, *, connection: AsyncConnection | None = None) -> RunRecord:
        """Queue one more attempt at a run that has ended without success."""
        return await self._edit(partial(requests.retry, run_id=run), connection)

    async def dismiss(self, run: int | str, *, connection: AsyncConnection | None = None) -> int:
        """End the problem of failed one-off runs: one by its id, or all of a job or key. Returns how many."""
        return await self._edit(partial(requests.dismiss, target=run), connection)

    async def wait(self, run: int, timeout: Duration | None = None) -> RunRecord:
        """A run's last attempt, once no other will follow. Raises `TimeoutError`, and the run goes on."""
        limit = float("inf") if timeout is None else seconds("timeout", timeout, zero=True)
        deadline = self.clock.monotonic() + limit
        while True:
            recorded = self._process.loop.recorded if self._process else asyncio.Event()
            async with self.reading() as connection:
                row = await connection.run_sync(history.last_attempt, run)
            if row is None:
                raise UnknownName("run", str(run))
            record, job = RunRecord.from_row(row), self.jobs.get(row.job)
            may_be_retried = record.stuck and record.status == "timed_out" and (job is None or job.retries)
            if record.status not in ("queued", "running") and not may_be_retried:
                return record
            if (left := deadline - self.clock.monotonic()) <= 0:
                raise TimeoutError(f"run {run} is still {record.status} after {limit:g} s")
            idle = (
                (record.start_at - self.clock.now()).total_seconds()
                if self.clock.virtual and record.start_at
                else 0
            )
            await self.clock.wait_out(recorded, min(max(WAIT_POLL, idle), left))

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

    def _job(self, job: str | Job) -> Job:
        name = _name(job)
        if not isinstance(name, str) or name not in self.jobs:
            raise UnknownName("job", name, self.jobs)
        return self.jobs[name]

    async def _edit(self, change: Callable[[Edits], T], connection: AsyncConnection | None) -> T:
        return await self._write(
            lambda joined: change(Edits(joined, self.jobs, self.clock.now())), connection
        )

    async def _write(
        self,
        work: Callable[[sa.Connection], T],
        connection: AsyncConnection | None,
        transact: Callable[..., Any] | None = None,
    ) -> T:
        if connection is not None:
            if not self._migrated:
                await connection.run_sync(migrations.upgrade)
            after_commit(connection, self._look)
            return await connection.run_sync(work)
        await self.migrate()
        result: T = await (transact or self.database.transact)(work)
        self._look()
        return result

    def _look(self) -> None:
        if self._process:
            self._process.loop.look()


def _name(job: str | Job) -> str:
    return job.name if isinstance(job, Job) else job


def _due(now: datetime, delay: Duration | None, at: datetime | None) -> datetime:
    if at is not None and delay is not None:
        raise InvalidSchedule("at", f"at is {at!s:.80} and delay is {delay!r:.80}: give one of the two")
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
