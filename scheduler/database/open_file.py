"""A SQLite file that we use: how to connect to it, that it is still in place, and that it is whole."""

import sqlite3
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from .checkpoints import checkpoints
from .handles import Handle, mind_the_hosts_connections


class OpenFile:
    """Knows the file by its inode, which no other can get while a connection has it open."""

    def __init__(self, path: Path, *, synced: bool) -> None:
        self.path, self.synced = path, synced
        self._inode: int | None = None
        self.retired = False
        self._log_written: int | None = None
        mind_the_hosts_connections(self, path)
        self.keep_whole()

    def connect(self, timeout: float, *pragmas: str) -> sqlite3.Connection:
        """For a `Handle`."""
        self.must_be_in_place()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        driver = sqlite3.connect(self.path, timeout=timeout, isolation_level=None, check_same_thread=False)
        try:
            self._inode = self._inode or self.path.stat().st_ino
            synchronous = f"synchronous = {'FULL' if self.synced else 'OFF'}"
            for pragma in (synchronous, "foreign_keys = ON", "cache_spill = OFF", *pragmas):
                driver.execute(f"PRAGMA {pragma}")
        except BaseException:
            driver.close()
            raise
        self.keep_whole()
        return driver

    def closed(self) -> None:
        self._inode = None

    def must_be_in_place(self) -> None:
        """SQLite goes on committing to a file that has been deleted or replaced, and all of that is lost."""
        if (inode := self._inode) is None:
            return
        with suppress(FileNotFoundError, NotADirectoryError):
            if self.path.stat().st_ino == inode:
                return
        cause = sqlite3.OperationalError(
            f"{self.path.name} was deleted, moved or replaced while in use: put the same file back, "
            "or stop this process and restore a backup"
        )
        raise sa.exc.OperationalError(None, None, cause)

    def keep_whole(self) -> None:
        if self.synced:
            checkpoints.add(self)

    @property
    def log(self) -> Path:
        """The write-ahead log, which lies beside the file that any link leads to."""
        return Path(f"{self.path.resolve()}-wal")

    def checkpoint(self) -> bool:
        """Move the commits in the write-ahead log into the file. Returns whether there is a log."""
        try:
            log = self.log.stat()
        except OSError:
            return False
        if log.st_size:
            # PASSIVE holds up no writer. Once they rest, TRUNCATE leaves an empty log to show that all is in.
            mode = "TRUNCATE" if log.st_mtime_ns == self._log_written else "PASSIVE"
            self._log_written = log.st_mtime_ns
            handle = Handle(partial(sqlite3.connect, f"{self.path.as_uri()}?mode=rw", timeout=0, uri=True))
            with handle.lock, closing(handle), suppress(sqlite3.Error, sa.exc.OperationalError):
                self.must_be_in_place()
                handle.open().execute(f"PRAGMA wal_checkpoint({mode})").fetchall()
        return True
