"""A run and its attempts as a `TaskResult`."""

import builtins
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from functools import partial
from typing import Any

from django.conf import settings
from django.tasks.base import TaskError, TaskResult, TaskResultStatus
from django.tasks.exceptions import TaskResultDoesNotExist
from django.utils import timezone

from ...errors import RunFailed
from ...records import Row
from ...store.queries.history import attempt_rows
from ...store.tables import DEFAULT
from ..project import scheduler
from .arguments import as_passed

MOST_ATTEMPTS = 1_000

_STATUSES = {
    "queued": TaskResultStatus.READY,
    "running": TaskResultStatus.RUNNING,
    "succeeded": TaskResultStatus.SUCCESSFUL,
}


def new_result(
    task: Any,
    backend: str,
    status: Any,
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    enqueued_at: datetime | None,
    **known: Any,
) -> Any:
    """Raises `TypeError` for arguments that are not JSON."""
    empty: dict[str, Any] = {"id": "", "errors": [], "worker_ids": []}
    empty |= dict.fromkeys(("started_at", "finished_at", "last_attempted_at"))
    given = {"backend": backend, "status": status, "args": args, "kwargs": kwargs, "enqueued_at": enqueued_at}
    return TaskResult(task=task, **empty | given | known)


def stored_result(result_id: object, backend: str, task_named: Callable[[str], Any]) -> Any:
    rows = attempts(int(str(result_id))) if re.fullmatch(r"[0-9]{1,18}", str(result_id)) else []
    if not rows or not rows[0].attempt:
        raise TaskResultDoesNotExist(result_id)
    try:
        task = task_named(scheduler.jobs.today(rows[0].job))
    except ImportError as error:
        raise TaskResultDoesNotExist(result_id) from error
    return result_of(task, backend, rows)


def attempts(run: int) -> Sequence[Row]:
    """The first comes first."""
    return scheduler.without_a_block(partial(attempt_rows, run_id=run, limit=MOST_ATTEMPTS))[::-1]


def result_of(task: Any, backend: str, rows: Sequence[Row]) -> Any:
    first, last = rows[0], rows[-1]
    begun = [row for row in rows if row.started_at]
    placed = {
        "backend": backend,
        "priority": last.priority,
        "queue_name": DEFAULT if last.queue.startswith("(") else last.queue,
        "run_after": local(first.tick) if first.tick > first.created_at else None,
    }
    result = new_result(
        _with(task, placed),
        backend,
        _STATUSES.get(last.status, TaskResultStatus.FAILED),
        *as_passed(json.loads(last.args or "{}")),
        local(first.created_at),
        id=str(first.first_id or first.id),
        started_at=local(begun[0].started_at) if begun else None,
        last_attempted_at=local(begun[-1].started_at) if begun else None,
        finished_at=local(last.ended_at),
        errors=[_error(row) for row in rows if row.status not in _STATUSES],
        worker_ids=[row.process or "" for row in begun],
    )
    object.__setattr__(result, "_return_value", json.loads(last.result or "null"))
    return result


def local(instant: datetime | None) -> datetime | None:
    """As `timezone.now()` would give it."""
    return instant if settings.USE_TZ or not instant else timezone.make_naive(instant)


def _with(task: Any, changes: Mapping[str, Any]) -> Any:
    """Not `using()`, which refuses a queue that has since left the settings."""
    copy = object.__new__(type(task))
    for each in fields(task):
        object.__setattr__(copy, each.name, changes.get(each.name, getattr(task, each.name)))
    return copy


def _error(row: Row) -> Any:
    """The ledger has the class's name in the error, and its module in the traceback."""
    name = (row.error or "").partition(":")[0]
    if row.status not in ("failed", "timed_out") or not name.isidentifier():
        path = f"{RunFailed.__module__}.{RunFailed.__name__}"
        why = row.error or row.note or f"The run was {row.status}."
        return TaskError(exception_class_path=path, traceback=f"{path}: {why}\n")
    stack = row.stack or ""
    paths = re.findall(rf"^(?:  \| )?((?:[\w<>]+\.)+{name})(?::|$)", stack, re.MULTILINE)
    path = paths[-1] if paths else f"{'builtins' if hasattr(builtins, name) else '__main__'}.{name}"
    told = stack if row.status == "failed" else f"{stack}{row.error}\n"
    return TaskError(exception_class_path=path, traceback=told)
