"""Keeps SQLite files whole by themselves, for a host that backs up with `cp`.

In WAL mode, which we switch on, a commit stays in a log beside the file until a checkpoint. SQLite makes one
only after 4 MB or when the last connection closes. That holds for the host's commits too, so a thread looks
at the logs whether or not a scheduler has been started.
"""

import atexit
import threading
import time
import weakref
from typing import Protocol

from ..hosts.forks import reset_in_children
from ..hosts.servers import may_start_threads

INTERVAL = 1.0


class File(Protocol):
    retired: bool
    """It is looked at only for as long as others have it open. The last to close it leaves it whole."""

    def checkpoint(self) -> bool:
        """Returns whether it has a log."""


class Checkpoints:
    _running: bool

    def __init__(self) -> None:
        self._after_fork()
        reset_in_children(self)
        atexit.register(self._look)

    def add(self, file: File) -> None:
        with self._guard:
            file.retired = False
            self._files.add(file)
            if not self._running and may_start_threads():
                threading.Thread(target=self._run, name="checkpoints", daemon=True).start()
                self._running = True

    def _after_fork(self) -> None:
        """A child gets a thread only once it uses a file."""
        self._guard, self._running = threading.RLock(), False
        self._files: weakref.WeakSet[File] = weakref.WeakSet()

    def _run(self) -> None:
        while True:
            time.sleep(INTERVAL)
            self._look()
            with self._guard:
                if not self._files:
                    self._running = False
                    return

    def _look(self) -> None:
        with self._guard:
            files = list(self._files)
        for file in files:
            if not file.checkpoint():
                with self._guard:
                    if file.retired:
                        self._files.discard(file)


checkpoints = Checkpoints()
