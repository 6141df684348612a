"""Who has a SQLite database open.

The operating system keeps the answer, as a lock on a file beside the database. So a frozen process still
counts, a killed one does not, and it works when the database itself is damaged. The lock is taken through
SQLite, which offers shared and exclusive ones on every platform.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mentoring.errors import Refusal


@contextmanager
def lock_file(database_file: Path, *, alone: bool = False) -> Iterator[None]:
    database_file.parent.mkdir(parents=True, exist_ok=True)
    beside = f"{database_file.resolve()}.in-use.lock"
    with closing(sqlite3.connect(beside, timeout=1, isolation_level=None)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE" if alone else "BEGIN")
            lock.execute("SELECT * FROM sqlite_master").fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise Refusal(
                f"{database_file} is in use by a running server, worker or command: stop it first"
                if alone
                else f"{database_file} is being restored or copied: wait until that has finished"
            ) from None
        yield
