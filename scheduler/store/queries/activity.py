"""What jobs did over time, for the dashboard's pictures."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache

import sqlalchemy as sa

from ...database import MICROSECOND, Instant, micros
from ...database.sql import among, joined
from ...records import Row
from ..runs.results import BUCKET
from ..tables import ENDINGS, runs, tallies
from .latest import latest
from .sequels import WENT_ON
from .summaries import total

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
MOST_GAPS = 300
MOST_UNITED = 490
"""SQLite unites at most 500 queries."""

r, t = runs.c, tallies.c
_start, _now = (sa.bindparam(name, type_=Instant) for name in ("start", "now"))
_slot = sa.type_coerce(t.bucket - _start, sa.BigInteger) // (BUCKET // MICROSECOND)
_ENDED = (
    sa.select(t.job, t.status, joined(sa.cast(_slot, sa.Text)))
    .where(among(t.job, "names"), t.bucket.between(_start, _now))
    .group_by(t.job, t.status)
)
_minute = (sa.type_coerce(r.tick - _start, sa.BigInteger) // (MINUTE // MICROSECOND)).label("minute")
_MINUTES = (
    sa.select(r.schedule, r.status, _minute)
    .where(among(r.schedule, "names"), r.tick.between(_start, _now), (r.status + "").in_(ENDINGS), ~WENT_ON)
    .distinct()
)


def minutes(
    connection: sa.Connection, declared: Sequence[str], start: datetime, now: datetime
) -> Sequence[Row]:
    """Each job, status and minute from `start` in which a tick ended so. It reads the ledger."""
    return connection.execute(_MINUTES, {"names": declared, "start": start, "now": now}).all()


def buckets(
    connection: sa.Connection, jobs: Sequence[str], start: datetime, now: datetime
) -> Iterator[tuple[str, str, set[int]]]:
    """Each job and status, with the buckets in which a run ended so, counted from `start`."""
    for name, status, taken in connection.execute(_ENDED, {"names": jobs, "start": start, "now": now}):
        yield name, status, set(map(int, taken.split(",")))


def gaps(
    connection: sa.Connection, jobs: Sequence[str], declared: tuple[str, ...], start: datetime, now: datetime
) -> Sequence[Row]:
    """Each one's job, status, first tick and last tick."""
    # Those of stored schedules. Not `paused`: one that is off says nothing about its job.
    stored = latest(connection, jobs, ["skipped", "missed"], ["tick"], most=MOST_GAPS)[: 2 * MOST_GAPS]
    return connection.execute(
        _gaps(declared), {"names": jobs, "start": start, "now": now, "ids": stored}
    ).all()


def by_hour(connection: sa.Connection, job: str, start: datetime, hours: int) -> Sequence[Row]:
    """Each hour's number from `start`, its attempts, and their total duration and lateness."""
    slot = ((sa.type_coerce(t.bucket, sa.BigInteger) - micros(start)) // (HOUR // MICROSECOND)).label("slot")
    return connection.execute(
        sa.select(slot, total(t.runs), total(t.duration_ms), total(t.lateness_ms))
        .where(t.job == job, t.bucket >= start, t.bucket < start + hours * HOUR)
        .group_by("slot")
    ).all()


@lru_cache(maxsize=64)
def _gaps(declared: tuple[str, ...]) -> sa.Executable:
    """Ticks that did not run are in no tally, so the ledger is read, by its indexes and within bounds."""
    ids = sa.select(r.id)
    within = ids.where(r.schedule.in_(declared), r.attempt == 0, r.tick.between(_start, _now))
    parts = [within.order_by(r.tick.desc()).limit(10 * MOST_GAPS)]
    # A gap that began before the picture is among the last rows before it.
    before = ids.where(r.tick < _start).order_by(r.tick.desc()).limit(20)
    parts += [before.where(r.schedule == name) for name in declared[:MOST_UNITED]]
    parts.append(ids.where(among(r.id, "ids")))
    found = sa.union_all(*(sa.select(part.subquery()) for part in parts))
    gap = sa.select(r.job, r.status, r.tick, r.last_tick).where(
        r.id.in_(found), r.attempt == 0, r.last_tick >= _start
    )
    return gap.where(among(r.job + "", "names"))
