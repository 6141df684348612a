"""A clock that jumps from one timer to the next."""

import asyncio
import heapq
import itertools
from collections.abc import Callable, Coroutine
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from ..clock import Cancellable, Clock, Timer
from ..database import MICROSECOND
from ..values import Duration

T = TypeVar("T")

_spawned: ContextVar[asyncio.Task[Any] | None] = ContextVar("spawned", default=None)
"""The work that this code is part of, also in the threads and tasks which that has started."""


@dataclass(order=True)
class _Alarm:
    at: timedelta
    order: int
    callback: Callable[[], object] | None = field(compare=False)

    def cancel(self) -> None:
        self.callback = None


@dataclass
class _Wait:
    event: asyncio.Event
    poll: bool
    deadline: asyncio.Timeout
    cancels: int
    over: bool = False

    def end(self) -> None:
        if not self.over:
            self.over = True
            self.deadline.reschedule(0)


class _VirtualTimer:
    def __init__(self, clock: Clock, callback: Callable[[], object]) -> None:
        self._clock, self._callback = clock, callback
        self._alarm: Cancellable | None = None

    def set(self, instant: datetime) -> None:
        self.cancel()
        self._alarm = self._clock.call_later((instant - self._clock.now()).total_seconds(), self._callback)

    def cancel(self) -> None:
        if self._alarm:
            self._alarm.cancel()


class VirtualClock(Clock):
    """Time that moves only when told to, and only once all work has ended or is waiting on this clock.

    A job takes virtual time with `await clock.sleep(...)` or `await clock.wait(event)`. Work that does
    neither and has not ended after `patience` real seconds counts as hung, and time moves on without it.
    """

    virtual = True

    def __init__(self, start: datetime | str = "2026-01-05T00:00:00Z", *, patience: float = 10) -> None:
        self._origin = _aware(start)
        self._patience = patience
        self._elapsed = timedelta()
        self._running = False
        self._alarms: list[_Alarm] = []
        self._order = itertools.count()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._waits: dict[asyncio.Task[Any] | None, _Wait] = {}
        self._stand_ins: dict[Any, object] = {}
        self._changed = asyncio.Event()

    def now(self) -> datetime:
        return self._origin + self._elapsed

    def monotonic(self) -> float:
        return self._elapsed.total_seconds()

    def call_later(self, seconds: float, callback: Callable[[], object]) -> Cancellable:
        delay = max(timedelta(seconds=seconds), MICROSECOND) if seconds > 0 else timedelta()
        alarm = _Alarm(self._elapsed + delay, next(self._order), callback)
        heapq.heappush(self._alarms, alarm)
        return alarm

    def timer(self, callback: Callable[[], object]) -> Timer:
        return _VirtualTimer(self, callback)

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.get_running_loop().create_task(work, context=(context := copy_context()))
        context.run(_spawned.set, task)
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    async def wait(self, event: asyncio.Event, seconds: float | None = None, *, poll: bool = False) -> bool:
        task, alarm = asyncio.current_task(), None
        try:
            async with asyncio.timeout(None) as deadline:
                wait = self._waits[task] = _Wait(event, poll, deadline, task.cancelling() if task else 0)
                if seconds is not None and not poll:
                    alarm = self.call_later(seconds, wait.end)
                self._changed.set()
                await event.wait()
        except TimeoutError:
            pass
        finally:
            del self._waits[task]
            self._changed.set()
            if alarm:
                alarm.cancel()
        return event.is_set()

    async def advance(self, duration: Duration = 0, **parts: float) -> None:
        """Let time pass, running everything that falls due: `advance(90)` or `advance(days=3)`."""
        span = _span(duration, parts)
        if span < timedelta():
            raise ValueError(f"cannot advance by {span}: use step() to set the clock back")
        await self._run(span, until=asyncio.Event())

    async def wait_out(self, event: asyncio.Event, seconds: float) -> bool:
        if (work := _spawned.get()) in self._tasks:
            # A plain job waits in its thread, so its own task would count as busy.
            self._stand_ins[here := asyncio.current_task()] = work
            try:
                return await self.wait(event, seconds)
            finally:
                del self._stand_ins[here]
        if self._running:
            return await self.wait(event, seconds)
        await self._run(timedelta(seconds=seconds), until=event)
        return event.is_set()

    def quiet_for(self) -> float:
        if self._running:
            return 0
        while self._alarms and not self._alarms[0].callback:
            heapq.heappop(self._alarms)
        at_rest = self._alarms and all(map(self._is_waiting, self._tasks))
        return (self._alarms[0].at - self._elapsed).total_seconds() if at_rest else 0

    async def advance_to(self, instant: datetime | str) -> None:
        await self.advance(_aware(instant) - self.now())

    def step(self, duration: Duration = 0, **parts: float) -> None:
        """Set the wall clock forward or back, as an administrator or NTP does. No time passes."""
        self._origin += _span(duration, parts)

    async def settle(self) -> None:
        """Wait until all work has ended or is waiting on this clock."""
        while True:
            # One turn lets the callbacks of tasks that have just ended wake whoever waits for them.
            await asyncio.sleep(0)
            busy = {task for task in self._tasks if not self._is_waiting(task)}
            if not busy:
                return
            self._changed.clear()
            if not await super().wait(self._changed, self._patience):
                self._tasks -= busy

    async def _run(self, span: timedelta, until: asyncio.Event) -> None:
        end = self._elapsed + span
        self._running = True
        try:
            await self._poll()
            while self._alarms and self._alarms[0].at <= end and not until.is_set():
                alarm = heapq.heappop(self._alarms)
                if alarm.callback:
                    self._elapsed = max(self._elapsed, alarm.at)
                    alarm.callback()
                    await self.settle()
            if span and not until.is_set():
                self._elapsed = end
                await self._poll()
        finally:
            self._running = False

    async def _poll(self) -> None:
        await self.settle()
        for wait in list(self._waits.values()):
            if wait.poll:
                wait.end()
        await self.settle()

    def _is_waiting(self, task: asyncio.Task[Any]) -> bool:
        if not (wait := self._waits.get(task)):
            others = [other for other, work in self._stand_ins.items() if work is task]
            return bool(others) and not task.cancelling() and all(map(self._is_waiting, others))
        return not (wait.over or wait.event.is_set() or task.cancelling() > wait.cancels)

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        self._changed.set()


def _span(duration: Duration, parts: dict[str, float]) -> timedelta:
    return (duration if isinstance(duration, timedelta) else timedelta(seconds=duration)) + timedelta(**parts)


def _aware(instant: datetime | str) -> datetime:
    parsed = datetime.fromisoformat(instant) if isinstance(instant, str) else instant
    if parsed.tzinfo is None:
        raise ValueError(f"the time {instant!s} has no offset: write it as in 2026-01-05T00:00:00Z")
    return parsed.astimezone(UTC)
