"""A durable scheduler that runs inside a Starlette or FastAPI process."""

from scheduler.builtin import heartbeat
from scheduler.clock import Clock
from scheduler.cron import Cron
from scheduler.database import Database
from scheduler.declaration import Job, job
from scheduler.discovery import discover
from scheduler.errors import AlreadyRunning, InvalidSchedule, SchedulerError, UnknownName, Unrecoverable
from scheduler.health import Health
from scheduler.problem import Problem
from scheduler.records import Progress, RunRecord, Schedule
from scheduler.run import Run
from scheduler.scheduler import Scheduler
from scheduler.shift import Shift

__all__ = [
    "AlreadyRunning",
    "Clock",
    "Cron",
    "Database",
    "Health",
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
    "discover",
    "heartbeat",
    "job",
]
