"""SQLite goes on committing to a file that has been deleted or replaced, and all of that is lost."""

import sqlite3
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa


class OpenFile:
    """Knows the file by its inode, which no other can get while a connection has it open."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._inode: int | None = None

    def opened(self) -> None:
        if self._path and self._inode is None:
            self._inode = self._path.stat().st_ino

    def closed(self) -> None:
        self._inode = None

    def must_be_in_place(self) -> None:
        if not self._path or (inode := self._inode) is None:
            return
        with suppress(FileNotFoundError, NotADirectoryError):
            if self._path.stat().st_ino == inode:
                return
        cause = sqlite3.OperationalError(
            f"{self._path.name} was deleted, moved or replaced while in use: put the same file back, "
            "or stop this process and restore a backup"
        )
        raise sa.exc.OperationalError(None, None, cause)
