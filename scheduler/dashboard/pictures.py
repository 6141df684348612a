"""The shapes of the pictures, which `pictures.html` draws as SVG: the hour's stagger and a job's week."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

import sqlalchemy as sa

from ..database import EPOCH
from ..declaration import Job
from ..monitoring.stagger import meetings, start_minutes
from ..operating.words import duration
from ..store.cluster.outages import Outage
from ..store.queries.activity import HOUR, MINUTE, by_hour
from ..store.queries.summaries import DAY

HOURS = 7 * 24

Axis = list[tuple[float, str]]
"""Labels, each at a percentage of the width."""


@dataclass(frozen=True)
class Lane:
    name: str
    words: str
    """What it shows, for those who cannot see it."""
    marks: Mapping[str, Iterable[int]]
    """The slots that each kind of mark takes."""


@dataclass(frozen=True)
class Lanes:
    slots: int
    axis: Axis
    lanes: list[Lane]
    outages: Sequence[tuple[Outage, float, float]] = ()
    """The latest first, each from and to a percentage of the width."""


@dataclass(frozen=True)
class Chart:
    title: str
    words: str
    top: float
    bars: Mapping[int, float]
    """Milliseconds, by slot."""
    axis: Axis
    slots: int = HOURS


def axis(start: datetime, end: datetime, every: timedelta, zone: tzinfo) -> Axis:
    """At round times on the zone's clocks, whose offsets are multiples of a quarter of an hour."""
    step = 15 * MINUTE if every >= HOUR else MINUTE
    instant, labels = start + (EPOCH - start) % step, []
    while instant < end:
        there = instant.astimezone(zone)
        if not timedelta(hours=there.hour, minutes=there.minute) % every:
            labels.append(
                (100 * (instant - start) / (end - start), f"{there:{'%a' if every == DAY else '%H:%M'}}")
            )
        instant += step
    return labels


def stagger(jobs: Iterable[Job], now: datetime) -> Lanes:
    jobs = list(jobs)
    starts, groups = start_minutes(jobs, now), meetings(jobs, now)
    lanes = []
    for name, minutes in sorted(starts.items(), key=lambda pair: (min(pair[1]), pair[0])):
        shared = {minute for names, common in groups.items() if name in names for minute in common & minutes}
        words = f"{name} starts at minute {', '.join(map(str, sorted(minutes)))}"
        lanes.append(Lane(name, words, {"start": sorted(minutes - shared), "clash": sorted(shared)}))
    return Lanes(60, [((minute + 0.5) / 0.6, f":{minute:02}") for minute in range(0, 60, 10)], lanes)


def week(connection: sa.Connection, job: str, now: datetime, zone: tzinfo = UTC) -> list[Chart]:
    """Each hour's average duration, and its average wait from the tick to the start."""
    start = now.replace(minute=0, second=0, microsecond=0) - (HOURS - 1) * HOUR
    hours = by_hour(connection, job, start, HOURS)
    if not hours:
        return []
    days = axis(start, start + HOURS * HOUR, DAY, zone)
    charts = []
    for title, column in (("Duration", 2), ("Lateness", 3)):
        bars = {hour[0]: hour[column] / hour[1] for hour in hours}
        average = sum(hour[column] for hour in hours) / sum(hour[1] for hour in hours)
        peak = max(bars, key=bars.__getitem__)
        worst = (
            f"{duration(bars[peak])} in the worst hour ({(start + peak * HOUR).astimezone(zone):%a %H:%M})"
        )
        words = f"{duration(average)} on average, {worst}"
        charts.append(Chart(title, words, max(bars[peak], 1), bars, days))
    return charts
