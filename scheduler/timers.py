"""The real clock's timer for the next due instant, kept by APScheduler."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from apscheduler.executors.base import BaseExecutor
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

_quiet = logging.getLogger(__name__)
_quiet.setLevel(logging.WARNING)


class _Once(BaseTrigger):  # type: ignore[misc]
    """Names no next time, so APScheduler never lists the times that a clock step has passed over."""

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> None:
        return None


class _Inline(BaseExecutor):  # type: ignore[misc]
    """Calls back at once, however late. Runs are never APScheduler's tasks: its shutdown cancels those."""

    def submit_job(self, job: Any, run_times: list[datetime]) -> None:
        job.func()

    def _do_submit_job(self, job: Any, run_times: list[datetime]) -> None:
        raise AssertionError("submit_job does not delegate")


class WallTimer:
    def __init__(self, now: Callable[[], datetime], callback: Callable[[], object]) -> None:
        self._now, self._callback = now, callback
        self._timers = AsyncIOScheduler(timezone=UTC, logger=_quiet, executors={"default": _Inline()})
        self._timers.start()

    def set(self, instant: datetime) -> None:
        # APScheduler reads the system's clock, which a `Clock` of the host's may differ from.
        when = datetime.now(UTC) + (instant - self._now())
        self._timers.add_job(self._callback, _Once(), id="next", next_run_time=when, replace_existing=True)

    def cancel(self) -> None:
        if self._timers.running:
            self._timers.shutdown(wait=False)
