"""What an outage cost, and the one notice that says so."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from ..database import Database
from ..errors import describe_error
from ..problem import Loss, LossCheck, Problem
from ..store.cluster.outages import Outage
from ..store.queries import missed
from ..store.queries.missed import Missed
from .verdict import CHECK_TIMEOUT

LONGEST_WAIT = timedelta(minutes=1)
"""For the ledger to have an outage's ticks."""


class Cost(NamedTuple):
    missed: dict[str, list[Missed]]
    """By job."""
    losses: list[Loss]


async def cost_of(database: Database, outage: Outage, checks: Sequence[LossCheck]) -> Cost:
    async with database.read() as connection:
        rows = await connection.run_sync(missed.rows_of, outage)
    by_job = defaultdict(list)
    for gap in await asyncio.to_thread(missed.counted, rows, outage):
        by_job[gap.job].append(gap)
    return Cost(dict(by_job), [await _contained(check, outage) for check in checks])


async def notice_of(
    database: Database, outage: Outage, jobs: Collection[str], checks: Sequence[LossCheck], now: datetime
) -> Problem | None:
    """None while it is too early to say what was missed."""
    async with database.read() as connection:
        if now < outage.end + LONGEST_WAIT and not await connection.run_sync(
            missed.accounted_for, outage, jobs
        ):
            return None
    cost = await cost_of(database, outage, checks)
    until = f"{outage.end:%H:%M}" if outage.end.date() == outage.start.date() else f"{outage.end:%F %H:%M}"
    ticks = ", ".join(f"{job} ({how_many(gaps)})" for job, gaps in cost.missed.items())
    sentences = (
        f"Outage of {_length(outage.seconds)}, from {outage.start:%F %H:%M} to {until} UTC.",
        outage.why,
        *(loss.summary for loss in cost.losses),
        f"Missed ticks: {ticks}." if ticks else "No tick was missed.",
    )
    advice = f"Its page in the dashboard, outages/{outage.id}, lists what was lost and can run the gaps."
    return Problem(f"outage:{outage.id}", " ".join(sentences), advice, page=f"/outages/{outage.id}")


def how_many(gaps: Sequence[Missed]) -> str:
    return f"{sum(gap.ticks for gap in gaps):,}{'' if all(gap.exact for gap in gaps) else ' or more'}"


def _length(seconds: float) -> str:
    units = (("days", 86_400), ("hours", 3_600), ("minutes", 60))
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), ("seconds", 1))
    count = max(int(seconds / size), 1)
    return f"{count:,} {name if count > 1 else 'second'}"


async def _contained(check: LossCheck, outage: Outage) -> Loss:
    try:
        async with asyncio.timeout(CHECK_TIMEOUT):
            loss = await check(outage.start, outage.end)
        return Loss(str(loss.summary), list(loss.items))
    except (Exception, SystemExit) as error:
        return Loss(f"What else was lost is not known: {describe_error(error)}.")
