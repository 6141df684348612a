"""One run in flight: its timeout, and the verdict on it."""

import asyncio
import json
import traceback
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context, copy_context
from datetime import datetime, timedelta
from types import TracebackType
from typing import Any

from ..clock import Cancellable, Clock
from ..declaration import Job
from ..errors import Unrecoverable, describe_error, tellable
from ..log import log
from ..run import Run
from ..sentry_scope import own_scope
from ..store.runs.attempts import Claim, Result
from ..store.tables import DECLARED, FAILURES
from ..values import encode_result
from .containment import Call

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
    _final = False
    _timer: Cancellable | None = None
    _context: Context
    """The job's, so that a timeout is told of in the run's Sentry scope."""

    def __init__(
        self,
        clock: Clock,
        claim: Claim,
        job: Job,
        run: Run[Any],
        started_at: datetime,
        report: Callable[["Attempt", Result], None],
        on_failure: OnFailure,
        verbose: bool,
    ) -> None:
        self._clock, self.claim, self._job, self.run, self._started_at = clock, claim, job, run, started_at
        self._report, self._on_failure, self._verbose = report, on_failure, verbose
        self._call = Call()
        self._result: Result | None = None
        self._began = clock.monotonic()
        self.task = clock.spawn(self._execute())

    def watch(self) -> None:
        """Call after the task's first step. A job that has ended by then needs no timer."""
        if self.task.done():
            self._ended(self.task)
            return
        self.task.add_done_callback(self._ended)
        if self._job.timeout and self._result is None:
            clock = self._clock
            self._timer = clock.call_later(
                self._began + self._job.timeout - clock.monotonic(), self._time_out
            )

    @property
    def stopped(self) -> bool:
        return self.task.done() and (self._call.thread is None or self._call.thread.done())

    @property
    def _may_retry(self) -> bool:
        return self.claim.failures < self._job.retries and not self._final

    def progress(self) -> str | None:
        if reached := self.run._progress:
            done, total, text = reached
            return json.dumps([done, total, tellable(text, 200)], default=float)
        return None

    def cancel(self) -> None:
        if self._result is None:
            self._result = self._verdict("cancelled")
            self._log("run.cancelled")
            self._interrupt(CANCEL_GRACE)

    def disown(self, *, abandon: bool = False) -> None:
        """Stop the work without a verdict: whoever ends this process's lease writes that."""
        self.disowned = True
        self._result = self._result or self._verdict("interrupted")
        self._call.abandoned = abandon
        self._interrupt(None)

    async def _execute(self) -> None:
        job, run = self._job, self.run
        self._began = self._clock.monotonic()
        with own_scope(job=run.job, run=run.id):
            self._context = copy_context()
            try:
                if self._verbose:
                    self._log("run.started")
                if self.claim.args:
                    run.args = json.loads(self.claim.args)
                value = await self._call.make(job.function, run, is_async=job.is_async)
                if not run._heeded:
                    self._succeed(value)
            except BaseException as error:
                if self._result is None:
                    self._fail("failed", error, _stack(error))

    def _succeed(self, value: object) -> None:
        """The work has run to its end, whatever it has returned and whatever it was told meanwhile."""
        run, notes = self.run, [_LATE[self._result.status]] if self._result else []
        try:
            text = None if value is None else encode_result(value)
        except ValueError as error:
            text = None
            notes.append(f"Its result was not kept: {tellable(str(error), 300)}.")
        errors = tellable("\n".join(run.bad_row_errors), 20_000) if run.bad_rows else None
        self._result = self._verdict("succeeded", text, errors)
        if notes:
            self._result = self._result._replace(note=" ".join(notes))
            self._log("run.note", "warning", note=self._result.note)
        if self._verbose:
            self._log("run.succeeded", duration_ms=self._result.duration_ms, metrics=text and value)

    def _time_out(self) -> None:
        if self._result is None:
            error = TimeoutError(f"the run took over {self._job.timeout:g} s")
            for frame, line in reversed([*self._call.frames()]):
                error.__traceback__ = TracebackType(error.__traceback__, frame, -1, line)
            self._context.run(self._fail, "timed_out", error, _waiting_at(error))
            self._interrupt(GRACE)

    def _interrupt(self, grace: float | None) -> None:
        self.run._cancelled = True
        # A thread cannot be made to stop, and may yet finish its work.
        if self._call.thread is None or self._call.abandoned:
            self.run._heeded = True
            self.task.cancel()
        if self._timer:
            self._timer.cancel()
        self._timer = self._clock.call_later(grace, self._report_stuck) if grace else None

    def _report_stuck(self) -> None:
        if self._result:
            self._log("run.stuck", "error")
            self._report(self, self._result._replace(stuck=True))

    def _ended(self, _: "asyncio.Future[Any]") -> None:
        if (thread := self._call.thread) and not thread.done():
            thread.add_done_callback(self._ended)
            return
        if self._timer:
            self._timer.cancel()
        result = self._result or self._verdict("failed", error="CancelledError: cancelled from outside")
        if self.run._cancelled:
            result = result._replace(duration_ms=self._verdict("").duration_ms)
        if result.status in FAILURES and self._may_retry:
            delay = timedelta(seconds=self._job.delay_after(self.claim.failures + 1))
            result = result._replace(retry_at=self._clock.now() + delay)
        self._report(self, result)

    def _fail(self, status: str, error: BaseException, stack: str) -> None:
        self._final = isinstance(error, Unrecoverable)
        self._result = self._verdict(status, None, describe_error(error), stack)
        event = "run.failed" if status == "failed" else "run.timed_out"
        level = "critical" if self._job.critical and not self._may_retry else "error"
        self._log(event, level, error=self._result.error, exception=stack, exc_info=error)
        with suppress(BaseException):
            self._on_failure(self.run, error)

    def _verdict(
        self, status: str, metrics: str | None = None, error: str | None = None, stack: str | None = None
    ) -> Result:
        duration_ms = round((self._clock.monotonic() - self._began) * 1000)
        return Result(
            self._started_at, status, duration_ms, metrics, error, stack, self.run.bad_rows, self.progress()
        )

    def _log(self, event: str, level: str = "info", **details: object) -> None:
        claim = self.claim
        if claim.queue != DECLARED:
            details["schedule"] = claim.name
            level = "debug" if event in ("run.started", "run.succeeded") else level
        getattr(log, level)(event, **claim.for_log, attempt=claim.attempt, **details)


def _stack(error: BaseException) -> str:
    try:
        frames = error.__traceback__
        while frames and frames.tb_next and frames.tb_frame.f_globals.get("__package__") == __package__:
            frames = frames.tb_next
        return tellable("".join(traceback.format_exception(error.with_traceback(frames))), 20_000)
    except BaseException:
        return "(the stack cannot be printed)"


def _waiting_at(error: TimeoutError) -> str:
    return tellable("Timed out at:\n" + "".join(traceback.format_tb(error.__traceback__)), 20_000)
