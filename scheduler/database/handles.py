"""SQLite connections that no fork carries into a child.

A child inherits SQLite's record of the locks that its parent holds, but not the locks. Even the connections
that it opens itself would then write unprotected. So a fork waits for the statements that are running and
closes every connection, and each opens again when it is next used.

A transaction that spans an `await` cannot be waited for, because its event loop may be the one that forks.
The parent keeps that connection, and holds still while the child closes its copy. The copy rolls back in the
child's own memory alone: the file is in WAL mode, and with `cache_spill` off only a commit writes to it.
The `Writer` may spill, because a fork waits for the whole of its transaction.
"""

import os
import selectors
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..log import log
from . import inherited_locks

FORK_TIMEOUT = 30.0
"""Seconds that a fork waits at most, since code in a transaction may wait for the forking thread."""


class Handle:
    """One connection, opened when needed. Use it only while holding `lock`."""

    def __init__(self, connect: Callable[[], sqlite3.Connection]) -> None:
        self._connect = connect
        self.lock = threading.RLock()
        self.current: sqlite3.Connection | None = None
        with _forks.lock:
            _forks.handles.add(self)

    def open(self) -> sqlite3.Connection:
        self.current = self.current or self._connect()
        return self.current

    def close(self) -> None:
        with self.lock:
            if self.current:
                self.current.close()
            self.current = None


def mind_the_hosts_connections(owner: object, file: Path) -> None:
    """For as long as `owner` lives."""
    with _forks.lock:
        _forks.files[owner] = file


class _Forks:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.handles: weakref.WeakSet[Handle] = weakref.WeakSet()
        self.files: weakref.WeakKeyDictionary[object, Path] = weakref.WeakKeyDictionary()
        self._held: list[Handle] = []
        self._pipe: tuple[int, int] | None = None
        """The child closes its end once it has seen to the connections that stayed open."""

    def before(self) -> None:
        self.lock.acquire()
        deadline = time.monotonic() + FORK_TIMEOUT
        for handle in list(self.handles):
            if not handle.lock.acquire(timeout=max(deadline - time.monotonic(), 0)):
                log.error(
                    "fork.unprotected", advice="A transaction is stuck: keep the child off the database."
                )
                continue
            self._held.append(handle)
            if handle.current and handle.current.in_transaction:
                self._pipe = self._pipe or os.pipe()
            else:
                handle.close()
        if any(os.access(inherited_locks.index_of(file), os.F_OK) for file in self.files.values()):
            self._pipe = self._pipe or os.pipe()

    def in_parent(self) -> None:
        pipe, self._pipe = self._pipe, None
        try:
            if pipe:
                os.close(pipe[1])
                with os.fdopen(pipe[0], "rb") as closed, selectors.PollSelector() as selector:
                    selector.register(closed, selectors.EVENT_READ)
                    selector.select(FORK_TIMEOUT)
        finally:
            while self._held:
                self._held.pop().lock.release()
            self.lock.release()

    def in_child(self) -> None:
        for handle in self.handles:
            handle.lock = threading.RLock()
        while self._held:
            with suppress(sqlite3.Error):
                self._held.pop().close()
        if self._pipe:
            inherited_locks.take({*self.files.values()})
            for end in self._pipe:
                os.close(end)
        self.lock, self._pipe = threading.RLock(), None


_forks = _Forks()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_forks.before, after_in_parent=_forks.in_parent, after_in_child=_forks.in_child
    )
