"""Computes next ticks again after the clock has stepped far back."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from ...database import Instant
from ...database.prepared import Prepared
from ...log import log
from ...records import Row, timing_of
from ..tables import READABLE, READY, runs, schedules, steps
from .dispatch import set_aside
from .due import BATCH

WAIT_OUT = timedelta(hours=3)
"""After a step back of up to this, schedules wait for the clock to catch up, as in Debian's cron."""

r, s = runs.c, schedules.c
_AHEAD = Prepared(
    f"SELECT key FROM scheduler_schedules WHERE {READABLE} AND computed_at > :horizon ORDER BY computed_at "
    f"LIMIT {BATCH} FOR UPDATE SKIP LOCKED"
)


def recompute_ahead(connection: sa.Connection, now: datetime) -> bool:
    """Do one batch of the schedules that were computed far in the future; say whether there were any."""
    if keys := [key for (key,) in _AHEAD(connection, horizon=now + WAIT_OUT)]:
        rows = connection.execute(schedules.select().where(s.key.in_(keys)).order_by(s.computed_at)).all()
        log.warning("clock.stepped_back", by=str(rows[-1].computed_at - now), schedules=len(rows))
        recompute(connection, rows, now)
    return bool(keys)


def recompute(connection: sa.Connection, rows: Sequence[Row], now: datetime) -> None:
    keys_by_timing = defaultdict(list)
    for row in rows:
        try:
            keys_by_timing[timing_of(row).stepped_back(now)].append(row.key)
        except (ValueError, TypeError) as error:
            set_aside(connection, row.key, error)
    next_tick = sa.func.coalesce(s.next_tick, s.computed_at + sa.literal_column("1"))
    furthest = sa.case((s.replay_until > next_tick, s.replay_until), else_=next_tick)
    paused_at = sa.case((s.paused_at > now, sa.literal(now, Instant)), else_=s.paused_at)
    # Ticks that did not run lie ahead again, and get another chance.
    theirs = r.schedule.in_([row.key for row in rows])
    connection.execute(runs.delete().where(theirs, r.attempt == 0, r.tick > now))
    connection.execute(runs.update().where(theirs, r.last_tick > now).values(last_tick=now, ended_at=now))
    connection.execute(
        runs.update().where(theirs, r.status + "" == "queued", r.ready_at > now).values(ready_at=now)
    )
    if any(row.declared for row in rows):
        _sleep_anew(connection, now)
    for timing, keys in keys_by_timing.items():
        connection.execute(
            schedules.update()
            .where(s.key.in_(keys))
            .values(counted_from=timing.columns["counted_from"], next_tick=timing.after(now), computed_at=now)
            .values(replay_until=furthest, paused_at=paused_at, gap_status=None, gap_start=None)
        )


def _sleep_anew(connection: sa.Connection, now: datetime) -> None:
    """Forget the sleeps that began under the wrong clock, and wake their runs to begin them again."""
    ahead = (steps.c.kind == "sleep", steps.c.started_at > now + WAIT_OUT)
    theirs = sa.func.coalesce(r.first_id, r.id).in_(sa.select(steps.c.run).where(*ahead))
    connection.execute(runs.update().where(READY, theirs).values(ready_at=now))
    connection.execute(steps.delete().where(*ahead))
