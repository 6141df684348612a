"""The backend of `django.tasks`."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.apps import apps
from django.core import checks
from django.tasks.backends.base import BaseTaskBackend
from django.tasks.base import TaskResultStatus
from django.tasks.exceptions import InvalidTask
from django.tasks.signals import task_enqueued
from django.utils import timezone

from ...errors import InvalidArgument
from ...values import checked_name
from ..project import scheduler
from . import arguments
from .declaration import Task, job_of, task_named
from .results import new_result, stored_result


class Backend(BaseTaskBackend):
    task_class = Task
    supports_defer = supports_async_task = supports_get_result = supports_priority = True

    def validate_task(self, task: Any) -> None:
        """Django calls this for each task that is declared, which is how it becomes a job."""
        super().validate_task(task)
        try:
            checked_name("queue_name", task.queue_name)
            job_of(task)
        except InvalidArgument as error:
            raise InvalidTask(f"{task.module_path}: {error}") from None

    def enqueue(self, task: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        self.validate_task(task)
        result = new_result(task, self.alias, TaskResultStatus.READY, args, kwargs, timezone.now())
        at = task.run_after and task.run_after.astimezone()
        record = scheduler.sync.enqueue(
            task.module_path,
            arguments.by_name(task, result.args, result.kwargs),
            at=at,
            priority=int(task.priority),
            queue=task.queue_name,
        )
        object.__setattr__(result, "id", str(record.id))
        task_enqueued.send(type(self), task_result=result)
        return result

    def get_result(self, result_id: str) -> Any:
        return stored_result(result_id, self.alias, task_named)

    def check(self, **_: Any) -> list[Any]:
        found = []
        if not apps.is_installed(app := __name__.rpartition(".")[0]):
            found.append(
                checks.Error(
                    f"TASKS[{self.alias!r}] needs the scheduler's app.",
                    hint=f"Add {app!r} to INSTALLED_APPS.",
                    id="everytick.E004",
                )
            )
        if self.options:
            found.append(
                checks.Error(
                    f"TASKS[{self.alias!r}] has OPTIONS, which this backend does not read.",
                    hint="Put the scheduler's options in the setting EVERYTICK.",
                    id="everytick.E005",
                )
            )
        return found


scheduler.import_task = task_named
