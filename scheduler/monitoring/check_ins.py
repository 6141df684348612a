"""Checks declared jobs' runs in with Sentry's cron monitors, which each check-in creates or updates."""

import asyncio
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from math import ceil
from typing import Any
from uuid import uuid4

from ..clock import Clock
from ..database import Database
from ..declaration import Job
from ..run import Run
from ..store.queries.history import timing_now
from ..store.runs.attempts import Result
from ..timing import Timing

MARGIN = 5
"""Minutes that a run may be late, as for `job-overdue`."""
LONGEST_RUN, WIDEST_MARGIN = 7 * 1440, 28 * 1440
"""The most minutes that Sentry allows. With more it refuses the monitor."""

Event = dict[str, Any]


class CheckIns:
    def __init__(
        self, database: Database, clock: Clock, jobs: Mapping[str, Job], send: Callable[[Event], object]
    ) -> None:
        self._database, self._clock, self._jobs, self._send = database, clock, jobs, send
        self._open: dict[int, tuple[asyncio.Task[None], Event]] = {}

    def __call__(self, run: Run[Any], result: Result | None) -> None:
        """Without a result, the run has just started."""
        if result is None:
            event: Event = {}
            self._open[run.id] = self._clock.spawn(self._begin(run, event)), event
        elif run.id in self._open:
            begun, event = self._open.pop(run.id)
            end = {
                "status": "ok" if result.status in ("succeeded", "cancelled", "queued") else "error",
                "duration": result.duration_ms / 1000,
            }
            begun.add_done_callback(lambda _: event and self._send(event | end))

    async def _begin(self, run: Run[Any], event: Event) -> None:
        # Without the database there is no check-in, and Sentry says that one is missing.
        with suppress(Exception):
            # The stored timing, since `reschedule` may have overridden the declared one.
            async with self._database.read() as connection:
                timing = await connection.run_sync(timing_now, run.schedule)
            if timing and (config := monitor_config(self._jobs[run.job], timing)):
                slug = re.sub(r"[^a-z0-9_]+", "-", run.job.lower())[:50].strip("-")
                event.update(
                    type="check_in", monitor_slug=slug, check_in_id=uuid4().hex, monitor_config=config
                )
                self._send(event | {"status": "in_progress"})


def monitor_config(job: Job, timing: Timing) -> dict[str, Any] | None:
    """None if the schedule needs seconds, which Sentry's have not."""
    schedule: dict[str, Any]
    if timing.cron and len(timing.cron.expression.split()) == 5:
        schedule = {"type": "crontab", "value": timing.cron.expression}
    elif timing.every and timing.every % 60 == 0:
        unit, length = ("minute", 60) if timing.every % 86_400 else ("day", 86_400)
        schedule = {"type": "interval", "value": int(timing.every // length), "unit": unit}
    else:
        return None
    return {
        "schedule": schedule,
        "timezone": timing.timezone,
        "checkin_margin": min(MARGIN + ceil(timing.jitter / 60), WIDEST_MARGIN),
        "max_runtime": min(ceil(job.timeout / 60) + 1, LONGEST_RUN) if job.timeout else LONGEST_RUN,
    }
