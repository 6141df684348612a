"""The rule for a schedule whose next tick has come: which tick runs, and what is written of the others."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from scheduler.cron import SECOND, Cron

ON_TIME = 1.0
"""Seconds. A tick this late is on time, whatever the job's `catch_up`."""


class Stretch(NamedTuple):
    status: str
    first: datetime
    last: datetime


class Plan(NamedTuple):
    run: datetime | None
    stretches: tuple[Stretch, ...]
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
        return Plan(None, (Stretch(obstacle, first, latest),), following)
    if latest == first:
        return Plan(latest, (), following)
    return Plan(latest, (Stretch("missed", first, max(first, cron.latest(latest - SECOND))),), following)


def without(due: Plan, cron: Cron, recorded: Iterable[tuple[datetime, datetime]]) -> Plan:
    """Leave out the ranges of ticks that were accounted for before the clock stepped back."""
    ranges = sorted(recorded)
    again = due.run is not None and any(first <= due.run <= last for first, last in ranges)
    stretches = tuple(piece for stretch in due.stretches for piece in _gaps(stretch, cron, ranges))
    return Plan(None if again else due.run, stretches, due.next_tick)


def _gaps(stretch: Stretch, cron: Cron, ranges: list[tuple[datetime, datetime]]) -> Iterator[Stretch]:
    start = stretch.first
    for first, last in ranges:
        if last < start or first > stretch.last:
            continue
        if start < first:
            yield Stretch(stretch.status, start, max(start, cron.latest(first - SECOND)))
        start = cron.after(last)
    if start <= stretch.last:
        yield Stretch(stretch.status, start, stretch.last)
