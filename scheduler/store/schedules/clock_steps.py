"""Computes next ticks again after the clock has stepped far back."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from ...database import Instant
from ...log import log
from ...records import NEVER, Row, timing_of
from ..tables import IN_LINE, LOCKED, READABLE, runs, schedules
from .dispatch import set_aside
from .due import BATCH, next_columns

WAIT_OUT = timedelta(hours=3)
"""After a step back of up to this, schedules wait for the clock to catch up, as in Debian's cron."""

s = schedules.c

_AHEAD = (
    schedules.select()
    .where(READABLE, s.computed_at > sa.bindparam("horizon", type_=Instant))
    .limit(sa.literal_column(str(BATCH)))
    .with_for_update(skip_locked=True)
)


def recompute_ahead(connection: sa.Connection, now: datetime) -> bool:
    """Do one batch of the schedules that were computed far in the future; say whether there were any."""
    rows = connection.execute(_AHEAD, {"horizon": now + WAIT_OUT}).all()
    if rows:
        log.warning(
            "clock.stepped_back", by=str(max(row.computed_at for row in rows) - now), schedules=len(rows)
        )
        recompute(connection, rows, now)
    return bool(rows)


def recompute(connection: sa.Connection, rows: Sequence[Row], now: datetime) -> None:
    keys_by_timing = defaultdict(list)
    for row in rows:
        try:
            keys_by_timing[timing_of(row).stepped_back(now)].append(row.key)
        except (ValueError, TypeError) as error:
            set_aside(connection, row.key, error)
    following = sa.func.coalesce(s.upcoming, s.computed_at + sa.literal_column("1"))
    next_tick = sa.case((s.next_tick == NEVER, following), else_=s.next_tick)
    furthest = sa.case((s.replay_until > next_tick, s.replay_until), else_=next_tick)
    paused_at = sa.case((s.paused_at > now, sa.literal(now, Instant)), else_=s.paused_at)
    _unprune(connection, [row.key for row in rows], now)
    # Ticks that did not run lie ahead again, and get another chance.
    theirs = runs.c.schedule.in_([row.key for row in rows])
    connection.execute(runs.delete().where(theirs, runs.c.attempt == 0, runs.c.tick > now))
    connection.execute(runs.update().where(theirs, runs.c.last_tick > now).values(last_tick=now))
    connection.execute(runs.update().where(theirs, LOCKED, runs.c.start_at > now).values(start_at=now))
    connection.execute(runs.update().where(theirs, IN_LINE, runs.c.ready_at > now).values(ready_at=now))

    for timing, keys in keys_by_timing.items():
        connection.execute(
            schedules.update()
            .where(s.key.in_(keys))
            .values(extras=timing.extras, **next_columns(timing.extras, timing.after(now)))
            .values(computed_at=now, replay_until=furthest, paused_at=paused_at)
            .values(stretch_status=None, stretch_start=None)
        )


def _unprune(connection: sa.Connection, keys: list[str], now: datetime) -> None:
    """Back in a gap that the clock had leapt over: the range of pruned ticks must end before that."""
    r = runs.c
    gap = sa.select(sa.func.min(r.tick)).where(
        r.schedule == s.key, r.attempt == 0, r.status + "" == "missed", r.last_tick > now
    )
    start = gap.scalar_subquery()
    spanning = sa.and_(s.key.in_(keys), s.pruned_through > now, s.pruned_through >= start)
    kept = s.pruned_from < start
    connection.execute(
        schedules.update()
        .where(spanning)
        .values(pruned_from=sa.case((kept, s.pruned_from)))
        .values(pruned_through=sa.case((kept, start - sa.literal_column("1"))))
    )
