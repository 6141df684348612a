"""Hands ended attempts to the host's `on_run`, in order, so that nothing it does reaches the engine."""

import asyncio
import inspect
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from ..clock import Clock
from ..errors import describe_error
from ..log import log
from ..records import RunRecord
from .containment import Invocation

CALL_TIMEOUT = 30.0
"""Seconds for one call."""
MOST_WAITING = 100_000

OnRun = Callable[[RunRecord], object]


class Reporter:
    def __init__(self, clock: Clock, on_run: OnRun) -> None:
        self._clock, self._on_run = clock, on_run
        self._waiting: deque[RunRecord] = deque()
        self._task: asyncio.Task[None] | None = None
        self._call = Invocation()
        self.idle = asyncio.Event()
        self.idle.set()

    def report(self, records: Sequence[RunRecord]) -> None:
        """One that a shutdown has put back in the queue has not ended."""
        records = [each for each in records if each.status != "queued"]
        if records and len(self._waiting) >= MOST_WAITING:
            log.error("on_run.dropped", runs=len(records))
        elif records:
            self._waiting += records
            if self._task is None:
                self._next()

    def abandon(self) -> None:
        if self._waiting:
            log.error("on_run.dropped", runs=len(self._waiting))
        self._waiting.clear()
        self._give_up()

    def _next(self, *_: object) -> None:
        self._task = None
        if not self._waiting:
            self.idle.set()
            return
        self.idle.clear()
        self._call = Invocation()
        self._task = self._clock.spawn(self._tell(self._waiting.popleft()))
        self._task.add_done_callback(self._next)

    async def _tell(self, record: RunRecord) -> None:
        timer = self._clock.call_later(CALL_TIMEOUT, self._give_up)
        try:
            await self._call.make(
                partial(self._on_run, record), is_async=inspect.iscoroutinefunction(self._on_run)
            )
        except BaseException as error:
            why = "it took too long" if self._call.abandoned else describe_error(error)
            log.error("on_run.failed", job=record.job, run=record.id, error=why, exc_info=error)
        finally:
            timer.cancel()

    def _give_up(self) -> None:
        if self._task:
            self._call.abandoned = True
            self._task.cancel()
