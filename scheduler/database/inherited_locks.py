"""Gives a forked child the locks that the host's own inherited connections believe they hold.

Outside WAL mode an idle connection holds no lock, so a host could fork with one open. In WAL mode, which we
switch on, it holds two that tell others not to remove the log. Without them the child's commits are lost when
its parent ends. Their places are fixed by SQLite's file format.
"""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_IN_FILE = 510, 0x40000002
_IN_INDEX = 1, 128
"""Length and start."""


def index_of(file: Path) -> Path:
    """It exists while any process has the file open in WAL mode."""
    return Path(f"{file.resolve()}-shm")


def take(files: Iterable[Path]) -> None:
    """On the descriptors that are there, since closing another would drop all of this process's locks."""
    for file in files:
        with suppress(OSError):
            if (index := _descriptor(index_of(file))) is not None and (main := _descriptor(file)) is not None:
                fcntl.lockf(main, fcntl.LOCK_SH | fcntl.LOCK_NB, *_IN_FILE)
                fcntl.lockf(index, fcntl.LOCK_SH | fcntl.LOCK_NB, *_IN_INDEX)


def _descriptor(file: Path) -> int | None:
    wanted = file.stat()
    for each in Path("/dev/fd").iterdir():
        with suppress(OSError):
            if os.path.samestat(os.fstat(number := int(each.name)), wanted):
                return number
    return None
