"""Runs that a queue or a command has asked this process to take, by id."""

import asyncio

from ..store.runs.attempts import Result
from .cycle import MOST_STARTS, Outcome, Request, Room


class Inbox:
    def __init__(self, wake: asyncio.Event) -> None:
        self._wake = wake
        self._waiting: dict[bool, dict[int, str]] = {False: {}, True: {}}
        self._outcomes: dict[int, asyncio.Future[Result | None]] = {}

    def take(self, run_id: int, job: str, pooled: bool) -> "asyncio.Future[Result | None]":
        """Resolves once the run's result is written, or to None if the run was not there for the taking."""
        if run_id not in self._outcomes:
            self._outcomes[run_id] = asyncio.get_running_loop().create_future()
            self._waiting[pooled][run_id] = job
            self._wake.set()
        return asyncio.shield(self._outcomes[run_id])

    def choose(self, room: Room) -> list[int]:
        chosen: list[int] = []
        limited = dict(room.limited)
        for pooled, queue in self._waiting.items():
            most = len(chosen) + min(room.pool if pooled else MOST_STARTS, MOST_STARTS)
            for run_id, job in queue.items():
                if len(chosen) >= most:
                    break
                if job in limited:
                    limited[job] -= 1
                if limited.get(job, 0) >= 0:
                    chosen.append(run_id)
        return chosen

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
            if (claim, result) not in outcome.unrecorded:
                self._resolve(claim.id, result)
        if request.delivered and any(self._waiting.values()):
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
