"""Time. Everything that reads or waits for it goes through a `Clock`, so that a test can replace it."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from datetime import UTC, datetime, timedelta
from typing import Any, Protocol, TypeVar

T = TypeVar("T")

SKEW = timedelta(seconds=90)
"""How far ahead another replica's clock may be before what it writes counts as dated in the future."""


class Cancellable(Protocol):
    def cancel(self) -> None: ...


class Timer(Cancellable, Protocol):
    def set(self, instant: datetime) -> None:
        """Call back once at this instant, instead of at the one set before."""


class Clock:
    """The real clock. `scheduler.testing.VirtualClock` is the other one."""

    virtual = False

    def now(self) -> datetime:
        return datetime.now(UTC)

    def monotonic(self) -> float:
        return time.monotonic()

    def call_later(self, seconds: float, callback: Callable[[], object]) -> Cancellable:
        return asyncio.get_running_loop().call_later(seconds, callback)

    def timer(self, callback: Callable[[], object]) -> Timer:
        from .timers import WallTimer

        return WallTimer(self.now, callback)

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start a task. Virtual time stands still until the task ends or waits on the clock."""
        return asyncio.get_running_loop().create_task(work)

    async def wait(self, event: asyncio.Event, seconds: float | None = None, *, poll: bool = False) -> bool:
        """Wait until the event is set or the time is up, and say whether it is set.

        `poll` marks a timeout that only looks for changes made elsewhere. Virtual time ends such a wait at
        the start and end of each advance, rather than thousands of times a day.
        """
        try:
            async with asyncio.timeout(seconds):
                await event.wait()
        except TimeoutError:
            pass
        return event.is_set()

    async def wait_out(self, event: asyncio.Event, seconds: float) -> bool:
        """`wait`, for a caller outside the scheduler. Virtual time moves on by itself meanwhile."""
        return await self.wait(event, seconds)

    def quiet_for(self) -> float:
        """Seconds in which nothing will happen. Real time cannot know of any."""
        return 0

    async def sleep(self, seconds: float) -> None:
        await self.wait(asyncio.Event(), seconds)
