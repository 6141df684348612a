"""Which of a schedule's ticks have run, once their rows are gone: none may run twice or be passed over."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from ...database import MICROSECOND, Instant
from ...timing import Timing
from ..tables import pruned

p = pruned.c
_since, _until = (sa.bindparam(name, type_=Instant) for name in ("since", "until"))
_TOUCHING = sa.select(p.first_tick, p.last_tick, p.succeeded, p.timing, p.id).where(
    p.schedule == sa.bindparam("key"), p.last_tick >= _since, p.first_tick <= _until
)
_DROP = pruned.delete().where(p.id == sa.bindparam("one"))


class Span(NamedTuple):
    first: datetime
    last: datetime
    succeeded: bool
    timing: list[object]
    id: int

    def has(self, tick: datetime) -> bool:
        return self.first <= tick <= self.last and Timing.read(*self.timing).latest(tick) == tick


def spans(connection: sa.Connection, key: str, since: datetime, until: datetime) -> list[Span]:
    return [*map(Span._make, connection.execute(_TOUCHING, {"key": key, "since": since, "until": until}))]


def remember(
    connection: sa.Connection, key: str, timing: Timing, ticks: Collection[datetime], *, succeeded: bool
) -> None:
    """Ticks in a row share one span. Those of an earlier timing are out of reach, and so are forgotten."""
    found = [(tick, tick) for tick in ticks if timing.latest(tick) == tick]
    columns, first, last = [*timing.columns.values()], min(ticks), max(ticks)
    near = spans(connection, key, timing.latest(first - MICROSECOND) or first, timing.after(last) or last)
    near = [span for span in near if (span.succeeded, span.timing) == (succeeded, columns)]
    joined: list[list[datetime]] = []
    for first, last in sorted(found + [(span.first, span.last) for span in near]):
        if joined and first <= (timing.after(joined[-1][1]) or joined[-1][1]):
            joined[-1][1] = max(joined[-1][1], last)
        else:
            joined.append([first, last])
    if near:
        connection.execute(_DROP, [{"one": span.id} for span in near])
    if joined:
        same = {"schedule": key, "timing": columns, "succeeded": succeeded}
        connection.execute(pruned.insert(), [same | {"first_tick": a, "last_tick": b} for a, b in joined])


def forget(connection: sa.Connection, key: str) -> None:
    connection.execute(pruned.delete().where(p.schedule == key))
