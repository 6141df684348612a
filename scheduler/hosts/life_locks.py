"""Proof that a process has ended: the kernel has let go of a file that it kept locked.

A lock says so where a pid cannot, since pids are reused and containers number theirs alike. A frozen
process keeps its lock. Whatever is amiss, such as a file that is gone or is a copy, proves nothing.
"""

import os
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from .forks import reset_in_children

if sys.platform != "win32":
    import fcntl


class LifeLocks:
    """Those of one database's processes, of which this holds at most one."""

    def __init__(self, sqlite_file: Path | None) -> None:
        self._folder = sqlite_file and Path(f"{sqlite_file.resolve()}.processes")
        self._held: int | None = None
        reset_in_children(self)

    def hold(self, process: str) -> str | None:
        """Returns the lock's name, for others to find it by. None if there can be no lock."""
        if sys.platform == "win32":
            return None
        try:
            (file := self._file(process)).parent.mkdir(exist_ok=True)
            self._held = os.open(file, os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o644)
            fcntl.flock(self._held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            name = self._name(self._held)
        except OSError:
            return None
        # A file system may grant every lock.
        return None if self.has_ended(process, name) else name

    def has_ended(self, process: str, name: str | None) -> bool:
        return self.is_held(process, name) is False

    def is_held(self, process: str, name: str | None) -> bool | None:
        """None if that cannot be told."""
        if name is None or sys.platform == "win32":
            return None
        with suppress(OSError):
            file = os.open(self._file(process), os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                if self._name(file) == name:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    return False
            except BlockingIOError:
                return True
            finally:
                os.close(file)
        return None

    def remove(self, process: str) -> None:
        with suppress(OSError):
            self._file(process).unlink()

    def let_go(self) -> None:
        held, self._held = self._held, None
        if held is not None:
            os.close(held)

    def _after_fork(self) -> None:
        """A child that outlived its parent would keep the lock. Closing its copy leaves the parent's."""
        self.let_go()

    def _file(self, process: str) -> Path:
        if self._folder:
            return self._folder / process
        return Path(tempfile.gettempdir(), f"everytick-{process}.lock")

    def _name(self, file: int) -> str:
        """All who share a SQLite file share a kernel. A temporary folder may have been cloned or mounted."""
        return f"{'' if self._folder else _kernel()}:{os.fstat(file).st_ino}"


def _kernel() -> str:
    if sys.platform == "linux":
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return socket.gethostname()
