"""A durable scheduler that runs inside a Starlette or FastAPI process."""

from .builtin import heartbeat
from .clock import Clock
from .cron import Cron
from .database import Database
from .declaration import Job, job
from .discovery import discover
from .errors import (
    AlreadyRunning,
    InvalidArgument,
    InvalidSchedule,
    SchedulerError,
    UnknownName,
    Unrecoverable,
    WrongConnection,
)
from .health import Health
from .problem import Problem
from .records import Progress, RunRecord, Schedule
from .run import Run
from .scheduler import Scheduler
from .shift import Shift

__all__ = [
    "AlreadyRunning",
    "Clock",
    "Cron",
    "Database",
    "Health",
    "InvalidArgument",
    "InvalidSchedule",
    "Job",
    "Problem",
    "Progress",
    "Run",
    "RunRecord",
    "Schedule",
    "Scheduler",
    "SchedulerError",
    "Shift",
    "UnknownName",
    "Unrecoverable",
    "WrongConnection",
    "discover",
    "heartbeat",
    "job",
]
