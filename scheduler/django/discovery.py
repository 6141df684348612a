"""Finds the jobs and tasks of the installed apps."""

from collections.abc import Iterable
from pathlib import Path

from django.apps import apps
from django.utils.module_loading import module_has_submodule

from ..declaration import Job
from ..discovery import discover
from ..log import log


def find_jobs(modules: Iterable[str]) -> tuple[list[Job], dict[str, ImportError]]:
    """A task adds itself when it is imported. Also returns the modules that were passed over, and why."""
    jobs, passed_over = discover(*modules), {}
    for app in apps.get_app_configs():
        if module_has_submodule(app.module, "tasks"):
            try:
                jobs += discover(module := f"{app.name}.tasks")
            except ImportError as error:
                # A library's may be for Celery, which this project need not have.
                if not {"site-packages", "dist-packages"} & {*Path(app.path).parts}:
                    raise
                passed_over[module] = error
                log.info("tasks.not_imported", module=module, error=str(error))
    return jobs, passed_over
