"""Runs a simulation from its first day to its last."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from random import Random
from tempfile import TemporaryDirectory

from mentoring.settings import Settings
from mentoring.simulation.database import ScratchDatabase, Threadless
from mentoring.simulation.hosting import HOUR, Hosting, plan_faults
from mentoring.simulation.journal import Journal
from mentoring.simulation.members import Members
from mentoring.simulation.payouts import Payouts
from mentoring.simulation.server import Server
from scheduler.testing import VirtualClock

START = datetime(2026, 3, 5, tzinfo=UTC)
"""A Thursday, so that even a short run has weekly reports, and New York's change of clocks soon after."""
BOOKINGS_A_DAY = 20
DAY = timedelta(days=1)
CRONS = {"HEARTBEAT": "2 * * * *"}
"""Every five minutes, it would be two thirds of all runs, and nothing that is audited depends on it."""


def simulate(days: int, seed: int, on_progress: Callable[[float], object] = lambda _: None) -> Journal:
    """The same days and seed give the same journal. `on_progress` is told how many days have passed."""
    with TemporaryDirectory(prefix="mentoring-simulation-") as folder:
        # Made here and not loaded, so that no setting of a real site can reach it.
        settings = Settings.model_validate({"data_dir": folder, "secret_key": "simulated", "crons": CRONS})
        return asyncio.run(_live(settings, days, seed, on_progress))


async def _live(settings: Settings, days: int, seed: int, on_progress: Callable[[float], object]) -> Journal:
    asyncio.get_running_loop().set_default_executor(Threadless())
    clock, chance, journal = VirtualClock(START), Random(seed), Journal(START, START + days * DAY)
    # A rolling deploy has two servers.
    databases = [ScratchDatabase(settings.database_url) for _ in range(2)]
    payouts = Payouts()
    new_server = partial(Server, settings, clock, journal, [*databases], payouts.jobs)
    hosting = Hosting(new_server, clock, chance, journal)
    members = Members(hosting, clock, journal)
    lives: list[asyncio.Task[None]] = []

    def book(number: int) -> None:
        lives.append(clock.spawn(members.book(number, Random(f"{seed}:{number}"))))

    for number in range(days * BOOKINGS_A_DAY):
        clock.call_later(chance.uniform(0, days * DAY.total_seconds()), partial(book, number))
    for hour in range(days * 24 + 1):
        clock.call_later(hour * 3600, partial(on_progress, hour / 24))

    await hosting.start()
    try:
        await members.join()
        await payouts.prepare(hosting.platform.context.database)
        for at, fault in plan_faults(chance, START, journal.end):
            await clock.advance_to(max(at, clock.now()))
            await hosting.suffer(fault)
        # The audit expects the server to have caught up with the last fault.
        journal.end = max(journal.end, clock.now() + HOUR)
        await clock.advance_to(journal.end)
        await hosting.watch(0)
        await members.read_bills()
        await members.read_statements(hosting.platform.context.database)
        await payouts.read(hosting.platform.context.database, journal)
    finally:
        ended = [life for life in lives if not life.cancel()]
        await hosting.stop()
        for database in databases:
            await database.close()
    for life in ended:
        life.result()
    return journal
