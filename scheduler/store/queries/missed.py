"""The ticks that an outage cost."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

import sqlalchemy as sa

from ...database import MICROSECOND
from ...database.sql import among
from ...records import Row, readable_timing
from ...timing import COLUMNS, Timing
from ..cluster.outages import Outage
from ..tables import READABLE, runs, schedules

MARGIN = timedelta(seconds=90)
"""A server starts nothing while it drains, nor what a dead one still holds."""
MOST_COUNTED, MOST_COUNTED_IN_ALL = 10_000, 50_000

r, s = runs.c, schedules.c


class Missed(NamedTuple):
    job: str
    schedule: str
    first: datetime
    last: datetime
    ticks: int
    exact: bool
    """If not, there were at least so many."""
    can_run: bool
    """Its schedule still has these ticks."""


def accounted_for(connection: sa.Connection, outage: Outage, jobs: Collection[str]) -> bool:
    """Whether the ledger has all of these jobs' ticks up to the outage's end."""
    due = sa.exists().where(
        READABLE, s.declared.in_([False, True]), s.next_tick <= outage.end, s.job.in_(jobs)
    )
    return not connection.scalar(sa.select(due))


def rows_of(connection: sa.Connection, outage: Outage) -> Sequence[Row]:
    start, end = outage.start - MARGIN, outage.end + MARGIN
    gap = sa.and_(r.attempt == 0, r.last_tick >= outage.start, r.tick <= outage.end)
    waited = sa.and_(r.attempt == 1, r.ended_at.between(outage.end, end), r.tick.between(start, outage.end))
    last = sa.case((r.attempt == 0, r.last_tick), else_=r.tick).label("last")
    timing = s[COLUMNS]
    found = sa.select(r.job, r.schedule, r.tick, last, *timing).outerjoin(schedules, s.key == r.schedule)
    found = found.where(r.status == "missed", r.origin == "tick", gap | waited)
    return connection.execute(found.order_by(r.job + "", r.schedule, r.tick)).all()


def counted(rows: Sequence[Row], outage: Outage) -> list[Missed]:
    """Slow for long gaps, so not for the event loop. A gap may span several outages."""
    found, budget = [], MOST_COUNTED_IN_ALL
    for row in rows:
        timing = readable_timing(row) if row.timezone else None
        since, until = max(row.tick, outage.start - MARGIN), min(row.last, outage.end + MARGIN)
        if timing is None or timing.latest(row.tick) != row.tick:
            found.append(Missed(row.job, row.schedule, since, until, 1, since == until, False))
        elif (first := timing.after(since - MICROSECOND)) and first <= until:
            most = MOST_COUNTED if budget > 0 else 2
            budget -= (ticks := count_ticks(timing, first, until, most)) - 1
            last = timing.latest(until) or first
            found.append(Missed(row.job, row.schedule, first, last, ticks, ticks < most, True))
    return found


def made_up(connection: sa.Connection, gaps: Sequence[Missed]) -> dict[str, Counter[str]]:
    """Each job's backfilled attempts at these ticks, by status."""
    found: dict[str, Counter[str]] = {gap.job: Counter() for gap in gaps}
    if gaps:
        within = r.tick.between(min(gap.first for gap in gaps), max(gap.last for gap in gaps))
        query = sa.select(r.job + "", r.status, sa.func.count()).group_by(r.status, r.job)
        query = query.where(among(r.schedule, "keys"), within, r.origin == "backfill")
        for job, status, count in connection.execute(query, {"keys": {gap.schedule for gap in gaps}}):
            found.setdefault(job, Counter())[status] = count
    return found


def left(gaps: Sequence[Missed], attempts: Counter[str]) -> int:
    """How many of one job's ticks a backfill would still queue, given what `made_up` has found."""
    taken = attempts["succeeded"] + attempts["queued"] + attempts["running"]
    return max(sum(gap.ticks for gap in gaps if gap.can_run) - taken, 0)


@lru_cache(maxsize=1024)
def count_ticks(timing: Timing, first: datetime, last: datetime, most: int) -> int:
    return sum(1 for _ in islice(takewhile(last.__ge__, timing.ticks(first)), most))
