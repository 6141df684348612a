"""A durable scheduler that runs inside a Starlette or FastAPI process."""

from scheduler.clock import Clock
from scheduler.cron import Cron
from scheduler.database import Database
from scheduler.errors import AlreadyRunning, InvalidSchedule, SchedulerError, UnknownName, Unrecoverable
from scheduler.declaration import Job, job
from scheduler.problem import Problem
from scheduler.run import Run
from scheduler.shift import Shift
