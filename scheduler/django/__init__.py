"""The scheduler of a Django project, and from Django 6 the backend of `django.tasks`."""

from typing import TYPE_CHECKING, Any

from .project import scheduler

if TYPE_CHECKING:
    from .backend import Backend as Backend

__all__ = ["scheduler"]


def __getattr__(name: str) -> Any:
    """Django 5.2 has no `django.tasks` for the backend to import."""
    if name != "Backend":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .backend import Backend

    return Backend
