"""What `manage.py check` finds in a set-up."""

from collections.abc import Iterator
from typing import Any

import django
from django.conf import settings
from django.core import checks
from django.db import connections

from ..errors import SchedulerError
from .project import scheduler


def check_set_up(**_: Any) -> list[Any]:
    if scheduler.fault:
        return [checks.Error(scheduler.fault, id="everytick.E001")]
    return [*_of_the_database(), *_of_the_jobs()]


def _of_the_database() -> Iterator[Any]:
    if scheduler.in_tests:
        return
    if scheduler._project.is_borrowed:
        yield checks.Warning(
            "The scheduler's database is in memory, so only run_queued() can run anything.",
            hint="Give it a file as its NAME.",
            id="everytick.W001",
        )
        return
    try:
        scheduler._project.own()
    except SchedulerError as error:
        yield checks.Error(f"The scheduler cannot use its database: {error}", id="everytick.E002")
    connection = connections[scheduler.alias]
    if connection.settings_dict["OPTIONS"].get("transaction_mode", "").upper() == "DEFERRED":
        yield checks.Warning(
            'With the transaction_mode DEFERRED, requests will fail with "database is locked".',
            hint=f"Remove that option from DATABASES[{scheduler.alias!r}].",
            id="everytick.W002",
        )


def _of_the_jobs() -> Iterator[Any]:
    try:
        scheduler.jobs.check_crons()
    except SchedulerError as error:
        yield checks.Error(f"EVERYTICK is wrong: crons has an {error}", id="everytick.E001")
    if django.VERSION < (6,) and f"{__package__}." in str(getattr(settings, "TASKS", "")):
        yield checks.Error(
            "TASKS names the scheduler's backend, but django.tasks came with Django 6.0.",
            hint="Upgrade Django, or remove TASKS and declare jobs with everytick's @job.",
            id="everytick.E003",
        )
    for module, why in scheduler.passed_over.items():
        yield checks.Info(
            f"{module} cannot be imported ({why}), so it was passed over.",
            hint="That is harmless if it is for another task queue.",
            id="everytick.I001",
        )
