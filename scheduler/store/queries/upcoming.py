"""When a schedule will tick."""

from datetime import datetime
from itertools import islice

import sqlalchemy as sa

from ...errors import InvalidArgument
from ..tables import READABLE, schedules
from .history import list_schedules, timing_now

MOST = 10_000


def next_ticks(connection: sa.Connection, key: str, count: int, after: datetime) -> list[datetime]:
    if not isinstance(count, int) or not 0 <= count <= MOST:
        raise InvalidArgument("count", f"count is {count!r:.80}: use a whole number up to {MOST:,}")
    ticking = any(schedule.next_tick for schedule in list_schedules(connection, [key], None, None, 1))
    timing = timing_now(connection, key) if ticking else None
    return list(islice(timing.ticks(timing.after(after)), count)) if timing else []


def next_stored(connection: sa.Connection) -> list[tuple[datetime, str]]:
    """The tick and key of the stored schedule that is next, if there is one."""
    s = schedules.c
    ticking = sa.select(s.next_tick, s.key).where(
        READABLE, ~s.declared, s.next_tick.is_not(None), s.paused_at.is_(None)
    )
    return [(tick, key) for tick, key in connection.execute(ticking.order_by(s.next_tick).limit(1))]
