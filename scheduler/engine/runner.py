"""The runs in flight in this process, and the results that wait to be written."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import datetime
from typing import Any

from ..clock import Clock
from ..declaration import Job
from ..hosts.lent_thread import jobs_thread
from ..log import debug_is_on
from ..run import Run, Setting
from ..store.runs.attempts import Claim, Ended, Result
from .attempt import Attempt, OnFailure
from .containment import Invocation
from .isolated import Isolated
from .journal import Journal
from .seats import Seats
from .steps import Steps, Suspended

STARTS_A_TURN = 25
"""Of the event loop, so that requests are served in between."""

MakeRun = Callable[[Claim, datetime | None, Setting], Run[Any]]
"""Takes the claim and, for a manual run, its schedule's latest tick."""
OnDeclared = Callable[[Run[Any], Result | None], None]
"""Hears of each start of a declared job's run, and then of its result."""


class Runner:
    def __init__(
        self,
        clock: Clock,
        jobs: Mapping[str, Job],
        slots: Mapping[str, int],
        make_run: MakeRun,
        on_failure: OnFailure,
        on_declared: OnDeclared | None,
        journal: Journal,
    ) -> None:
        self._clock, self._jobs, self._make_run, self._on_failure = clock, jobs, make_run, on_failure
        self._on_declared, self.journal = on_declared, journal
        self.attempts: dict[int, Attempt] = {}
        self.results: list[Ended] = []
        self.news = asyncio.Event()
        """Set when there is something for the next cycle."""
        self.seats = Seats(clock, slots, self.news)
        # A stored schedule's log lines would outweigh a short job, so they are written only when asked for.
        self._verbose = debug_is_on()

    async def start(
        self, claims: Sequence[Claim], now: datetime, latest_ticks: Mapping[int, datetime]
    ) -> None:
        for first in range(0, len(claims), STARTS_A_TURN):
            started = []
            for claim in self.seats.free.take(claims[first : first + STARTS_A_TURN]):
                run = self._make_run(claim, latest_ticks.get(claim.id), self)
                job, declared = self._jobs[claim.job], claim.declared
                isolate = job.isolate and not jobs_thread.get()
                call = Isolated(job, claim, run, self.journal) if isolate else Invocation()
                self.attempts[claim.id] = attempt = Attempt(
                    self._clock,
                    claim,
                    job,
                    run,
                    call,
                    now,
                    self._report,
                    self._on_failure,
                    self._verbose or declared,
                )
                started.append(attempt)
                if self._on_declared and declared and claim.used_ms is None:
                    self._on_declared(run, None)
            asyncio.get_running_loop().call_soon(_watch, started)
            # Runs that end at once have freed their slots by the next turn.
            await asyncio.sleep(0)

    @property
    def stopping(self) -> bool:
        return self.journal.stopping

    def flow_of(self, run: Run[Any]) -> Steps:
        if not (attempt := self._attempt_of(run)):
            raise Suspended
        attempt.steps = attempt.steps or Steps(self.journal, attempt.claim, run)
        return attempt.steps

    def without_slot(self, run: Run[Any]) -> AbstractAsyncContextManager[None]:
        attempt = self._attempt_of(run)
        return self.seats.aside(attempt.claim, self.journal.loop) if attempt else nullcontext()

    def begin_shutdown(self) -> None:
        self.journal.stopping = True
        for attempt in self.attempts.values():
            attempt.call.begin_shutdown()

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

    def disown(self) -> None:
        """Cancel every run and leave the verdicts to whoever ends this process's lease."""
        self.journal.stopping = True
        for attempt in self.attempts.values():
            attempt.disown()

    def _attempt_of(self, run: Run[Any]) -> Attempt | None:
        """None for a thread that a pass has left behind."""
        attempt = self.attempts.get(run.id)
        return attempt if attempt and attempt.run is run else None

    def _report(self, attempt: Attempt, result: Result) -> None:
        claim = attempt.claim
        if self._on_declared and claim.declared and result.status != "queued":
            self._on_declared(attempt.run, result)
        if result.stuck:
            self.seats.give_up_on(claim)
        else:
            del self.attempts[claim.id]
            self.seats.leave(claim)
        if not attempt.disowned or result.status in ("succeeded", "queued"):
            self.results.append((claim, result))
        self.news.set()


def _watch(attempts: Iterable[Attempt]) -> None:
    for attempt in attempts:
        attempt.watch()
