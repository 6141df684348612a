"""Schedulers for the mechanics tests, jobs that keep their own record, and the ledger as short lines."""

import asyncio
import socket
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import UTC, datetime, timedelta

import httpx
import pytest
import structlog
import uvicorn

from scheduler import Database, Scheduler, job
from scheduler.testing import crash

MONDAY = datetime(2026, 1, 5, tzinfo=UTC)
MINUTELY, HOURLY, YEARLY = "* * * * *", "0 * * * *", "0 0 1 1 *"
QUIET = {"heartbeat": YEARLY, "prune-history": YEARLY}


class Probe:
    """A job that takes `takes` seconds on its scheduler's clock, then raises `raises` if that is set."""

    def __init__(self, name="tidy", cron=MINUTELY, *, takes=0, raises=None, **options):
        self.takes, self.raises = takes, raises
        self.runs, self.started_at, self.finished = [], [], []
        self.active = self.most_active = 0
        self.job = job(name, cron, **options)(self._work)

    @property
    def ticks(self):
        return [short(run.tick) for run in self.runs]

    @property
    def starts(self):
        return [short(instant) for instant in self.started_at]

    async def _work(self, run):
        self.runs.append(run)
        self.started_at.append(run.scheduler.clock.now())
        self.active += 1
        self.most_active = max(self.most_active, self.active)
        try:
            if self.takes:
                await run.scheduler.clock.sleep(self.takes)
            if self.raises:
                raise self.raises
            self.finished.append(run)
        finally:
            self.active -= 1


class Fleet:
    """Makes schedulers that share only what separate processes would: the database and the queue."""

    def __init__(self, database_url, queue_url, clock):
        self._database_url, self._defaults = database_url, {"queue_url": queue_url, "clock": clock}
        self._schedulers, self._databases = [], []

    def make(self, *jobs, database=None, **options):
        if database is None:
            self._databases.append(database := Database(self._database_url, synced=False))
        jobs = [each.job if isinstance(each, Probe) else each for each in jobs]
        self._schedulers.append(scheduler := Scheduler(database, jobs, **self._defaults | options))
        return scheduler

    async def close(self):
        for scheduler in self._schedulers:
            await crash(scheduler)
        for database in self._databases:
            await database.close()


@pytest.fixture
async def make_scheduler(database_url, queue_url, clock):
    """Takes jobs or probes, and `Scheduler`'s options. A test that leaves a task behind fails."""
    fleet = Fleet(database_url, queue_url, clock)
    yield fleet.make
    await fleet.close()
    if others := asyncio.all_tasks() - {asyncio.current_task()}:
        _, leaked = await asyncio.wait(others, timeout=5)
        assert not leaked


@pytest.fixture
def seldom_renewed(monkeypatch):
    """For long walks with a long lease, where renewals every few seconds would be most of the work."""
    monkeypatch.setattr("scheduler.store.cluster.leases.LONGEST_INTERVAL", 3600)


@pytest.fixture
def start(make_scheduler, clock):
    """`make_scheduler`, started, and with all done that it finds to do at once."""

    async def start(*jobs, **options):
        scheduler = make_scheduler(*jobs, **options)
        await scheduler.start()
        await clock.advance()
        return scheduler

    return start


def short(instant):
    """'06:00', with seconds if it has any, and with the date unless that is the virtual clock's first."""
    day = "" if instant.date() == MONDAY.date() else f"{instant:%Y-%m-%d} "
    return day + instant.strftime("%H:%M:%S" if instant.second else "%H:%M")


def at(time):
    return MONDAY + timedelta(hours=int(time[:2]), minutes=int(time[3:]))


async def ledger(scheduler, key="tidy"):
    """In order of tick: '00:01 failed', '00:01 #2 queued', '00:02..00:09 missed', 'manual succeeded'."""
    records = await scheduler.history(schedule=key, limit=100_000)
    return [_line(record) for record in sorted(records, key=lambda record: (record.tick, record.attempt))]


def _line(record):
    when = "manual" if record.manual else short(record.tick)
    if record.last_tick and record.last_tick != record.tick:
        when += f"..{short(record.last_tick)}"
    return f"{when}{f' #{record.attempt}' if record.attempt > 1 else ''} {record.status}"


async def statuses(scheduler, job):
    """Of a job's attempts, oldest first."""
    return [record.status for record in reversed(await scheduler.history(job, limit=100_000))]


def stubborn(clock, release, name="tidy", cron=None, **options):
    """A job that ignores cancellation until `release` is set."""

    @job(name, cron, **options)
    async def work(run):
        while not release.is_set():
            with suppress(asyncio.CancelledError):
                await clock.wait(release)

    return work


async def problems(scheduler):
    return {problem.key: problem for problem in (await scheduler.health()).problems}


async def execute(scheduler, statement):
    async with scheduler.database.write() as connection:
        result = await connection.execute(statement)
        return result.all() if result.returns_rows else None


async def eventually(ask):
    """For the real clock: the first true answer of a coroutine function."""
    async with asyncio.timeout(30):
        while not (answer := await ask()):
            await asyncio.sleep(0.02)
    return answer


def events(logs, name):
    return [entry for entry in logs if entry["event"] == name]


@pytest.fixture
def scheduler_log():
    with logging_through(capture := structlog.testing.LogCapture()):
        yield capture.entries


@contextmanager
def logging_through(processor):
    before = structlog.get_config()
    structlog.configure(processors=[processor], wrapper_class=structlog.make_filtering_bound_logger("info"))
    try:
        yield
    finally:
        structlog.configure(**before)


@asynccontextmanager
async def serving(app):
    """A client of this app under uvicorn, lifespan and all."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="on"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, task = (
            f"http://127.0.0.1:{listener.getsockname()[1]}",
            asyncio.create_task(server.serve([listener])),
        )
        try:
            async with httpx.AsyncClient(base_url=url, timeout=30, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            await task


class OwnClock:
    """One process's view of the virtual clock: it may be wrong, and the process may freeze."""

    def __init__(self, clock, *, ahead=0):
        self._clock, self._ahead = clock, timedelta(seconds=ahead)
        self._awake = asyncio.Event()
        self._awake.set()

    def __getattr__(self, name):
        return getattr(self._clock, name)

    def freeze(self):
        self._awake.clear()

    def thaw(self):
        self._awake.set()

    def now(self):
        return self._clock.now() + self._ahead

    def timer(self, callback):
        return type(self._clock).timer(self, callback)

    async def wait(self, event, seconds=None, *, poll=False):
        await self._clock.wait(event, seconds, poll=poll)
        if not self._awake.is_set():
            await self._clock.wait(self._awake)
        return event.is_set()

    async def sleep(self, seconds):
        await self.wait(asyncio.Event(), seconds)
