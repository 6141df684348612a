"""Tries a start again, in the background, for as long as the database is away."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from ..clock import Clock
from ..database.faults import will_pass
from ..errors import describe_error
from ..health import Health
from ..log import log
from ..problem import Problem

RETRY = 1.0
"""Seconds between tries."""
RETRY_REFUSED = 30.0
"""The same once the database is back and refuses us, when there is no caller left to raise that to."""


class Starter:
    def __init__(self, clock: Clock, start: Callable[[], Awaitable[None]], error: Exception) -> None:
        self._clock, self._start = clock, start
        self._cause: str | None = None
        self._note(error)
        self.task = clock.spawn(self._retry())

    def amend(self, health: Health) -> Health:
        if self.task.done():
            return health
        problem = Problem(
            "not-started",
            f"This process's scheduler has not started, and keeps trying: {self._cause}",
            "See that the database is up and that its URL is right. The scheduler then starts by itself.",
            critical=True,
        )
        status = "degraded" if health.status == "ok" else health.status
        return replace(health, status=status, problems=[*health.problems, problem])

    async def _retry(self) -> None:
        while True:
            await self._clock.sleep(self._delay)
            try:
                return await self._start()
            except Exception as error:
                self._note(error)

    def _note(self, error: Exception) -> None:
        self._delay = RETRY if will_pass(error) else RETRY_REFUSED
        cause = describe_error(getattr(error, "orig", None) or error).splitlines()[0]
        if cause != self._cause:
            log.error("scheduler.not_started", error=cause, retry_in=self._delay)
        self._cause = cause
