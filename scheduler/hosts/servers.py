"""Finds the processes that import an app without being the one that serves it, or that we cannot live in."""

import asyncio
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from ..errors import SchedulerError

RELOADER_WATCH = 60
"""Seconds in which a program may still turn out to be a reloader."""

_GREEN = (
    ("gevent", "gevent.monkey", "is_module_patched", "threading"),
    ("eventlet", "eventlet.patcher", "is_monkey_patched", "thread"),
)
_only_importing = False


@contextmanager
def only_importing() -> Iterator[None]:
    """A command that imports the app to get at its scheduler must not start that."""
    global _only_importing
    _only_importing = True
    try:
        yield
    finally:
        _only_importing = False


def is_only_importing() -> bool:
    return _only_importing


def is_gunicorns_master() -> bool:
    """With `--preload` it imports the app. No thread outlasts the fork, and no connection should."""
    calls = _calls(sys._getframe())
    return ("gunicorn.arbiter", "setup") in calls and not is_gunicorns_worker()


def may_start_threads() -> bool:
    return _why_no_threads() is None


def require_threads() -> None:
    if reason := _why_no_threads():
        raise SchedulerError(reason)


def _why_no_threads() -> str | None:
    """What is wrong, and its cure, if this process cannot have a thread of ours."""
    uwsgi = sys.modules.get("uwsgi")
    if uwsgi and hasattr(uwsgi, "worker_id"):
        if not uwsgi.has_threads:
            return "uWSGI runs no threads here, and the scheduler needs one: set enable-threads"
        if not uwsgi.worker_id() and not uwsgi.mule_id():
            return (
                "uWSGI is loading the app before it forks its workers, which no thread or connection "
                "survives: set lazy-apps"
            )
    for library, module, question, name in _GREEN:
        if (patcher := sys.modules.get(module)) and getattr(patcher, question)(name):
            return _refusal_of(library)
    return None


def _refusal_of(library: str) -> str:
    return (
        f"{library} turns threads into greenlets, and the scheduler needs real threads: use threaded "
        "workers, such as gunicorn's gthread"
    )


def in_each_worker(start: Callable[[], None]) -> None:
    """For gunicorn's master. A green worker patches its threads only after we would have started ours."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        arbiter = (
            frame.f_locals.get("self") if frame.f_globals.get("__name__") == "gunicorn.arbiter" else None
        )
        for kind in arbiter.worker_class.__mro__ if arbiter else ():
            if kind.__module__ in ("gunicorn.workers.ggevent", "gunicorn.workers.geventlet"):
                raise SchedulerError(_refusal_of(kind.__module__.removeprefix("gunicorn.workers.g")))
    master = os.getpid()
    os.register_at_fork(
        after_in_child=lambda: start() if os.getppid() == master and is_gunicorns_worker() else None
    )


async def turns_into_a_reloader() -> bool:
    """Flask's and Django's import the app and then only watch a child. They would run stale code for good."""
    for _ in range(RELOADER_WATCH * 10):
        main = sys._current_frames().get(threading.main_thread().ident or 0)
        if any(function == "restart_with_reloader" for _, function in _calls(main)):
            return True
        await asyncio.sleep(0.1)
    return False


def is_gunicorns_worker() -> bool:
    return ("gunicorn.arbiter", "spawn_worker") in _calls(sys._getframe())


def _calls(frame: FrameType | None) -> set[tuple[str, str]]:
    frames = traceback.walk_stack(frame) if frame else ()
    return {(each.f_globals.get("__name__", ""), each.f_code.co_name) for each, _ in frames}
