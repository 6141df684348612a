"""The rule for a schedule whose next tick has come: which tick runs, and what is written of the others."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from scheduler.cron import SECOND, Cron

ON_TIME = 1.0
"""Seconds. A tick this late is on time, whatever the job's `catch_up`."""


class Gap(NamedTuple):
    """Ticks in a row that did not run, for one reason."""

    status: str
    first: datetime
    last: datetime


class Plan(NamedTuple):
    run: datetime | None
    gaps: tuple[Gap, ...]
    next_tick: datetime


def plan(cron: Cron, first: datetime, now: datetime, obstacle: str | None, catch_up: float | None) -> Plan:
    """Account for the ticks from `first` to `now`. `obstacle` is "paused", "skipped" or None."""
    latest, following = first, cron.after(first)
    if following <= now:
        latest = cron.latest(now)
        following = cron.after(latest)
    if not obstacle and catch_up is not None and (now - latest).total_seconds() > max(catch_up, ON_TIME):
        obstacle = "missed"
    if obstacle:
        return Plan(None, (Gap(obstacle, first, latest),), following)
    if latest == first:
        return Plan(latest, (), following)
    return Plan(latest, (Gap("missed", first, max(first, cron.latest(latest - SECOND))),), following)


def without(due: Plan, cron: Cron, recorded: Iterable[tuple[datetime, datetime]]) -> Plan:
    """Leave out the ranges of ticks that were accounted for before the clock stepped back."""
    ranges = sorted(recorded)
    again = due.run is not None and any(first <= due.run <= last for first, last in ranges)
    gaps = tuple(piece for gap in due.gaps for piece in _around(gap, cron, ranges))
    return Plan(None if again else due.run, gaps, due.next_tick)


def _around(gap: Gap, cron: Cron, ranges: list[tuple[datetime, datetime]]) -> Iterator[Gap]:
    start = gap.first
    for first, last in ranges:
        if last < start or first > gap.last:
            continue
        if start < first:
            yield Gap(gap.status, start, max(start, cron.latest(first - SECOND)))
        start = cron.after(last)
    if start <= gap.last:
        yield Gap(gap.status, start, gap.last)
