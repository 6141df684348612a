"""When a cron expression fires, in a time zone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from .text import invalid, normalize, without_long_steps
from .zones import find_zone, offset_at, offset_change

SECOND = timedelta(seconds=1)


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
        plain, _ = without_long_steps(self.expression)
        return CronSim(plain, datetime.now(UTC)).explain().replace("second second", "other second")

    @cached_property
    def warning(self) -> str | None:
        """Says so if it does not do what it seems to."""
        _, meant = without_long_steps(self.expression)
        if meant is None:
            return None
        return (
            f"{self.expression!r} starts its count afresh each time round, so it means: {self.describe()}. "
            f"For an interval, use every={meant} instead of a cron."
        )

    def after(self, instant: datetime) -> datetime:
        """The first tick strictly after an instant."""
        return self._after(instant.astimezone(UTC).replace(microsecond=0))

    @lru_cache(maxsize=4096)  # noqa: B019  # schedules that are stored or due together mostly share their crons
    def _after(self, instant: datetime) -> datetime:
        fields = self.expression.split()
        if len(fields) == 5 and not fields[0].startswith("*") and not fields[1].startswith("*"):
            # From the second pass of a repeated hour, cronsim first yields the first pass.
            ticks = (tick.astimezone(UTC) for tick in CronSim(self.expression, instant.astimezone(self.zone)))
            return next(tick for tick in ticks if tick > instant)
        return self._after_by_wall_clock(instant)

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
            offset = offset_at(self.zone, start)
            tick = next(CronSim(self.expression, start - SECOND + offset)) - offset
            change = offset_change(self.zone, start, tick)
            if change is None:
                return tick
            start = change
