"""Signal handlers that stay in this process: a forked child gets those that it would have had without us."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, NamedTuple

Handler = Callable[[int, FrameType | None], object]
ENDING = (signal.SIGTERM, signal.SIGINT)


class _Taken(NamedTuple):
    ours: Handler | signal.Handlers
    theirs: Any


_taken: dict[int, _Taken] = {}
_forking = threading.local()


def handle(number: int, handler: Handler | signal.Handlers) -> None:
    """Call it in the main thread."""
    now = signal.getsignal(number)
    known = _taken.get(number)
    # None stands for a handler that was set in C, which Python cannot put back.
    _taken[number] = _Taken(handler, known.theirs if known and known.ours is now else now or signal.SIG_DFL)
    signal.signal(number, handler)


def give_back(number: int) -> None:
    """Unless the host has set another handler since."""
    if (known := _taken.get(number)) and known.ours is signal.getsignal(number):
        signal.signal(number, known.theirs)
    _taken.pop(number, None)


@contextmanager
def handling(handler: Handler) -> Iterator[None]:
    """SIGTERM and SIGINT, for the length of the block."""
    for number in ENDING:
        handle(number, handler)
    try:
        yield
    finally:
        for number in ENDING:
            give_back(number)


def _hold() -> None:
    """Python drops a signal that reaches a handler of its own in the child's first moment."""
    _forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, list(_taken))


def _release() -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, _forking.mask)


def _in_child() -> None:
    for number in list(_taken):
        give_back(number)
    _release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_hold, after_in_parent=_release, after_in_child=_in_child)
