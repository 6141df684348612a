"""A process's slots. A run gives its own back while it waits for another run, or will not stop."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import asynccontextmanager
from typing import Any

from ..clock import Clock
from ..store.runs.attempts import Claim
from ..store.tables import BACKFILL, DECLARED, DEFAULT
from .turns import MOST_STARTS, Slots

MOST_STUCK = 100
"""So many runs that will not stop give their slots back. Further ones keep theirs, as each keeps a thread."""
MOST_ASIDE = 250
"""While so many runs of one job wait for others, no more of that job start."""


class Seats:
    def __init__(self, clock: Clock, slots: Mapping[str, int], news: asyncio.Event) -> None:
        self._clock, self._news = clock, news
        self.free = Slots({DECLARED: 2**31, BACKFILL: slots[DEFAULT] or 1, **slots})
        self.stuck: set[int] = set()
        self.standing: dict[int, Claim] = {}
        """The runs that are at work without a slot."""
        self._waits: Counter[int] = Counter()
        self._returning: dict[int, asyncio.Event] = {}

    def offer(self) -> Slots:
        """For the next cycle to fill, after those that want theirs back. Call it only between cycles."""
        for run in [*self._returning]:
            if self.free.free(self.standing[run].queue):
                self._sit(run)
        return Slots({queue: min(free, MOST_STARTS) for queue, free in self.free.items()})

    def crowded(self) -> set[str]:
        if len(self.standing) < MOST_ASIDE:
            return set()
        return {
            job
            for job, count in Counter(each.job for each in self.standing.values()).items()
            if count >= MOST_ASIDE
        }

    def leave(self, claim: Claim) -> None:
        if self.standing.pop(claim.id, None) is None:
            self.free[self.free.pool(claim.queue)] += 1
        if self.stuck or self._waits or self._returning:
            self.stuck.discard(claim.id)
            self._waits.pop(claim.id, None)
            self._release(claim.id)

    def give_up_on(self, claim: Claim) -> None:
        self.stuck.add(claim.id)
        if len(self.stuck) <= MOST_STUCK:
            self._stand(claim)
        self._release(claim.id)

    @asynccontextmanager
    async def aside(self, claim: Claim, home: asyncio.AbstractEventLoop) -> AsyncIterator[None]:
        """From any event loop, since a plain job may run one of its own."""

        async def at_home(work: Coroutine[Any, Any, None]) -> None:
            here = home is asyncio.get_running_loop()
            await (work if here else asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, home)))

        await at_home(self._step_aside(claim))
        patient = False
        try:
            yield
            patient = True
        except Exception:
            patient = True
            raise
        finally:
            await at_home(self._come_back(claim.id, patient=patient))

    async def _step_aside(self, claim: Claim) -> None:
        self._waits[claim.id] += 1
        self._release(claim.id)
        self._stand(claim)

    async def _come_back(self, run: int, *, patient: bool) -> None:
        if (left := self._waits.pop(run, 0) - 1) > 0:
            self._waits[run] = left
        elif run in self.standing and run not in self.stuck:
            seated = self._returning[run] = asyncio.Event()
            self._news.set()
            try:
                if patient:
                    await self._clock.wait(seated)
            finally:
                # What is cancelled goes on at once, if need be in a slot too many.
                if self._returning.get(run) is seated:
                    self._sit(run)

    def _stand(self, claim: Claim) -> None:
        if claim.id not in self.standing:
            self.standing[claim.id] = claim
            self.free[self.free.pool(claim.queue)] += 1
            self._news.set()

    def _sit(self, run: int) -> None:
        self.free.take([self.standing.pop(run)])
        self._release(run)

    def _release(self, run: int) -> None:
        if seated := self._returning.pop(run, None):
            seated.set()
