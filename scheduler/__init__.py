"""A durable scheduler and task queue that runs inside your own process."""

from .builtin import heartbeat
from .clock import Clock
from .cron import Cron
from .database import Database
from .declaration import Call, Job, job
from .discovery import discover
from .errors import (
    AlreadyRunning,
    InvalidArgument,
    InvalidSchedule,
    RunFailed,
    SchedulerError,
    UnknownName,
    Unrecoverable,
    WrongConnection,
)
from .health import Health
from .problem import Problem
from .records import Progress, RunRecord, Schedule, Step
from .run import Later, Run
from .scheduler import Scheduler
from .shift import Shift

__all__ = [
    "AlreadyRunning",
    "Call",
    "Clock",
    "Cron",
    "Database",
    "Health",
    "InvalidArgument",
    "InvalidSchedule",
    "Job",
    "Later",
    "Problem",
    "Progress",
    "Run",
    "RunFailed",
    "RunRecord",
    "Schedule",
    "Scheduler",
    "SchedulerError",
    "Shift",
    "Step",
    "UnknownName",
    "Unrecoverable",
    "WrongConnection",
    "discover",
    "heartbeat",
    "job",
]
