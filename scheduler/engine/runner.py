"""The runs in flight in this process, and the results that wait to be written."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from scheduler.clock import Clock
from scheduler.declaration import Job
from scheduler.engine.attempt import Attempt, OnFailure
from scheduler.log import debug_is_on
from scheduler.run import Run
from scheduler.store.runs import Claim, Ended, Result

STARTS_A_TURN = 25
"""Of the event loop, so that requests are served in between."""

MakeRun = Callable[[Claim, datetime], Run[Any]]
"""Takes the claim and its latest tick."""


class Runner:
    def __init__(
        self, clock: Clock, jobs: Mapping[str, Job], slots: int, make_run: MakeRun, on_failure: OnFailure
    ) -> None:
        self._clock, self._jobs, self._make_run, self._on_failure = clock, jobs, make_run, on_failure
        self.free_slots = slots
        self.attempts: dict[int, Attempt] = {}
        self.results: list[Ended] = []
        self.news = asyncio.Event()
        """Set when there is something for the next cycle."""
        # A stored schedule's log lines would outweigh a short job, so they are written only when asked for.
        self._verbose = debug_is_on()

    async def start(
        self, claims: Sequence[Claim], now: datetime, latest_ticks: Mapping[int, datetime]
    ) -> None:
        for first in range(0, len(claims), STARTS_A_TURN):
            started = []
            for claim in claims[first : first + STARTS_A_TURN]:
                run = self._make_run(claim, latest_ticks.get(claim.id, claim.tick))
                job, verbose = self._jobs[claim.job], self._verbose or not claim.pooled
                attempt = Attempt(self._clock, claim, job, run, now, self._report, self._on_failure, verbose)
                started.append(attempt)
                self.attempts[claim.id] = attempt
                self.free_slots -= claim.pooled
            asyncio.get_running_loop().call_soon(_watch, started)
            # Runs that end at once have freed their slots by the next turn.
            await asyncio.sleep(0)

    def _report(self, attempt: Attempt, result: Result) -> None:
        if not result.stuck:
            del self.attempts[attempt.claim.id]
            self.free_slots += attempt.claim.pooled
        if not attempt.disowned:
            self.results.append((attempt.claim, result))
        self.news.set()

    def disown(self) -> None:
        """Cancel every run and leave the verdicts to whoever ends this process's lease."""
        for attempt in self.attempts.values():
            attempt.cancel()


def _watch(attempts: Iterable[Attempt]) -> None:
    for attempt in attempts:
        attempt.watch()
