"""Proof that a process on this machine lives although none of its threads runs: one of them keeps the GIL.

It holds its life lock, has not been stopped, and no longer touches the lock's file. One that is only cut off
from the database goes on touching it. Only Linux says who holds a lock, and not across containers.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from .life_locks import LifeLocks


class TouchedLocks(LifeLocks):
    def touch(self, process: str) -> None:
        with suppress(OSError):
            os.utime(self._file(process), (now := time.time(), now))

    def is_stalled(self, process: str, pid: int, seconds: float) -> bool:
        with suppress(OSError, IndexError):
            file = self._file(process).stat()
            if time.time() - file.st_mtime > seconds:
                locks = (line.split() for line in Path("/proc/locks").read_text().splitlines())
                holds = any(lock[4] == str(pid) and lock[5].endswith(f":{file.st_ino}") for lock in locks)
                state = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[0]
                return holds and state not in b"TtZX"
        return False
