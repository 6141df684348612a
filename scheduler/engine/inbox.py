"""Runs that a queue or a command has asked this process to take, by id."""

import asyncio
from itertools import islice

from scheduler.engine.cycle import MOST_STARTS, Outcome, Request
from scheduler.store.runs import Result


class Inbox:
    def __init__(self, wake: asyncio.Event) -> None:
        self._wake = wake
        self._waiting: dict[bool, dict[int, None]] = {False: {}, True: {}}
        self._outcomes: dict[int, asyncio.Future[Result | None]] = {}

    def take(self, run_id: int, pooled: bool) -> "asyncio.Future[Result | None]":
        """Resolves once the run's result is written, or to None if the run was not there for the taking."""
        if run_id not in self._outcomes:
            self._outcomes[run_id] = asyncio.get_running_loop().create_future()
            self._waiting[pooled][run_id] = None
            self._wake.set()
        return asyncio.shield(self._outcomes[run_id])

    def choose(self, slots: int) -> list[int]:
        return [*self._waiting[False], *islice(self._waiting[True], min(max(slots, 0), MOST_STARTS))]

    def settle(self, request: Request, outcome: Outcome) -> None:
        if not self._outcomes:
            return
        claimed = {claim.id for claim in outcome.claims}
        for run_id in request.delivered:
            for queue in self._waiting.values():
                queue.pop(run_id, None)
            if run_id not in claimed:
                self._resolve(run_id, None)
        for claim, result in request.results:
            if not result.stuck:
                self._resolve(claim.id, result)
        if request.delivered and self._waiting[True]:
            self._wake.set()

    def decline(self) -> None:
        """Give back what has not been claimed, for another process to take."""
        for queue in self._waiting.values():
            while queue:
                self._resolve(queue.popitem()[0], None)

    def withdraw(self) -> None:
        for run_id in list(self._outcomes):
            self._resolve(run_id, None)

    def _resolve(self, run_id: int, result: Result | None) -> None:
        if outcome := self._outcomes.pop(run_id, None):
            outcome.set_result(result)
