"""The runs in flight in this process, and the results that wait to be written."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any

from scheduler.attempt import Attempt
from scheduler.ledger import Claim, Result
from scheduler.log import debug_is_on
from scheduler.run import Run

if TYPE_CHECKING:
    from scheduler.scheduler import Scheduler


class Runner:
    def __init__(
        self,
        scheduler: "Scheduler",
        wake: asyncio.Event,
        on_failure: Callable[[Run[Any], BaseException], None],
    ) -> None:
        self._scheduler, self._wake, self.on_failure = scheduler, wake, on_failure
        self.clock = scheduler.clock
        self.attempts: dict[int, Attempt] = {}
        self.results: list[Result] = []
        self.in_pool = 0
        self.verbose = debug_is_on()
        """Whether stored schedules log their starts and successes, which would outweigh a short job."""

    def start(self, claims: Iterable[Claim], now: datetime, latest_ticks: Mapping[int, datetime]) -> None:
        scheduler = self._scheduler
        jobs, context = scheduler.jobs, scheduler.context
        started = []
        for claim in claims:
            number, job, key, tick, attempt, manual, pooled, _ = claim
            run = Run(
                number,
                job,
                key,
                tick,
                latest_ticks.get(number, tick),
                attempt,
                manual,
                {},
                context,
                scheduler,
            )
            started.append(Attempt(self, claim, jobs[job], run, now))
            self.attempts[number] = started[-1]
            self.in_pool += pooled
        if started:
            asyncio.get_running_loop().call_soon(_watch, started)

    def report(self, attempt: Attempt, result: Result) -> None:
        if not result.stuck:
            del self.attempts[attempt.claim.id]
            self.in_pool -= attempt.claim.pooled
        if not attempt.disowned:
            self.results.append(result)
        self._wake.set()

    def disown(self) -> None:
        """Cancel every run and leave the verdicts to whoever ends this process's lease."""
        for attempt in self.attempts.values():
            attempt.cancel()


def _watch(attempts: Iterable[Attempt]) -> None:
    for attempt in attempts:
        attempt.watch()
