"""Something that needs a person."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from .secrecy import hide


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
    page: str | None = None
    """Where in the dashboard it is dealt with, as in `/outages/7`. Without one, its section's first page."""

    def __post_init__(self) -> None:
        # A host's check may quote an error, and this goes to chat and to /health.
        for name in ("key", "summary", "advice"):
            object.__setattr__(self, name, hide(str(getattr(self, name))))


Check = Callable[[datetime], Awaitable[Iterable[Problem]]]
"""Derives the problems that stand at an instant from rows."""


@dataclass(frozen=True)
class Loss:
    """What an outage cost the host."""

    summary: str
    """A sentence for the notice."""
    items: Sequence[tuple[str, str]] = ()
    """For the outage's page: each one's words, and its path in the dashboard."""


LossCheck = Callable[[datetime, datetime], Awaitable[Loss]]
"""Takes an outage's start and end."""
