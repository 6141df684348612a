"""The rules for ticks, as a model that shares nothing with the scheduler. Times are whole minutes."""

from typing import NamedTuple

WAIT_OUT = 180


class Cadence(NamedTuple):
    cron: str
    period: int
    zone: str = "UTC"
    shift: int = 0

    def ticks(self, after, through):
        return {
            minute for minute in range(after + 1, through + 1) if (minute + self.shift) % self.period == 0
        }


CADENCES = [
    Cadence("*/10 * * * *", 10),
    Cadence("0,20,40 * * * *", 20),
    Cadence("0 * * * *", 60),
    Cadence("0 * * * *", 60, "Asia/Kathmandu", 345),
]


class Account:
    """What the ledger owes one schedule."""

    def __init__(self):
        self.cadence, self.paused = None, False
        self.owed = set()
        """Ticks that must be there once."""
        self.optional = set()
        """Ticks that may be: the rules leave them open while the clock is behind where it has been."""
        self.passed_while_paused = set()
        self.furthest = self._reached = 0

    def newly_due(self, now):
        return self.cadence.ticks(self._reached, now) - self.owed if self.cadence else set()

    def pass_to(self, now):
        due = self.newly_due(now)
        if self.paused:
            self.passed_while_paused |= due - self.optional
        self.owed |= due
        self._reached, self.furthest = max(self._reached, now), max(self.furthest, now)

    def put(self, cadence, now):
        if cadence == self.cadence:
            return
        self.pass_to(now)
        if not self.cadence:
            been_ahead = any(tick > now for tick in self.owed | self.optional)
            self.furthest = now + WAIT_OUT if been_ahead else now
        self.optional |= cadence.ticks(now, self.furthest)
        self.cadence, self._reached = cadence, self.furthest

    def delete(self, now):
        self.pass_to(now)
        self.cadence, self.paused = None, False

    def switch(self, now):
        self.pass_to(now)
        self.paused = not self.paused

    def step_back(self, now, ran):
        """Ticks that lie ahead again and never ran are owed anew when their time comes."""
        ahead = {tick for tick in self.owed if tick > now} - ran
        self.owed -= ahead
        self.optional |= ahead
        self.passed_while_paused -= ahead
        self.furthest = self._reached = now
