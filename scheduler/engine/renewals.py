"""What a process learns from its own renewals: whether it can write, and whether it has been away."""

from collections.abc import Callable
from datetime import datetime

from ..clock import Cancellable, Clock
from ..database import Database
from ..errors import describe_error
from ..store.cluster.outages import Cause

STRIKE = 5.0
"""Seconds. Two pass before a renewal is overdue, so that a freeze, which ends only one, is not blamed."""
ECHO = 20.0
"""Seconds for which a write that found no room counts: smaller ones may go on succeeding."""
LEAST_ABSENCE = 30.0


class Renewals:
    def __init__(self, database: Database, clock: Clock, lease: float, on_news: Callable[[], None]) -> None:
        self._database, self._clock, self._on_news = database, clock, on_news
        self._absence = max(lease, LEAST_ABSENCE)
        self._last = clock.now(), clock.monotonic()
        self._strikes, self._error = 0, ""
        self._alarm: Cancellable | None = None
        self._refusal, self._refused_at = database.refusal, float("-inf")

    @property
    def fault(self) -> str | None:
        """Why the database cannot be written, if it cannot."""
        if self._refusal and self._clock.monotonic() < self._refused_at + ECHO:
            return self._refusal.cause
        if self._strikes >= 2:
            return self._error or f"a write has been waiting for over {2 * STRIKE:g} s"
        return None

    @property
    def unsure(self) -> bool:
        """A renewal has failed, and one that succeeds soon would spare an alarm."""
        return bool(self._error) and self._strikes < 2

    def trying(self) -> None:
        self._alarm = self._alarm or self._clock.call_later(STRIKE, self._strike)

    def failed(self, error: Exception) -> None:
        self._error = describe_error(getattr(error, "orig", None) or error).splitlines()[0]
        self._hear_refusal()

    def renewed(self) -> None:
        self.close()
        if self._strikes >= 2:
            # Its alert could not be recorded, and would die with this process.
            self._on_news()
        self._last, self._strikes, self._error = (self._clock.now(), self._clock.monotonic()), 0, ""
        self._hear_refusal()

    def absence(self, *, polled: bool) -> tuple[datetime, Cause] | None:
        """Since when this process has not been at work, and why, if that is long.

        Virtual time passes over the renewals of a process that has `polled`.
        """
        since, then = self._last
        passed = self._clock.monotonic() - then
        if passed > self._absence and not (polled and self._clock.virtual):
            return since, "database" if self._strikes >= 2 else "freeze"
        return (since, "clock") if self.step > self._absence else None

    @property
    def step(self) -> float:
        """Seconds by which the wall clock has gained since the last renewal."""
        since, then = self._last
        return (self._clock.now() - since).total_seconds() - (self._clock.monotonic() - then)

    def close(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm = None

    def _strike(self) -> None:
        self._strikes += 1
        if self._strikes < 2:
            self._alarm = self._clock.call_later(STRIKE, self._strike)
        else:
            self._on_news()

    def _hear_refusal(self) -> None:
        if self._database.refusal is not self._refusal:
            known = self.fault
            self._refusal, self._refused_at = self._database.refusal, self._clock.monotonic()
            if not known:
                self._on_news()
