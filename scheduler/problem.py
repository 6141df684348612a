"""Something that needs a person."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Problem:
    key: str
    """Stays the same while the problem stands: an alert is a key appearing or disappearing."""
    summary: str
    advice: str
    critical: bool = False
    job: str | None = None
    run: int | None = None
    """The job and the run that it is about, if any, for the dashboard to link to."""


Check = Callable[[datetime], Awaitable[Iterable[Problem]]]
"""Derives the problems that stand at an instant from rows."""
