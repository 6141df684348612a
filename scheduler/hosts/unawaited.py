"""A plain job that calls the scheduler without `sync` gets a coroutine, and nothing happens. This notices."""

import inspect
import threading
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, TypeVar

from ..errors import Unrecoverable

T = TypeVar("T")


class _Watch(threading.local):
    made: list[Coroutine[Any, Any, Any]] | None = None


_watch = _Watch()


class _Noted:
    """Outside a plain job it gives the method itself."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self._method = method

    def __get__(self, owner: object, kind: type) -> Any:
        bound = self._method.__get__(owner, kind)
        if (made := _watch.made) is None:
            return bound

        @wraps(bound)
        def call(*args: Any, **options: Any) -> Any:
            made[:] = filter(_never_started, made[-10:])
            made.append(work := bound(*args, **options))
            return work

        return call


def noting_calls(kind: type[T]) -> type[T]:
    for name, member in list(vars(kind).items()):
        if inspect.iscoroutinefunction(member) and not name.startswith("_"):
            setattr(kind, name, _Noted(member))
    return kind


def watch_this_thread(made: list[Coroutine[Any, Any, Any]] | None) -> None:
    _watch.made = made


def refuse_forgotten(made: list[Coroutine[Any, Any, Any]]) -> None:
    if forgotten := [*filter(_never_started, made)]:
        for work in forgotten:
            work.close()
        kind, _, name = getattr(forgotten[0], "__qualname__", "call").rpartition(".")
        owner = "run" if kind == "Run" else "scheduler"
        raise Unrecoverable(
            f"{owner}.{name}() did nothing, because a plain def cannot await it: call "
            f"{owner}.sync.{name}() instead"
        )


def _never_started(work: Coroutine[Any, Any, Any]) -> bool:
    return inspect.getcoroutinestate(work) == inspect.CORO_CREATED
