"""Run the real scheduler in virtual time."""

from scheduler.virtual import VirtualClock

__all__ = ["VirtualClock"]
