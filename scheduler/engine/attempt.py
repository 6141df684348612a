"""One run in flight: its timeout, and the verdict on it."""

import json
import traceback
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context, copy_context
from datetime import datetime, timedelta
from functools import partial
from types import TracebackType
from typing import Any

from ..clock import Cancellable, Clock
from ..declaration import Job
from ..errors import Unrecoverable, tellable
from ..hosts.job_logs import mark_lines
from ..hosts.tracing import mark_failed, span_of
from ..log import log
from ..outcomes import NOT_KEPT
from ..run import Run
from ..sentry_scope import own_scope
from ..store.runs.attempts import Claim, Result
from ..store.tables import FAILURES
from ..values import encode_result
from .containment import Invocation, at_work, stack_of
from .isolated import ChildError, Isolated, Unkept, told
from .steps import Return, Steps, return_of

GRACE = 1.0
"""Seconds that cancelled work has to clean up before it counts as stuck."""
CANCEL_GRACE = 5.0
"""The same after a request to cancel, which a plain job has to notice by itself."""

_LATE = {
    "timed_out": "It ran to its end after its timeout.",
    "cancelled": "It ran to its end though it was asked to stop.",
    "interrupted": "It ran to its end after the shutdown's deadline.",
}

OnFailure = Callable[[Run[Any], BaseException], None]


class Attempt:
    disowned = False
    written: str | None = None
    """The progress that the ledger has."""
    steps: Steps | None = None
    """Made for its first step."""
    _final = False
    _timer: Cancellable | None = None
    _context: Context
    """The job's, so that a timeout is told of in the run's Sentry scope."""
    _span: Any = None

    def __init__(
        self,
        clock: Clock,
        claim: Claim,
        job: Job,
        run: Run[Any],
        call: Invocation,
        started_at: datetime,
        report: Callable[["Attempt", Result], None],
        on_failure: OnFailure,
        verbose: bool,
    ) -> None:
        self._clock, self.claim, self._job, self.run, self._started_at = clock, claim, job, run, started_at
        self.call, self._report, self._on_failure, self._verbose = call, report, on_failure, verbose
        self._result: Result | None = None
        self._began = clock.monotonic()
        self.task = clock.spawn(self._execute())

    def watch(self) -> None:
        """Call after the task's first step. A job that has ended by then needs no timer."""
        if self.task.done() and not self.steps:
            self._ended()
            return
        self.task.add_done_callback(self._ended)
        if self._job.timeout and self._undecided:
            clock, left = self._clock, self._job.timeout - self._used
            self._timer = clock.call_later(self._began + left - clock.monotonic(), self._time_out)

    @property
    def stopped(self) -> bool:
        thread = self.call.thread
        return (
            self.task.done() and (thread is None or thread.done()) and not (self.steps and self.steps.at_work)
        )

    @property
    def _undecided(self) -> bool:
        """A step that the job has begun may go on after the job's own code has ended."""
        return self._result is None or bool(self.steps and self.steps.at_work and not self.run._cancelled)

    @property
    def _used(self) -> float:
        """Seconds of the timeout that earlier passes took."""
        return (self.claim.used_ms or 0) / 1000

    @property
    def _may_retry(self) -> bool:
        return self.claim.failures < self._job.retries and not self._final

    def progress(self) -> str | None:
        if reached := self.run._progress:
            done, total, text = reached
            return json.dumps([done, total, tellable(text, 200)], default=float)
        return None

    def cancel(self) -> None:
        if self._undecided:
            self._result = self._verdict("cancelled")
            self._log("run.cancelled")
            self._interrupt(CANCEL_GRACE)

    def disown(self, *, abandon: bool = False) -> None:
        """Stop the work without a verdict: whoever ends this process's lease writes that."""
        self.disowned = True
        self._result = self._result or self._verdict("interrupted")
        self.call.abandoned = abandon
        self._interrupt(None)

    async def _execute(self) -> None:
        job, run, claim = self._job, self.run, self.claim
        self._began = self._clock.monotonic()
        at_work.set(run)
        mark_lines(run.job, run.id)
        with (
            own_scope(job=run.job, run=run.id),
            span_of(run.job, run.id, run.attempt, claim.trace) as self._span,
        ):
            self._context = copy_context()
            try:
                if self._verbose:
                    self._log("run.started" if claim.used_ms is None else "run.resumed")
                if claim.args:
                    run.args = json.loads(claim.args)
                places, named = job.signature.decode(run)
                value = await self.call.make(partial(job.function, *places, **named), is_async=job.is_async)
                if self.steps and (back := self.steps.back):
                    self._go_back(back)
                elif not run._heeded:
                    self._succeed(value)
            except BaseException as error:
                if back := return_of(error, self.steps, self._clock.now()):
                    self._go_back(back)
                elif self._result is None:
                    self._fail(
                        "failed", error, error.stack if isinstance(error, ChildError) else stack_of(error)
                    )

    def _go_back(self, back: Return) -> None:
        if self._result is None or self._result.status == "interrupted":
            result = self._verdict("queued")
            spent = result.duration_ms - (self.claim.duration_ms or 0) if back.counts else 0
            used = (self.claim.used_ms or 0) + spent
            self._result = result._replace(retry_at=back.at, gathers=back.gathers, used_ms=used)
            if self._verbose:
                self._log("run.suspended", until=back.at.isoformat())

    def _succeed(self, value: object) -> None:
        """The work has run to its end, whatever it has returned and whatever it was told meanwhile."""
        run, timeout = self.run, self._job.timeout
        notes = [_LATE[self._result.status]] if self._result else []
        # Work that blocks the event loop keeps the timeout's timer from going off.
        if not notes and timeout and self._clock.monotonic() - self._began > timeout - self._used:
            notes = [_LATE["timed_out"]]
        try:
            if isinstance(value, Unkept):
                raise value
            text = None if value is None else encode_result(value)
        except ValueError as error:
            text = None
            notes.append(f"{NOT_KEPT}: {tellable(str(error), 300)}.")
        errors = tellable("\n".join(run.bad_row_errors), 20_000) if run.bad_rows else None
        self._result = self._verdict("succeeded", text, errors)
        if notes:
            self._result = self._result._replace(note=" ".join(notes))
            self._log("run.note", "warning", note=self._result.note)
        if self._verbose:
            self._log(
                "run.succeeded", duration_ms=self._result.duration_ms, metrics=text and json.loads(text)
            )

    def _time_out(self) -> None:
        if self._undecided:
            error = TimeoutError(f"the run took over {self._job.timeout:g} s")
            for frame, line in reversed([*self.call.frames()]):
                error.__traceback__ = TracebackType(error.__traceback__, frame, -1, line)
            stack = _waiting_at("".join(traceback.format_tb(error.__traceback__)))
            self._context.run(self._fail, "timed_out", error, stack)
            self._interrupt(GRACE)

    def _interrupt(self, grace: float | None) -> None:
        self.run._cancelled = True
        # A thread cannot be made to stop, and may yet finish its work.
        if self.call.thread is None or self.call.abandoned:
            self.run._heeded = True
            self.task.cancel()
        if self._timer:
            self._timer.cancel()
        self._timer = self._clock.call_later(grace + self.call.slack, self._report_stuck) if grace else None

    def _report_stuck(self) -> None:
        if self._result:
            self._log("run.stuck", "error")
            self._report(self, self._result._replace(stuck=True))

    def _ended(self, _: object = None) -> None:
        if (thread := self.call.thread) and not thread.done():
            thread.add_done_callback(self._ended)
            return
        if steps := self.steps:
            steps.over = True
            if steps.at_work:
                steps.on_settled = self._ended
                return
        if self._timer:
            self._timer.cancel()
        result = self._result or self._verdict("failed", error="CancelledError: cancelled from outside")
        if result.status == "queued" and steps and (back := steps.back):
            # Sleeps and gathers that were begun side by side have all been recorded by now.
            result = result._replace(retry_at=min(back.at, result.retry_at or back.at), gathers=back.gathers)
        if result.status == "timed_out" and isinstance(self.call, Isolated):
            result = result._replace(stack=_waiting_at(self.call.last_stack))
        if self.run._cancelled:
            result = result._replace(duration_ms=self._verdict("").duration_ms)
        if result.status in FAILURES and self._may_retry:
            delay = timedelta(seconds=self._job.delay_after(self.claim.failures + 1))
            result = result._replace(retry_at=self._clock.now() + delay)
        self._report(self, result)

    def _fail(self, status: str, error: BaseException, stack: str) -> None:
        is_a = error.is_a if isinstance(error, ChildError) else partial(isinstance, error)
        self._final = is_a(Unrecoverable) or not any(map(is_a, self._job.retry_on))
        self._result = self._verdict(status, None, why := told(error), stack)
        event = "run.failed" if status == "failed" else "run.timed_out"
        level = "critical" if self._job.critical and not self._may_retry else "error"
        self._log(event, level, error=why, exception=stack, exc_info=error)
        with suppress(BaseException):
            mark_failed(self._span, why, stack)
        with suppress(BaseException):
            self._on_failure(self.run, error)

    def _verdict(
        self, status: str, metrics: str | None = None, error: str | None = None, stack: str | None = None
    ) -> Result:
        duration_ms = round((self._clock.monotonic() - self._began) * 1000) + (self.claim.duration_ms or 0)
        return Result(
            self._started_at, status, duration_ms, metrics, error, stack, self.run.bad_rows, self.progress()
        )

    def _log(self, event: str, level: str = "info", **details: object) -> None:
        claim = self.claim
        if not claim.declared:
            details["schedule"] = claim.name
            level = "debug" if level == "info" and event != "run.cancelled" else level
        getattr(log, level)(event, **claim.for_log, attempt=claim.attempt, **details)


def _waiting_at(frames: str) -> str:
    return tellable(f"Timed out at:\n{frames}", 20_000)
