"""How many ticks a gap in the ledger has, and how many of them a backfill has made up."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from ...database.sql import among
from ...records import RunRecord, readable_timing
from ...timing import Timing
from ..tables import runs, schedules
from .missed import count_ticks

r, s, _its = runs.c, schedules.c, runs.alias("its").c
_ticks = sa.select(sa.func.count(_its.tick.distinct())).where(
    _its.schedule == r.schedule, _its.tick.between(r.tick, r.last_tick), _its.origin + "" == "backfill"
)
_done = _its.status + "" == "succeeded"
_BACKFILLED = sa.select(
    r.id,
    _ticks.where(_done).scalar_subquery(),
    _ticks.where(_done | _its.ended_at.is_(None)).scalar_subquery(),
).where(among(r.id, "ids"))


class Tally(NamedTuple):
    done: int
    queued: int
    left: int | None
    """The ticks that a backfill would queue. None if the schedule no longer has them."""
    exact: bool = True
    """If not, more are left."""


class Gap(NamedTuple):
    first: datetime
    last: datetime
    timing: Timing | None
    done: int
    taken: int

    def tally(self, most: int) -> Tally:
        """Counts up to so many that are left. That is slow for a long gap, so not for the event loop."""
        first, last, timing, done, taken = self
        if timing is None or any(timing.latest(tick) != tick for tick in (first, last)):
            return Tally(done, taken - done, None)
        left = max(count_ticks(timing, first, last, taken + most + 1) - taken, 0)
        return Tally(done, taken - done, min(left, most), left <= most)


def gaps_among(connection: sa.Connection, records: Sequence[RunRecord]) -> dict[int, Gap]:
    """By id."""
    if not (gaps := {each.id: each for each in records if not each.attempt}):
        return {}
    keys = {"keys": {each.schedule for each in gaps.values()}}
    rows = connection.execute(schedules.select().where(among(s.key, "keys")), keys)
    timings = {row.key: readable_timing(row) for row in rows}
    return {
        run: Gap((gap := gaps[run]).tick, gap.last_tick or gap.tick, timings.get(gap.schedule), done, taken)
        for run, done, taken in connection.execute(_BACKFILLED, {"ids": [*gaps]})
    }
