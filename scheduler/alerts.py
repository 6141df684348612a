"""An alert is a problem appearing or ending."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from scheduler.log import log
from scheduler.problem import Problem
from scheduler.run import Run
from scheduler.shift import Shift

if TYPE_CHECKING:
    from scheduler.scheduler import Scheduler

INTERVAL = 15.0


class Alerter:
    def __init__(self, scheduler: "Scheduler", channels: Sequence[Any]) -> None:
        self._scheduler = scheduler
        self._standing: dict[str, Problem] = {}

    def job_failed(self, run: Run[Any], error: BaseException) -> None:
        """Called on the event loop for each failed attempt, before its result is written."""

    async def serve(self, shift: Shift) -> None:
        while not shift.ending:
            await shift.rest(INTERVAL, poll=True)
            problems = {problem.key: problem for problem in (await self._scheduler.health()).problems}
            for key in problems.keys() - self._standing.keys():
                log.error("alert.started", key=key, summary=problems[key].summary)
            for key in self._standing.keys() - problems.keys():
                log.info("alert.ended", key=key)
            self._standing = problems
