"""Django opens a connection for each thread, and closes only those of requests."""

import os
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from importlib import import_module
from typing import TypeVar

from .lent_thread import jobs_thread

A = TypeVar("A")
T = TypeVar("T")


def is_set_up() -> bool:
    return (
        "django.apps" in sys.modules
        and bool(sys.modules["django.apps"].apps.ready)
        and "DJANGO_SETTINGS_MODULE" in os.environ
    )


def set_up() -> None:
    import_module("django").setup()


def is_in_atomic() -> bool:
    """Whether this thread is in an atomic block, other than the one around a test."""
    django = sys.modules.get("django.db")
    connections = (
        django.connections.all(initialized_only=True) if django and django.connections._settings else ()
    )
    return any(not block._from_testcase for each in connections for block in each.atomic_blocks)


def close_connections() -> None:
    """This thread's."""
    if django := sys.modules.get("django.db"):
        with suppress(Exception):
            django.connections.close_all()


@contextmanager
def own_connections() -> Iterator[None]:
    """Give the async ORM a thread, and so connections, that end with the block, as a request's do.

    Otherwise all async code shares one connection, which stays broken once the database has restarted.
    """
    if not (asgiref := sys.modules.get("asgiref.sync")) or jobs_thread.get():
        yield
        return
    # Not `async with ThreadSensitiveContext()`, whose end waits for a query that may be stuck.
    threads, context = asgiref.SyncToAsync, asgiref.ThreadSensitiveContext()
    token = threads.thread_sensitive_context.set(context)
    try:
        yield
    finally:
        if thread := threads.context_to_thread_executor.pop(context, None):
            thread.submit(close_connections)
            thread.shutdown(wait=False)
        # The garbage collector ends an abandoned call in a context of its own.
        with suppress(ValueError):
            threads.thread_sensitive_context.reset(token)


def with_own_connections(function: Callable[[A], Awaitable[T]]) -> Callable[[A], Awaitable[T]]:
    """For a check or a service, which keeps its name."""

    named = getattr(function, "func", function)

    @wraps(named if hasattr(named, "__name__") else type(named), updated=())
    async def call(argument: A) -> T:
        with own_connections():
            return await function(argument)

    return call
