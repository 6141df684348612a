"""The runs in flight in this process, and the results that wait to be written."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from scheduler.attempt import Attempt
from scheduler.ledger import Claim, Ended, Result
from scheduler.log import debug_is_on
from scheduler.run import Run

if TYPE_CHECKING:
    from scheduler.scheduler import Scheduler

STARTS_A_TURN = 25
"""Of the event loop. Requests are served in between, and few objects live long enough to cause a full GC."""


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
        self.results: list[Ended] = []
        self.in_pool = 0
        self.verbose = debug_is_on()
        """Whether stored schedules log their starts and successes, which would outweigh a short job."""

    async def start(
        self, claims: Sequence[Claim], now: datetime, latest_ticks: Mapping[int, datetime]
    ) -> None:
        scheduler = self._scheduler
        jobs, context = scheduler.jobs, scheduler.context
        for first in range(0, len(claims), STARTS_A_TURN):
            started = []
            for claim in claims[first : first + STARTS_A_TURN]:
                id, job, key, tick, attempt, manual, pooled, _ = claim
                run = Run(
                    id, job, key, tick, latest_ticks.get(id, tick), attempt, manual, {}, context, scheduler
                )
                started.append(Attempt(self, claim, jobs[job], run, now))
                self.attempts[id] = started[-1]
                self.in_pool += pooled
            asyncio.get_running_loop().call_soon(_watch, started)
            # Runs that end at once have freed their slots, and their memory, by the next turn.
            await asyncio.sleep(0)

    def report(self, attempt: Attempt, result: Result) -> None:
        if not result.stuck:
            del self.attempts[attempt.claim.id]
            self.in_pool -= attempt.claim.pooled
        if not attempt.disowned:
            self.results.append((attempt.claim, result))
        self._wake.set()

    def disown(self) -> None:
        """Cancel every run and leave the verdicts to whoever ends this process's lease."""
        for attempt in self.attempts.values():
            attempt.cancel()


def _watch(attempts: Iterable[Attempt]) -> None:
    for attempt in attempts:
        attempt.watch()
