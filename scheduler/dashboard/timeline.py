"""Each job's ticks over an hour, a day or a week."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

import sqlalchemy as sa
from starlette.exceptions import HTTPException

from ..database import EPOCH
from ..store.cluster import outages
from ..store.queries import activity
from ..store.queries.activity import HOUR, MINUTE
from ..store.queries.summaries import DAY, WEEK, JobSummary, bucket_of
from ..store.runs.results import BUCKET
from ..store.tables import FAILURES, NOT_RUN
from .pictures import Lane, Lanes, axis
from .section import Visit

Marks = dict[str, dict[str, set[int]]]
"""The slots, by job and kind of mark."""


@dataclass(frozen=True)
class Zoom:
    title: str
    length: timedelta
    slot: timedelta
    label_every: timedelta


ZOOMS = {
    "hour": Zoom("hour", HOUR, MINUTE, 10 * MINUTE),
    "day": Zoom("24 hours", DAY, BUCKET, 4 * HOUR),
    "week": Zoom("7 days", WEEK, HOUR, DAY),
}


@dataclass(frozen=True)
class View:
    """The part of time that is drawn."""

    name: str
    zoom: Zoom
    end: datetime
    """Where its last slot ends."""
    live: bool
    """It ends now, and moves on."""
    zone: tzinfo

    @classmethod
    def of(cls, visit: Visit) -> "View":
        name, now = visit.choice("zoom", [*ZOOMS]) or "day", visit.scheduler.clock.now()
        zoom, until = ZOOMS[name], _until(visit)
        live = until is None or until > now
        last = now if live or until is None else until - timedelta.resolution
        return cls(name, zoom, last - (last - EPOCH) % zoom.slot + zoom.slot, live, visit.zone)

    @property
    def start(self) -> datetime:
        return self.end - self.zoom.length

    @property
    def slots(self) -> int:
        return self.zoom.length // self.zoom.slot

    def covered(self, first: datetime, last: datetime) -> range:
        low, high = ((instant - self.start) // self.zoom.slot for instant in (first, last))
        return range(max(low, 0), min(high + 1, self.slots))

    def mostly_within(self, first: datetime, last: datetime) -> Iterator[int]:
        for slot in self.covered(first, last):
            begins = self.start + slot * self.zoom.slot
            if min(last, begins + self.zoom.slot) - max(first, begins) >= self.zoom.slot / 2:
                yield slot

    def percent(self, instant: datetime) -> float:
        return min(max(100 * (instant - self.start) / self.zoom.length, 0), 100)

    @staticmethod
    def around(first: datetime, last: datetime) -> tuple[str, datetime]:
        """The closest zoom that has room for this time, and the end that puts it in the middle."""
        name = next((name for name, zoom in ZOOMS.items() if zoom.length * 0.9 >= last - first), "week")
        return name, last + max((ZOOMS[name].length - (last - first)) / 2, HOUR if name == "week" else MINUTE)

    def clock(self, slot: int) -> str:
        there = (self.start + slot * self.zoom.slot).astimezone(self.zone)
        return f"{there:%a %H:%M}" if self.zoom.length > DAY else f"{there:%H:%M}"


def timeline(connection: sa.Connection, jobs: Sequence[JobSummary], view: View, now: datetime) -> Lanes:
    names, declared = [job.name for job in jobs], tuple(job.name for job in jobs if job.schedule)
    until = min(view.end - timedelta.resolution, now)
    marks = _endings(connection, names, declared, view, until)
    for name, status, first, last in activity.gaps(connection, names, declared, view.start, until):
        marks[name][status].update(view.covered(first, last))

    away = outages.between(connection, view.start, until)
    # A tick that fell in an outage and ran afterwards must not make that time look well.
    down = {slot for each in away for slot in view.mostly_within(each.start, each.end)}

    lanes = []
    for job in jobs:
        marks[job.name]["succeeded"] -= down
        found = {kind: sorted(marks[job.name][kind]) for kind in (*NOT_RUN, "succeeded", "failed")}
        parts = [
            f"{'ticks' if kind in NOT_RUN else 'runs'} {kind} between "
            f"{view.clock(slots[0])} and {view.clock(slots[-1] + 1)}"
            for kind, slots in reversed(found.items())
            if slots
        ]
        lanes.append(Lane(job.name, f"{job.name}: {', '.join(parts) or 'no ticks'}", found))
    bands = [(each, view.percent(each.start), view.percent(each.end)) for each in away]
    return Lanes(view.slots, axis(view.start, view.end, view.zoom.label_every, view.zone), lanes, bands)


def _endings(
    connection: sa.Connection, names: Sequence[str], declared: Sequence[str], view: View, until: datetime
) -> Marks:
    marks: Marks = defaultdict(lambda: defaultdict(set))
    fine, start = view.zoom.slot < BUCKET, bucket_of(view.start)
    if fine:
        for name, status, minute in activity.minutes(connection, declared, start, until):
            marks[name][_kind(status)].add(minute - (view.start - start) // MINUTE)
    for name, status, taken in activity.buckets(connection, names, start, until):
        slots = marks[name][_kind(status)]
        if not fine:
            ratio = view.zoom.slot // BUCKET
            slots.update(bucket // ratio for bucket in taken)
            continue
        # Stored schedules and one-off runs are known by their tallies alone, to five minutes.
        for bucket in taken:
            first = (start + bucket * BUCKET - view.start) // MINUTE
            if slots.isdisjoint(its := range(first, first + BUCKET // MINUTE)):
                slots.update(its)
        slots &= set(range(view.slots))
    return marks


def _kind(status: str) -> str:
    return "failed" if status in FAILURES else status


def _until(visit: Visit) -> datetime | None:
    if not (text := visit.text("until")):
        return None
    try:
        instant = datetime.fromisoformat(text)
        if 1971 <= instant.year <= 9000:
            return EPOCH + (instant.replace(tzinfo=instant.tzinfo or visit.zone) - EPOCH)
    except ValueError:
        pass
    raise HTTPException(422, f"until is {text[:80]!r}: use a time after 1970, such as 2027-01-05T14:30Z.")
