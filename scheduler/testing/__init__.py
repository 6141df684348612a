"""Run the real scheduler in virtual time, or a job's body alone."""

import json
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, cast

from ..clock import Clock
from ..run import Run
from ..scheduler import Scheduler
from ..values import encode_args, instant
from .clock import VirtualClock
from .rehearsal import Rehearsal

__all__ = ["VirtualClock", "crash", "make_run"]


def make_run(
    args: Mapping[str, Any] | None = None,
    tick: datetime | None = None,
    context: Any = None,
    *,
    job: str = "job",
    schedule: str | None = None,
    attempt: int = 1,
    manual: bool = False,
    cancelled: bool = False,
    stopping: bool = False,
    scheduler: Scheduler | None = None,
) -> Run[Any]:
    """A run to call a job with, so as to test its body alone. The tick is now by default.

    Its steps and children are simply called, and its sleeps return at once. A transaction needs `scheduler`.
    """
    at = datetime.now(UTC) if tick is None else instant("tick", tick)
    values, its = json.loads(encode_args(args) or "{}"), scheduler or cast(Scheduler, _OnlyAClock())
    return Run(
        1,
        job,
        schedule or job,
        at,
        at,
        attempt,
        manual,
        values,
        context,
        its,
        _Alone(stopping),
        _cancelled=cancelled,
    )


@dataclass
class _Alone:
    stopping: bool
    flow: Rehearsal | None = None

    def flow_of(self, run: Run[Any]) -> Rehearsal:
        def child(args: str | None, job: str) -> Run[Any]:
            return make_run(json.loads(args or "{}"), run.tick, run.context, job=job, scheduler=run.scheduler)

        self.flow = self.flow or Rehearsal(run, child)
        return self.flow

    def without_slot(self, run: Run[Any]) -> AbstractAsyncContextManager[None]:
        return nullcontext()


class _OnlyAClock:
    clock = Clock()

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"this run has no scheduler to give {name!r}: pass one, as in make_run(scheduler=...)"
        )


async def crash(scheduler: Scheduler, *, same_host: bool = False) -> None:
    """End a started scheduler as SIGKILL would: its runs stay `running` and its lease has to run out.

    With `same_host` the others can tell that it has ended, and take over at once.
    """
    process, scheduler._process = scheduler._process, None
    if process:
        await process.halt(provably=same_host)
    await scheduler.stop()
