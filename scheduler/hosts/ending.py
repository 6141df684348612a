"""The end of a blocking program: schedulers run for as long as it does, and it ends when it would have.

When the main thread returns, Python calls `threading._shutdown`. That bars every thread and process pool from
new work, and then waits for the other threads. Neither jobs nor our database can do without those pools, and
no hook is sure to come earlier, so this module stands in for that function.
"""

import concurrent.futures.thread
import inspect
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from . import signals
from .background import background
from .forks import reset_in_children

LAST_WORDS = 3.0
"""Seconds that a program has for its own clean-up, once SIGTERM has drained its schedulers."""

_threading: Any = threading


class Ending:
    def __init__(self) -> None:
        self._after_fork()
        reset_in_children(self)
        self._pythons_shutdown, _threading._shutdown = _threading._shutdown, self._shutdown

    def exit_on_sigterm(self) -> None:
        """Left to its default, SIGTERM ends the process at once, and nothing drains."""
        if (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
        ):
            signals.handle(signal.SIGTERM, self._on_sigterm)

    def run_until_a_signal(self, start: Callable[[], None], stop: Callable[[], None]) -> None:
        """The host's own handler hears of the signal too. A second one does what it would without us."""
        heard: list[int] = []
        try:
            with signals.handling(lambda number, _: heard.append(number)):
                start()
                while not heard:
                    time.sleep(0.1)
            theirs = signal.getsignal(heard[0])
            self.terminated = heard[0] == signal.SIGTERM and theirs == signal.SIG_DFL
            if callable(theirs) and theirs is not signal.default_int_handler:
                theirs(heard[0], None)
        finally:
            if heard:
                stop()

    def _after_fork(self) -> None:
        self.terminated = False
        """The program has been told to end, and waits for no thread."""
        self.with_main_thread = False
        """For a server's worker, which is killed if it lingers."""

    def _on_sigterm(self, *_: object) -> None:
        self.terminated = True
        signals.give_back(signal.SIGTERM)
        _see_it_ends()
        sys.exit(0)

    def _shutdown(self) -> None:
        try:
            if not self.terminated:
                self._shut_down_in_peace()
                return
        except SystemExit:
            if not self.terminated:
                raise
        _see_it_ends()
        background.close()
        # SIGTERM would not have waited for them, but they may have been told to stop.
        if not _outlast(LAST_WORDS / 3):
            self._pythons_shutdown()

    def _shut_down_in_peace(self) -> None:
        if self.with_main_thread or not _at_work():
            background.close()
            self._pythons_shutdown()
            return
        hooks = _threading._threading_atexits
        of_pools = [hook for hook in hooks if _module_of(hook).startswith("concurrent.futures")]
        hooks[:] = others = [hook for hook in hooks if hook not in of_pools]

        def end_last() -> None:
            threading.main_thread().join()
            _threading._SHUTTING_DOWN = False
            hooks[:0] = of_pools
            _outlast(float("inf"))
            background.close()
            for hook in reversed([each for each in hooks if each not in others]):
                hook()

        threading.Thread(target=end_last, name="scheduler-ending", daemon=False).start()
        try:
            self._pythons_shutdown()
        except KeyboardInterrupt:
            background.close()
            raise


def _see_it_ends() -> None:
    """The main thread may catch our `SystemExit`, or wait on its way out for something that never ends."""

    def end() -> None:
        background.stop_residents()
        time.sleep(LAST_WORDS)
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        os._exit(128 + signal.SIGTERM)

    threading.Thread(target=end, name="scheduler-sigterm", daemon=True).start()


def _outlast(seconds: float) -> bool:
    """Wait for the program's threads, and say whether any is still at work."""
    deadline = time.monotonic() + seconds
    while (thread := _at_work()) and time.monotonic() < deadline:
        thread.join(0.25)
    return thread is not None


def _at_work() -> threading.Thread | None:
    """A thread that Python would wait for. The threads that ours start are daemons like them."""
    for thread in threading.enumerate():
        if thread.daemon or thread is threading.main_thread() or thread.name == "scheduler-ending":
            continue
        if thread.is_alive() and not _is_an_idle_pools(thread):
            return thread
    return None


def _is_an_idle_pools(thread: Any) -> bool:
    if (queue := concurrent.futures.thread._threads_queues.get(thread)) is None:
        return getattr(thread, "pending_work_items", None) == {}
    empty, frame = queue.empty(), sys._current_frames().get(thread.ident)
    return bool(empty and frame and frame.f_code is concurrent.futures.thread._worker.__code__)


def _module_of(hook: Any) -> str:
    """Python 3.11 keeps a hook in a partial, and later ones in a closure."""
    inner = inspect.getclosurevars(hook).nonlocals.get("func") if inspect.isfunction(hook) else hook.func
    return str(getattr(inner, "__module__", ""))


ending = Ending()
