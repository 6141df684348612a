"""Runs that a queue or a command has asked this process to take, by id."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from ..store.runs.attempts import Result
from ..store.runs.lanes import Lane
from .cycle import Outcome, Request
from .turns import Slots, Turns


class Inbox:
    def __init__(self, wake: asyncio.Event, turns: Turns) -> None:
        self._wake, self._turns = wake, turns
        self._waiting: dict[int, Lane] = {}
        self._outcomes: dict[int, asyncio.Future[Result | None]] = {}

    def take(self, run_id: int, lane: Lane) -> "asyncio.Future[Result | None]":
        """Resolves once the run's result is written, or to None if the run was not there for the taking."""
        if run_id not in self._outcomes:
            self._outcomes[run_id] = asyncio.get_running_loop().create_future()
            self._waiting[run_id] = lane
            self._wake.set()
        return asyncio.shield(self._outcomes[run_id])

    def choose(self, slots: Slots) -> list[int]:
        if not self._waiting:
            return []
        chosen, slots, lanes = [], Slots(slots), defaultdict(list)
        for run_id, lane in self._waiting.items():
            lanes[lane].append(run_id)
        while turn := self._turns.next(lanes, slots):
            lane, share = turn
            chosen += (its := [*islice(lanes[lane], share)])
            slots[slots.pool(lane.queue)] -= len(its)
            del lanes[lane][:share]
            if not lanes[lane]:
                del lanes[lane]
        return chosen

    def settle(self, request: Request, outcome: Outcome) -> None:
        if not self._outcomes:
            return
        claimed = {claim.id for claim in outcome.claims}
        for run_id in {*request.delivered} - {*outcome.overtaken}:
            self._waiting.pop(run_id, None)
            if run_id not in claimed:
                self._resolve(run_id, None)
        for claim, result in request.results:
            if (claim, result) not in outcome.unrecorded:
                self._resolve(claim.id, result)
        if request.delivered and self._waiting:
            self._wake.set()

    def let_go(self, runs: Iterable[int]) -> None:
        """These go on without a slot, so whoever has delivered them may deliver others."""
        for run_id in runs:
            self._resolve(run_id, None)

    def decline(self) -> None:
        """Give back what has not been claimed, for another process to take."""
        while self._waiting:
            self._resolve(self._waiting.popitem()[0], None)

    def withdraw(self) -> None:
        for run_id in list(self._outcomes):
            self._resolve(run_id, None)

    def _resolve(self, run_id: int, result: Result | None) -> None:
        if outcome := self._outcomes.pop(run_id, None):
            outcome.set_result(result)
