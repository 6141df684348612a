"""The rule for a schedule whose next tick has come: which ticks run, and what is written of the others."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from ...database import MICROSECOND
from ...timing import Timing, too_late


class Gap(NamedTuple):
    """Ticks in a row that did not run, for one reason."""

    status: str
    first: datetime
    last: datetime


class Plan(NamedTuple):
    runs: tuple[datetime, ...]
    gaps: tuple[Gap, ...]
    next_tick: datetime | None


def plan(
    timing: Timing, key: str, first: datetime, now: datetime, obstacle: str | None, catch_up: float | None
) -> Plan:
    """Account for the ticks from `first` to `now`. `obstacle` is "paused", "skipped" or None."""
    latest, following = first, timing.after(first)
    if following and following <= now:
        latest = timing.latest(now) or following
        following = timing.after(latest)
    if obstacle != "paused" and too_late(latest + timing.delay(key, latest), now, catch_up):
        obstacle = "missed"
    if obstacle:
        return Plan((), (Gap(obstacle, first, latest),), following)
    if latest == first:
        return Plan((latest,), (), following)
    return Plan((latest,), (Gap("missed", first, _before(timing, latest, first)),), following)


def plan_all(timing: Timing, first: datetime, now: datetime, most: int) -> Plan:
    """Every tick runs. Those after the first `most` stay due."""
    ticks = tuple(
        tick for _, tick in zip(range(most), takewhile(now.__ge__, timing.ticks(first)), strict=False)
    )
    return Plan(ticks, (), timing.after(ticks[-1]))


def without(due: Plan, timing: Timing, recorded: Iterable[tuple[datetime, datetime]]) -> Plan:
    """Leave out the ranges of ticks that were accounted for before the clock stepped back."""
    ranges = sorted(recorded)
    runs = tuple(tick for tick in due.runs if not any(first <= tick <= last for first, last in ranges))
    return Plan(
        runs, tuple(piece for gap in due.gaps for piece in _around(gap, timing, ranges)), due.next_tick
    )


def _before(timing: Timing, tick: datetime, least: datetime) -> datetime:
    return max(least, timing.latest(tick - MICROSECOND) or least)


def _around(gap: Gap, timing: Timing, ranges: list[tuple[datetime, datetime]]) -> Iterator[Gap]:
    start: datetime | None = gap.first
    for first, last in ranges:
        if start is None or last < start or first > gap.last:
            continue
        if start < first:
            yield Gap(gap.status, start, _before(timing, first, start))
        start = timing.after(last)
    if start and start <= gap.last:
        yield Gap(gap.status, start, gap.last)
