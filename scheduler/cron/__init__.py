"""When a cron expression fires, in a time zone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from scheduler.cron.text import invalid, normalize
from scheduler.cron.zones import find_zone

SECOND = timedelta(seconds=1)
_PROBE = timedelta(days=3)
"""No zone changes its offset twice within this."""


@dataclass(frozen=True)
class Cron:
    """A crontab line with Debian's daylight-saving rule. Instants come back in UTC."""

    expression: str
    zone: ZoneInfo

    @staticmethod
    def parse(expression: str, timezone: str = "UTC") -> "Cron":
        """Raises `InvalidSchedule` for a bad expression, one that never fires, or an unknown zone."""
        if not isinstance(expression, str):
            raise invalid(expression, "it must be text, as in '0 6 * * MON'")
        return Cron._parse(expression, str(timezone))

    @staticmethod
    @lru_cache(maxsize=4096)
    def _parse(expression: str, timezone: str) -> "Cron":
        cron = Cron(normalize(expression), find_zone(timezone))
        try:
            next(CronSim(cron.expression, datetime(2000, 1, 1, tzinfo=UTC)))
        except (CronSimError, StopIteration):
            raise invalid(expression, "it never fires, because no date has that day and month") from None
        return cron

    @property
    def timezone(self) -> str:
        return self.zone.key

    def describe(self) -> str:
        """The schedule in words, without its zone."""
        return CronSim(self.expression, datetime.now(UTC)).explain().replace("second second", "other second")

    def after(self, instant: datetime) -> datetime:
        """The first tick strictly after an instant."""
        fields = self.expression.split()
        if len(fields) == 5 and not fields[0].startswith("*") and not fields[1].startswith("*"):
            # From the second pass of a repeated hour, cronsim first yields the first pass.
            ticks = (tick.astimezone(UTC) for tick in CronSim(self.expression, instant.astimezone(self.zone)))
            return next(tick for tick in ticks if tick > instant)
        return self._after_by_wall_clock(instant.astimezone(UTC).replace(microsecond=0))

    def ticks(self, after: datetime) -> Iterator[datetime]:
        while True:
            after = self.after(after)
            yield after

    def latest(self, instant: datetime) -> datetime:
        """The last tick at or before an instant. It bisects with `after`, so the two cannot disagree."""
        high = instant.astimezone(UTC).replace(microsecond=0)
        reach = 60 * SECOND
        while (tick := self.after(high - reach)) > high:
            reach *= 8
        while (following := self.after(tick)) <= high:
            middle = (following + (high - following) / 2).replace(microsecond=0)
            if (probe := self.after(middle)) <= high:
                tick = probe
            else:
                tick, high = following, middle
        return tick

    def _after_by_wall_clock(self, instant: datetime) -> datetime:
        # cronsim moves in whole hours, which passes over ticks where a zone shifts by half of one.
        # So it is asked about one fixed offset at a time.
        start = instant + SECOND
        while True:
            offset = self._offset(start)
            tick = next(CronSim(self.expression, start - SECOND + offset)) - offset
            change = self._offset_change(start, tick)
            if change is None:
                return tick
            start = change

    def _offset(self, instant: datetime) -> timedelta:
        return instant.astimezone(self.zone).utcoffset() or timedelta()

    def _offset_change(self, low: datetime, end: datetime) -> datetime | None:
        """The first instant up to `end` at which the zone's offset is no longer that at `low`."""
        offset = self._offset(low)
        while self._offset(high := min(low + _PROBE, end)) == offset:
            if high == end:
                return None
            low = high
        while high - low > SECOND:
            middle = (low + (high - low) / 2).replace(microsecond=0)
            low, high = (middle, high) if self._offset(middle) == offset else (low, middle)
        return high
