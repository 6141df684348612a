"""Keeps each service alive while this process leads it."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ..clock import Clock
from ..errors import describe_error
from ..log import log
from ..shift import Service, Shift
from .containment import contain_this_task
from .naming import by_duty, code_name

RESTART_DELAY = 5.0


class Post(NamedTuple):
    """A service, which runs in a process that leads any of its duties."""

    service: Service
    duties: Collection[str]


def posts_of(services: Iterable[Service]) -> list[Post]:
    return [Post(service, [duty]) for duty, service in by_duty("service", services, code_name).items()]


class Services:
    def __init__(self, clock: Clock, posts: Sequence[Post]) -> None:
        self._clock, self._posts = clock, posts
        self._shifts: dict[int, tuple[Shift, asyncio.Task[None]]] = {}
        self._cancelled: set[Shift] = set()
        self.tasks: dict[asyncio.Task[None], str] = {}
        """The services at work, with their names."""
        self.over = asyncio.Event()
        self.over.set()

    @property
    def wanted(self) -> frozenset[str]:
        return frozenset(duty for post in self._posts for duty in post.duties)

    def lead(self, duties: frozenset[str]) -> None:
        """Start the services of these duties, and cancel those that another process has taken over."""
        for number, (service, its_duties) in enumerate(self._posts):
            led = duties.intersection(its_duties)
            if number in self._shifts:
                self._shifts[number][0]._duties = led
                if not led:
                    self._cancel(*self._shifts.pop(number))
            elif led:
                shift, name = Shift(self._clock, led), code_name(service)
                task = self._clock.spawn(self._keep_alive(service, name, shift))
                self._shifts[number], self.tasks[task] = (shift, task), name
                task.add_done_callback(self._ended)
                self.over.clear()

    def end(self) -> None:
        for shift, _ in self._shifts.values():
            shift.end()

    def cancel(self) -> None:
        for shift, task in self._shifts.values():
            self._cancel(shift, task)

    def _cancel(self, shift: Shift, task: asyncio.Task[None]) -> None:
        self._cancelled.add(shift)
        shift.end()
        task.cancel()

    async def _keep_alive(self, service: Service, name: str, shift: Shift) -> None:
        contain_this_task()
        while not shift.ending:
            try:
                await service(shift)
            except BaseException as error:
                task = asyncio.current_task()
                cancelled = isinstance(error, asyncio.CancelledError) and task and task.cancelling()
                if shift in self._cancelled or cancelled or isinstance(error, GeneratorExit):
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
