"""Finding jobs."""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from .builtin import heartbeat, prune_history
from .cron import Cron
from .declaration import Job
from .errors import InvalidArgument, UnknownName
from .hosts.imports import note_if_half_imported


def discover(*modules: str) -> list[Job]:
    """The jobs in these modules, and in every module below those that are packages."""
    members = (member for name in modules for module in _walk(name) for member in vars(module).values())
    return list(dict.fromkeys(member for member in members if isinstance(member, Job)))


def _walk(name: str) -> Iterator[ModuleType]:
    note_if_half_imported(module := importlib.import_module(name))
    yield module
    folders = getattr(module, "__path__", [])
    children = {child.name for child in pkgutil.iter_modules(folders)}
    # pkgutil passes over a folder without `__init__.py`, which Python imports all the same.
    inside = (file.relative_to(folder).parts for folder in folders for file in Path(folder).glob("*/**/*.py"))
    children.update(parts[0] for parts in inside if parts[0].isidentifier())
    for child in sorted(children - {"__main__"}):
        yield from _walk(f"{name}.{child}")


def by_name(jobs: Iterable[Job], crons: Mapping[str, str]) -> dict[str, Job]:
    """These jobs and the built-in ones, with `crons` in place of the declared."""
    named: dict[str, Job] = {}
    jobs = [jobs] if isinstance(jobs, Job) else list(jobs)
    for job in jobs if heartbeat in jobs else [*jobs, heartbeat]:
        if not isinstance(job, Job):
            raise InvalidArgument("jobs", f"{job!r} is not a job: decorate it with @job('name', 'cron')")
        if job.name in named:
            places = " and ".join(_place(twin) for twin in (named[job.name], job))
            raise InvalidArgument("name", f"duplicate job name {job.name!r}, in {places}: rename one")
        named[job.name] = job
    named.setdefault(prune_history.name, prune_history)

    for name, cron in crons.items():
        if name not in named:
            raise UnknownName("job", name, named)
        zone = (named[name].timing or named[name]).timezone
        named[name] = replace(named[name], cron=Cron.parse(cron, zone), every=None)
    return named


def _place(job: Job) -> str:
    return f"{job.function.__module__}.{getattr(job.function, '__name__', '')}"
