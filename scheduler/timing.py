"""When a schedule ticks: a trigger, the bounds on it, and its jitter."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any
from zoneinfo import ZoneInfo

from .cron import SECOND, Cron
from .cron.zones import find_zone, offset_change
from .database import MICROSECOND, from_micros, micros
from .errors import InvalidSchedule, of_a_schedule
from .values import Duration, instant, seconds

DAY = timedelta(days=1)
ON_TIME = 1.0
"""Seconds. A tick this late is on time, whatever the job's `catch_up`."""
JUST_NOW = 2 * SECOND
"""A `start` that was `now()` when the caller wrote it is this old at most when it is stored."""

COLUMNS = ("cron", "every", "timezone", "starts_at", "ends_at", "counted_from", "jitter")
_UNITS = (("week", 604_800), ("day", 86_400), ("hour", 3_600), ("minute", 60))


@dataclass(frozen=True)
class Interval:
    """Ticks at `origin + n * every`. Whole days keep their wall-clock time, as a daily cron does."""

    every: timedelta
    origin: datetime
    zone: ZoneInfo

    def after(self, instant: datetime) -> datetime:
        number = (instant - self.origin) // self.every - 1
        while (tick := self._tick(number)) <= instant:
            number += 1
        return tick

    def latest(self, instant: datetime) -> datetime:
        number = (instant - self.origin) // self.every + 1
        while (tick := self._tick(number)) > instant:
            number -= 1
        return tick

    def _tick(self, number: int) -> datetime:
        if self.every % DAY or not number:
            return self.origin + number * self.every
        local = self.origin.astimezone(self.zone) + number * self.every
        first, second = (local.replace(fold=fold).astimezone(UTC) for fold in (0, 1))
        # In a gap the two are the wrong way round, and the gap ends between them.
        return (
            first
            if first <= second
            else offset_change(self.zone, second.replace(microsecond=0), first) or first
        )


@dataclass(frozen=True)
class Timing:
    cron: Cron | None
    every: float | None
    timezone: str
    start: datetime | None = None
    end: datetime | None = None
    jitter: float = 0
    counted_from: datetime | None = None
    """What an interval without a `start` counts from."""

    @staticmethod
    @of_a_schedule()
    def parse(
        cron: str | None,
        every: Duration | None,
        timezone: str,
        start: datetime | None = None,
        end: datetime | None = None,
        jitter: Duration | None = None,
    ) -> "Timing":
        """From a caller's arguments. It may lack a trigger, which `ticking` refuses."""
        if cron is not None and every is not None:
            raise InvalidSchedule(
                "every", f"cron is {cron!r:.80} and every is {every!r:.80}: give one of the two"
            )
        if every is not None and (isinstance(every, bool) or seconds("every", every) < 1):
            raise InvalidSchedule("every", f"every is {every!r}: use an interval of at least 1 second")
        start = None if start is None else instant("start", start)
        end = None if end is None else instant("end", end)
        if start and end and end < start:
            raise InvalidSchedule(
                "end", f"end is {end.isoformat()}, before the start {start.isoformat()}: use a later end"
            )
        return Timing(
            None if cron is None else Cron.parse(cron, timezone),
            None if every is None else seconds("every", every),
            find_zone(timezone).key,
            start,
            end,
            0 if jitter is None else seconds("jitter", jitter, zero=True),
        )

    def start_in(self, timezone: str | None) -> datetime | None:
        """Its start once it is in that zone.

        An interval of whole days keeps its time of day, as a cron does.
        """
        if (
            timezone in (None, self.timezone)
            or not (self.start and self.every)
            or self.every % DAY.total_seconds()
        ):
            return self.start
        return self.start.astimezone(find_zone(self.timezone)).replace(tzinfo=find_zone(timezone))

    def ticking(self) -> "Timing":
        if not (self.cron or self.every):
            raise InvalidSchedule(
                "cron", "cron is None: it must be text, as in '0 6 * * MON', unless you give every= instead"
            )
        return self

    @staticmethod
    @lru_cache(maxsize=4096)
    def read(cron: str | None, every: float | None, timezone: str, *bounds: Any) -> "Timing":
        """From a schedule's `COLUMNS`. Raises `ValueError` or `TypeError` if they are damaged."""
        start, end, counted_from = (None if each is None else from_micros(each) for each in bounds[:3])
        given = Timing.parse(cron, every, timezone, start, end, bounds[3]).ticking()
        return replace(given, counted_from=counted_from)

    @property
    def columns(self) -> dict[str, Any]:
        instants = (each and micros(each) for each in (self.start, self.end, self.counted_from))
        cron = self.cron.expression if self.cron else None
        return dict(zip(COLUMNS, (cron, self.every, self.timezone, *instants, self.jitter), strict=True))

    def stored(self, now: datetime, before: "Timing | None" = None) -> "Timing":
        """As it is to be stored in place of `before`. An interval that keeps its length keeps its beat."""
        if not self.every or self.start:
            return self
        same = before.counted_from if before and before.every == self.every else None
        return replace(self, counted_from=same or now)

    def stepped_back(self, now: datetime) -> "Timing":
        """An interval that was stored by a clock that was ahead must not wait for that time to come."""
        if self.counted_from and self.counted_from > now:
            return replace(self, counted_from=self._trigger.latest(now))
        return self

    def first(self, now: datetime, settled: datetime | None) -> datetime | None:
        """The first tick of a new timing. Those up to `settled` are accounted for."""
        since = self.start - MICROSECOND if self.start and self.start >= now - JUST_NOW else now
        return self.after(max(since, settled or since))

    def after(self, instant: datetime) -> datetime | None:
        """The first tick strictly after an instant."""
        tick = self._trigger.after(max(instant, self._floor or instant))
        return None if self.end and tick > self.end else tick

    def latest(self, instant: datetime) -> datetime | None:
        """The last tick at or before an instant."""
        tick = self._trigger.latest(min(instant, self.end or instant))
        return None if self._floor and tick <= self._floor else tick

    def ticks(self, first: datetime | None) -> Iterator[datetime]:
        while first:
            yield first
            first = self.after(first)

    def delay(self, key: str, tick: datetime) -> timedelta:
        """The jitter of one run: the same in every process, and never past the next tick."""
        if not self.jitter:
            return timedelta()
        digest = blake2b(f"{key} {tick.isoformat()}".encode(), digest_size=6).digest()
        most = min(timedelta(seconds=self.jitter), self._trigger.after(tick) - tick)
        return most * (int.from_bytes(digest) / 2**48)

    def describe(self) -> str:
        """In words, without its zone and bounds."""
        if self.cron:
            return self.cron.describe()
        every = self.every or 0
        unit, size = next((each for each in _UNITS if not every % each[1]), ("second", 1))
        return f"Every {unit}" if every == size else f"Every {every / size:.12g} {unit}s"

    @property
    def _floor(self) -> datetime | None:
        return self.start - MICROSECOND if self.start else self.counted_from

    @cached_property
    def _trigger(self) -> Cron | Interval:
        origin = self.start or self.counted_from
        if self.every and origin:
            return Interval(timedelta(seconds=self.every), origin, find_zone(self.timezone))
        if self.cron is None:
            raise ValueError("it has neither a cron nor an interval with a start")
        return self.cron


def too_late(since: datetime, now: datetime, catch_up: float | None) -> bool:
    return catch_up is not None and (now - since).total_seconds() > max(catch_up, ON_TIME)
