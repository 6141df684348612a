"""Finding jobs."""

import importlib
import pkgutil
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from .declaration import Job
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
