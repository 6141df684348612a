"""Calls a task as a job, with its context and Django's signals."""

import inspect
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from asgiref.sync import sync_to_async
from django.tasks.base import TaskContext, TaskError, TaskResultStatus
from django.tasks.signals import task_finished, task_started
from django.utils import timezone
from django.utils.json import normalize_json

from ...engine.steps import Suspended
from ...errors import Unrecoverable
from ...run import Later, Run
from ...values import encode_result
from .arguments import as_passed
from .results import attempts, local, new_result, result_of


@dataclass(frozen=True, kw_only=True)
class Context(TaskContext):
    run: Run[Any]
    """For steps and progress."""


def function_of(task: Any) -> Callable[[Run[Any]], Any]:
    sender, function = type(task.get_backend()), task.func

    def plain(run: Run[Any]) -> Any:
        attempt = _Attempt(task, sender, run)
        attempt.begin()
        try:
            value = _kept(function(*attempt.args, **attempt.kwargs))
        except BaseException as error:
            attempt.end(error=error)
            raise
        attempt.end(value)
        return value

    async def awaited(run: Run[Any]) -> Any:
        attempt = _Attempt(task, sender, run)
        await attempt.beside(attempt.begin)
        try:
            value = _kept(await function(*attempt.args, **attempt.kwargs))
        except BaseException as error:
            await attempt.beside(attempt.end, None, error)
            raise
        await attempt.beside(attempt.end, value)
        return value

    chosen: Any = awaited if inspect.iscoroutinefunction(function) else plain
    # Not `wraps`, which would hand the job the task's signature.
    for name in ("__module__", "__name__", "__qualname__", "__doc__"):
        setattr(chosen, name, getattr(function, name))
    return chosen  # type: ignore[no-any-return]


def _kept(value: object) -> Any:
    """To Django a task whose result cannot be kept has failed."""
    if value is not None:
        encode_result(value := normalize_json(value))
    return value


class _Attempt:
    def __init__(self, task: Any, sender: type, run: Run[Any]) -> None:
        self._task, self._sender, self._run, self._failures = task, sender, run, 0
        self.args, self.kwargs = as_passed(run.args)
        # Each signal has one receiver of Django's own, which only logs the id and the status.
        heard = len(task_started.receivers) > 1 or len(task_finished.receivers) > 1
        self._in_full = heard or task.takes_context or run.attempt > 1

    async def beside(self, work: Callable[..., None], *args: Any) -> None:
        await sync_to_async(work)(*args) if self._in_full else work(*args)

    def begin(self) -> None:
        task, run = self._task, self._run
        if self._in_full:
            rows = [row for row in attempts(run.id) if row.id <= run.id]
            self._result, self._failures = result_of(task, task.backend, rows), rows[-1].failures
        else:
            self._result = new_result(
                task,
                task.backend,
                TaskResultStatus.RUNNING,
                self.args,
                self.kwargs,
                local(run.tick),
                id=str(run.id),
            )
        if task.takes_context:
            self.args.insert(0, Context(task_result=self._result, run=run))
        task_started.send_robust(self._sender, task_result=self._result)

    def end(self, value: object = None, error: BaseException | None = None) -> None:
        if error is not None:
            if self._goes_on_after(error):
                return
            path = f"{type(error).__module__}.{type(error).__qualname__}"
            told = "".join(traceback.format_exception(error))
            self._result.errors.append(TaskError(exception_class_path=path, traceback=told))
        status = TaskResultStatus.SUCCESSFUL if error is None else TaskResultStatus.FAILED
        for name, part in {"status": status, "finished_at": timezone.now(), "_return_value": value}.items():
            object.__setattr__(self._result, name, part)
        task_finished.send_robust(self._sender, task_result=self._result)

    def _goes_on_after(self, error: BaseException) -> bool:
        job = self._run.scheduler.jobs[self._run.job]
        may_retry = isinstance(error, job.retry_on) and not isinstance(error, Unrecoverable)
        return isinstance(error, Later | Suspended) or (may_retry and self._failures < job.retries)
