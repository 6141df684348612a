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


Check = Callable[[datetime], Awaitable[Iterable[Problem]]]
"""Derives the problems that stand at an instant from rows."""
