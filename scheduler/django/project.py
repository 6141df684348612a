"""The project's one scheduler. It can be imported before Django is set up."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

import django
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db import DEFAULT_DB_ALIAS

from ..declaration import Job
from ..errors import SchedulerError, describe_error
from ..hosts.unawaited import noting_calls
from ..log import log
from ..records import RunRecord
from ..store.queries.latest import jobs_with
from .commands import is_only_loading
from .discovery import find_jobs
from .joined import JoinedScheduler
from .options import Options, read_options

LOOK_FOR_TASKS = 5.0
"""Seconds between looks for queued tasks whose modules this process has not imported."""


def require_the_app() -> None:
    """Without it there are no checks and no permission, and SQLite is not made ready for a second writer."""
    if not apps.is_installed(__package__):
        raise ImproperlyConfigured(f"The scheduler needs its app: add {__package__!r} to INSTALLED_APPS.")


@noting_calls
class ProjectScheduler(JoinedScheduler):
    options: Options
    fault: str | None
    """What is wrong with the setting. `check` tells of it, and every use raises it."""
    passed_over: dict[str, ImportError]
    import_task: Callable[[str], object] | None = None
    """The backend sets it, if the project has that."""

    def __init__(self) -> None:
        self._early: list[Job] | None = []
        """The jobs that are declared while models are still being loaded."""
        self._setting_up = False

    def __getattr__(self, name: str) -> Any:
        if self._setting_up or name.startswith("__"):
            raise AttributeError(f"the scheduler has no attribute {name!r}")
        self.set_up()
        return getattr(self, name)

    def set_up(self) -> None:
        if self._setting_up:
            return
        apps.check_models_ready()
        require_the_app()
        self._setting_up = True
        try:
            self.options, self.fault = read_options(), None
            super().__init__(self.options.database, None, **self.options.of_scheduler)
        except SchedulerError as error:
            self.options, self.fault = Options(), f"EVERYTICK is wrong: {error}"
            super().__init__(DEFAULT_DB_ALIAS, self.fault)
        self._tried: set[str] = set()
        early, self._early = self._early or [], None
        for job in early:
            self._add(job)
        if django.VERSION >= (6,):
            # Its check tells of one that cannot be loaded.
            with suppress(ImproperlyConfigured):
                import_module("django.tasks").task_backends.all()
        found, self.passed_over = find_jobs(self.options.jobs)
        for job in found:
            self._add(job)

    def start_in_thread(self) -> None:
        """It does nothing in tests, nor where a command such as `migrate` only loads the caller."""
        if not is_only_loading() and not self.in_tests:
            super().start_in_thread()

    async def run_queued(self) -> list[RunRecord]:
        await self._import_tasks()
        return await super().run_queued()

    def _add(self, job: Job) -> Job:
        if self._early is not None:
            self._early.append(job)
        elif getattr(self.jobs.get(job.name), "function", None) is not job.function:
            # A module that is reloaded declares its jobs again.
            if getattr(self.jobs.get(job.name), "place", None) == job.place and "<" not in job.place:
                del self.jobs[job.name]
            super()._add(job)
        return job

    async def _start(self, may_wait: Callable[[Exception], bool]) -> None:
        if self.in_tests:
            return
        self._project.own()
        await super()._start(may_wait)
        self._watchers.append(asyncio.create_task(self._keep_importing_tasks()))

    async def _keep_importing_tasks(self) -> None:
        while self.import_task:
            if self._process:
                try:
                    await self._import_tasks()
                except Exception as error:
                    log.debug("tasks.not_sought", error=describe_error(error))
            await asyncio.sleep(LOOK_FOR_TASKS)

    async def _import_tasks(self) -> None:
        """A task may be in any module, and the process that queued it may be the only one to import that."""
        if not self.import_task:
            return
        async with self.reading() as connection:
            queued = await connection.run_sync(jobs_with, "queued")
        for name in {each for each in queued if "." in each and not self.jobs.find(each)} - self._tried:
            self._tried.add(name)
            try:
                await asyncio.to_thread(self.import_task, name)
            except Exception as error:
                log.warning("tasks.not_imported", job=name, error=describe_error(error))


scheduler = ProjectScheduler()
