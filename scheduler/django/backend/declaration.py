"""A task is a job, named by its dotted path."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from django.tasks import DEFAULT_TASK_QUEUE_NAME, base
from django.utils.module_loading import import_string

from ...declaration import Job, job
from ...errors import InvalidArgument, did_you_mean
from ..project import scheduler
from . import arguments
from .running import function_of

_DJANGOS = {each.name for each in fields(base.Task)}
_OURS = inspect.signature(job).parameters.keys() - {"name", "priority", "queue"}
_declared: dict[str, tuple[Any, Job]] = {}


@dataclass(frozen=True, init=False)
class Task(base.Task):
    """It also takes the options of `@job`."""

    options: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def __init__(self, *, options: Mapping[str, Any] | None = None, **given: Any) -> None:
        theirs = {name: given.pop(name) for name in given.keys() & _DJANGOS}
        object.__setattr__(self, "options", {**(options or {}), **given})
        super().__init__(**theirs)

    @property
    def function(self) -> Callable[..., Any]:
        """What the process of an isolated run calls."""
        return job_of(self).function


def job_of(task: Any) -> Job:
    """The first task of a function declares it. Those that `using()` makes of that only place a run."""
    name = task.module_path
    if name not in _declared or _declared[name][0].func is not task.func:
        _declared[name] = task, scheduler._add(_job(task))
    return _declared[name][1]


def task_named(name: str) -> Any:
    """Imports it if need be. Raises `ImportError` if the name is no task's."""
    if name not in _declared:
        if not isinstance(task := import_string(name), base.Task):
            raise ImportError(f"{name} is not a task")
        job_of(task)
        return task
    return _declared[name][0]


def _job(task: Any) -> Job:
    # Django promises a task no time limit.
    options = {"timeout": None, **getattr(task, "options", {})}
    for name in options.keys() - _OURS:
        known = _OURS | _DJANGOS
        advice = did_you_mean(name, known) or f"; choose from {', '.join(sorted(_OURS))}"
        raise InvalidArgument(name, f"there is no option {name!r}{advice}")
    queue = None if task.queue_name == DEFAULT_TASK_QUEUE_NAME else task.queue_name
    declare = job(task.module_path, priority=int(task.priority), queue=queue, **options)
    declared: Job = declare(function_of(task))
    if declared.timing and (missing := arguments.required(task)):
        raise InvalidArgument(
            "cron", f"it has a schedule, which cannot give it {missing[0]!r}: give that parameter a default"
        )
    if declared.per and declared.per not in (names := arguments.names(task) or [declared.per]):
        raise InvalidArgument("per", f"per is {declared.per!r}: choose from {', '.join(names)}")
    return declared
