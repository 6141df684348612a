"""When a schedule will tick."""

from datetime import datetime
from itertools import islice

import sqlalchemy as sa

from .history import list_schedules, timing_now

MOST = 10_000


def next_ticks(connection: sa.Connection, key: str, count: int, after: datetime) -> list[datetime]:
    if not isinstance(count, int) or not 0 <= count <= MOST:
        raise ValueError(f"count is {count!r:.80}: use a whole number up to {MOST:,}")
    ticking = any(schedule.next_tick for schedule in list_schedules(connection, [key], None, None, 1))
    timing = timing_now(connection, key) if ticking else None
    return list(islice(timing.ticks(timing.after(after)), count)) if timing else []
