"""What a service is handed."""

import asyncio
from collections.abc import Awaitable, Callable

from .clock import Clock


class Shift:
    """A service's turn in this process, which lasts while that leads the service.

    At shutdown `ending` turns true, and the service has until the deadline to finish what it holds and
    return. It is cancelled at the deadline, and at once if another process takes over.
    """

    def __init__(self, clock: Clock, duties: frozenset[str] = frozenset()) -> None:
        self.ending = False
        self._clock, self._duties = clock, duties
        self._rests: list[asyncio.Event] = []

    async def rest(self, seconds: float, *, until: asyncio.Event | None = None, poll: bool = False) -> None:
        """Wait until the time is up, `until` is set or the shift is ending. Clears `until` afterwards."""
        if not self.ending:
            self._rests.append(event := until or asyncio.Event())
            try:
                await self._clock.wait(event, seconds, poll=poll)
            finally:
                self._rests.remove(event)
            event.clear()

    def end(self) -> None:
        self.ending = True
        for event in self._rests:
            event.set()


Service = Callable[[Shift], Awaitable[None]]
"""A coroutine function that one process at a time runs. It is started again if it raises or returns."""
