"""Keeps a server running, and now and then does to it what hosting does."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from random import Random

from mentoring.mail import Desk, Outcome, Status
from mentoring.simulation.journal import Alarm, Fault, Journal, Outage
from mentoring.simulation.server import REFUSALS, Server
from mentoring.wiring import Platform
from scheduler import AlreadyRunning, Scheduler
from scheduler.testing import VirtualClock

A_WEEK: dict[Fault, int] = {
    "deploy": 3,
    "crash": 14,
    "database": 2,
    "smtp": 2,
    "refusal": 1,
    "full": 1,
    "loop": 1,
    "reports": 1,
    "clock": 1,
}
MINUTE, HOUR, WEEK = timedelta(minutes=1), timedelta(hours=1), timedelta(weeks=1)
QUARTER = 15 * MINUTE


def plan_faults(chance: Random, start: datetime, end: datetime) -> list[tuple[datetime, Fault]]:
    """Each is aimed at the second before a tick, and one a week at the weekly reports."""
    plan: list[tuple[datetime, Fault]] = []
    while start < end:
        for fault, count in A_WEEK.items():
            plan += [(start + chance.randrange(1, WEEK // QUARTER) * QUARTER, fault) for _ in range(count)]
        friday = (start + timedelta(days=(4 - start.weekday()) % 7)).replace(hour=6, minute=1)
        plan.append((friday, chance.choice(["crash", "crash", "database", "smtp"])))
        start += WEEK
    return sorted((at - timedelta(seconds=1), fault) for at, fault in plan if at < end - 6 * HOUR)


class Hosting:
    def __init__(
        self, new_server: Callable[[], Server], clock: VirtualClock, chance: Random, journal: Journal
    ) -> None:
        self._new_server, self._clock, self._chance, self._journal = new_server, clock, chance, journal
        self.server: Server | None = None
        """The one that takes requests."""

    @property
    def platform(self) -> Platform:
        assert self.server
        return self.server.platform

    async def start(self) -> None:
        server = self._new_server()
        await server.start()
        self.server = server

    async def stop(self, *, same_host: bool = False) -> None:
        server, self.server = self.server, None
        if server:
            await server.stop(same_host=same_host)

    async def suffer(self, fault: Fault) -> None:
        assert self.server
        special = {"deploy": self._deploy, "loop": self._loop, "clock": self._start_years_ahead}
        since = await (special[fault](self.server) if fault in special else self._fail(self.server, fault))
        self._journal.outages.append(Outage(fault, since, self._clock.now()))
        await self.watch(QUARTER.total_seconds())
        await self._tidy_up(since)
        await self._run_reports_again(self.platform.scheduler)

    async def watch(self, seconds: float, server: Server | None = None) -> None:
        """Let time pass, and note what health says: soon, and then ever less often."""
        step = 20.0
        while True:
            await self._clock.advance(passed := min(step, seconds))
            if watched := server or self.server:
                now, health = self._clock.now(), await watched.platform.scheduler.health()
                self._journal.alarms += [Alarm(problem.key, now, now) for problem in health.problems]
            seconds, step = seconds - passed, min(step * 6, 1800)
            if seconds <= 0:
                return

    async def _tidy_up(self, since: datetime) -> None:
        """Note the outages that were recorded, and dismiss mail, so that no old problem covers a new harm."""
        context = self.platform.context
        recorded = await self.platform.scheduler.outages(since, self._clock.now())
        self._journal.alarms += [Alarm("outage", each.start, each.end) for each in recorded]
        for status in (Status.UNCONFIRMED, Status.DROPPED):
            await Desk(context.outbox).dismiss_all(status)

    async def _run_reports_again(self, scheduler: Scheduler) -> None:
        """As a worried operator would, who cannot tell which of them went out."""
        for schedule in self._chance.sample(await scheduler.schedules(search="report-"), 5):
            with suppress(AlreadyRunning):
                await scheduler.run_now(schedule.key)

    async def _deploy(self, old: Server) -> datetime:
        # The tick comes after one second, so the old server may be stopped with its mail half sent.
        await self._clock.advance(self._chance.uniform(0.5, 1.5))
        if self._chance.random() < 0.5:
            await self.stop()
            since = self._clock.now()
            await self._clock.advance(self._chance.uniform(5, 120))
            await self.start()
            return since
        # A rolling deploy: both run side by side, and the old one keeps the sender and the requests.
        new = self._new_server()
        await new.start()
        await self._clock.advance(self._chance.uniform(1, 20) * MINUTE)
        self.server = new
        await old.stop()
        return self._clock.now()

    async def _loop(self, server: Server) -> datetime:
        """Killed and started again on one host, several times a minute."""
        since = self._clock.now()
        for _ in range(self._chance.randint(10, 30)):
            assert self.server
            self.server.strike("crash")
            await self.stop(same_host=True)
            await self._clock.advance(self._chance.uniform(1, 5))
            await self.start()
            await self.watch(self._chance.uniform(5, 20))
        return since

    async def _start_years_ahead(self, server: Server) -> datetime:
        """Members stay away meanwhile, and nobody confirms the date."""
        await self.stop()
        since, wrong = self._clock.now(), self._new_server()
        await wrong.start(ahead=timedelta(days=3 * 365))
        await self.watch(self._chance.uniform(60, 2 * 3600), wrong)
        await wrong.stop()
        await self.start()
        return since

    async def _fail(self, server: Server, fault: Fault) -> datetime:
        chance = self._chance
        server.smtp_refusal = chance.choice([Outcome.DEFERRED, Outcome.OUR_FAULT])
        server.refusal = chance.choice(REFUSALS)
        server.arm(fault, chance.choice(["write", "transact", "transmit"]), chance.randint(1, 6))
        if not await self._clock.wait_out(server.struck, 2 * 3600):
            server.strike(fault)
        if fault == "crash":
            await self.stop(same_host=chance.random() < 0.5)
        long = chance.random() < (0.1 if fault == "crash" else 0.5)
        # Long enough for the reports of many zones to fall due.
        await self.watch(9 * 3600 if fault == "reports" else chance.uniform(0, 2 * 3600 if long else 120))
        if fault == "crash":
            await self.start()
        else:
            server.fault = None
        return server.struck_at
