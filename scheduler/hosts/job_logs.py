"""Marks the log lines that are written inside a job with its name and its run's id."""

import logging
import sys
from contextvars import ContextVar
from functools import cache
from typing import Any

_inside: ContextVar[tuple[str, int] | None] = ContextVar("everytick_run", default=None)


def mark_lines(job: str, run: int) -> None:
    """For the rest of this task, and in the tasks and threads that get its context."""
    _inside.set((job, run))
    _extend_records()
    if structlog := sys.modules.get("structlog.contextvars"):
        structlog.bind_contextvars(job=job, run=run)


@cache
def _extend_records() -> None:
    make = logging.getLogRecordFactory()

    def marked(*args: Any, **options: Any) -> logging.LogRecord:
        record = make(*args, **options)
        if inside := _inside.get():
            # Under a plain name, the host's own `extra={"job": ...}` would raise.
            record.everytick_job, record.everytick_run = inside
        return record

    logging.setLogRecordFactory(marked)
