"""How the scheduler is doing."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from .problem import Problem


@dataclass(frozen=True)
class Health:
    status: Literal["ok", "degraded", "down"]
    heartbeat_age: float | None
    """Seconds. None if the database cannot be read."""
    database_id: str | None
    problems: list[Problem]
    watchdog_seen_at: datetime | None = None
