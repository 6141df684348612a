"""The runs in flight in this process, and the results that wait to be written."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from ..clock import Clock
from ..declaration import Job
from ..log import debug_is_on
from ..run import Run
from ..store.runs.attempts import Claim, Ended, Result
from ..store.tables import BACKFILL, DECLARED, DEFAULT
from .attempt import Attempt, OnFailure
from .turns import MOST_STARTS, Slots

STARTS_A_TURN = 25
"""Of the event loop, so that requests are served in between."""
MOST_STUCK = 100
"""So many runs that will not stop give their slots back. Further ones keep theirs, as each keeps a thread."""

MakeRun = Callable[[Claim, datetime | None], Run[Any]]
"""Takes the claim and, for a manual run, its schedule's latest tick."""
OnDeclared = Callable[[Run[Any], Result | None], None]
"""Hears of each start of a declared job's run, and then of its result."""


class Runner:
    def __init__(
        self,
        clock: Clock,
        jobs: Mapping[str, Job],
        slots: int,
        make_run: MakeRun,
        on_failure: OnFailure,
        on_declared: OnDeclared | None = None,
    ) -> None:
        self._clock, self._jobs, self._make_run, self._on_failure = clock, jobs, make_run, on_failure
        self._on_declared = on_declared
        self._slots = Slots({DECLARED: 2**31, DEFAULT: slots, BACKFILL: slots})
        self._stuck: set[int] = set()
        """Those that have given their slots back."""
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
            for claim in self._slots.take(claims[first : first + STARTS_A_TURN]):
                run = self._make_run(claim, latest_ticks.get(claim.id))
                job, verbose = self._jobs[claim.job], self._verbose or claim.queue == DECLARED
                attempt = Attempt(self._clock, claim, job, run, now, self._report, self._on_failure, verbose)
                started.append(attempt)
                self.attempts[claim.id] = attempt
                if self._on_declared and claim.queue == DECLARED:
                    self._on_declared(run, None)
            asyncio.get_running_loop().call_soon(_watch, started)
            # Runs that end at once have freed their slots by the next turn.
            await asyncio.sleep(0)

    def slots(self) -> Slots:
        return Slots({queue: min(free, MOST_STARTS) for queue, free in self._slots.items()})

    def cancel(self, ids: Iterable[int]) -> None:
        for run_id in ids:
            if attempt := self.attempts.get(run_id):
                attempt.cancel()

    def progress(self) -> dict[int, str]:
        """That which has changed since it was last written."""
        reached = ((run_id, attempt, attempt.progress()) for run_id, attempt in self.attempts.items())
        return {run_id: text for run_id, attempt, text in reached if text and text != attempt.written}

    def written(self, progress: Mapping[int, str]) -> None:
        for run_id in progress.keys() & self.attempts.keys():
            self.attempts[run_id].written = progress[run_id]

    def _report(self, attempt: Attempt, result: Result) -> None:
        claim = attempt.claim
        if self._on_declared and claim.queue == DECLARED:
            self._on_declared(attempt.run, result)
        if not result.stuck:
            del self.attempts[claim.id]
            if claim.id in self._stuck:
                self._stuck.remove(claim.id)
            else:
                self._slots[self._slots.pool(claim.queue)] += 1
        elif len(self._stuck) < MOST_STUCK:
            self._stuck.add(claim.id)
            self._slots[self._slots.pool(claim.queue)] += 1
        if not attempt.disowned or result.status == "succeeded":
            self.results.append((attempt.claim, result))
        self.news.set()

    def disown(self) -> None:
        """Cancel every run and leave the verdicts to whoever ends this process's lease."""
        for attempt in self.attempts.values():
            attempt.disown()


def _watch(attempts: Iterable[Attempt]) -> None:
    for attempt in attempts:
        attempt.watch()
