"""What the platform hands its jobs, as `run.context`."""

from dataclasses import dataclass

from mentoring.mail import Outbox
from mentoring.settings import Settings
from scheduler import Clock, Database


@dataclass(frozen=True)
class Context:
    database: Database
    settings: Settings
    clock: Clock
    outbox: Outbox
