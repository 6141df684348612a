"""Keeps the services alive while this process is the leader."""

import asyncio
from collections.abc import Sequence

from ..clock import Clock
from ..errors import describe_error
from ..log import log
from ..shift import Service, Shift
from .containment import contain_this_task

RESTART_DELAY = 5.0


class Services:
    def __init__(self, clock: Clock, services: Sequence[Service]) -> None:
        self._clock, self._services = clock, services
        self._shifts: list[Shift] = []
        self._cancelled = False
        self.tasks: dict[asyncio.Task[None], str] = {}
        """The services at work, with their names."""
        self.over = asyncio.Event()
        self.over.set()

    def begin(self) -> None:
        if self._shifts:
            return
        for service in self._services:
            self._shifts.append(shift := Shift(self._clock))
            name = getattr(service, "__qualname__", type(service).__name__)
            task = self._clock.spawn(self._keep_alive(service, name, shift))
            self.tasks[task] = name
            task.add_done_callback(self._ended)
            self.over.clear()

    def end(self) -> None:
        for shift in self._shifts:
            shift.end()

    def cancel(self) -> None:
        self._cancelled = True
        self.end()
        for task in self.tasks:
            task.cancel()

    async def _keep_alive(self, service: Service, name: str, shift: Shift) -> None:
        contain_this_task()
        while not shift.ending:
            try:
                await service(shift)
            except BaseException as error:
                task = asyncio.current_task()
                cancelled = isinstance(error, asyncio.CancelledError) and task and task.cancelling()
                if self._cancelled or cancelled or isinstance(error, GeneratorExit):
                    return
                # Before Python 3.13, a `TaskGroup` whose child fails leaves its task marked as cancelled.
                while task and task.cancelling():
                    task.uncancel()
                log.error("service.failed", service=name, error=describe_error(error), exc_info=error)
            await shift.rest(RESTART_DELAY)

    def _ended(self, task: asyncio.Task[None]) -> None:
        del self.tasks[task]
        if not self.tasks:
            self.over.set()
