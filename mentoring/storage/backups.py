"""Copies of the SQLite database: on demand, and every night."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mentoring.context import Context
from mentoring.errors import Refusal
from mentoring.settings import Settings
from scheduler import Run, job

COPIES_KEPT = 7


@job("backup", "40 3 * * *", timeout=3600, idempotent=True)
def nightly_backup(run: Run[Context]) -> dict[str, int]:
    """It is among the jobs only when `backup_dir` is set."""
    settings = run.context.settings
    assert settings.backup_dir
    file = settings.backup_dir / f"mentoring-{run.tick:%Y%m%dT%H%M%S}Z.db"
    back_up(existing_database(settings), file)
    # Copies that a wrong clock dated in the future go first, or they would push out all the others.
    others = sorted(set(file.parent.glob("mentoring-????????T??????Z.db")) - {file}, reverse=True)
    others.sort(key=lambda other: other > file)
    for old in others[COPIES_KEPT - 1 :]:
        old.unlink()
    return {"bytes": file.stat().st_size}


def sqlite_file(settings: Settings) -> Path:
    if settings.sqlite_file is None:
        raise Refusal("this command is for SQLite, and MENTORING_DATABASE_URL is PostgreSQL: use pg_dump")
    return settings.sqlite_file


def existing_database(settings: Settings) -> Path:
    if not (file := sqlite_file(settings)).is_file():
        raise Refusal(f"there is no database at {file}: check the working folder and MENTORING_DATABASE_URL")
    return file


def back_up(source: Path, target: Path) -> None:
    with scratch_beside(target) as draft:
        snapshot(source, draft)
        put_in_place(draft, target)


def snapshot(source: Path, target: Path) -> None:
    """Copy one committed state, with no writer kept waiting, and check the copy."""
    target.touch(0o600)
    try:
        with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
            original.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
            if verdict != "ok":
                raise Refusal(f"{source} is damaged ({' '.join(verdict.split())}): use an earlier backup")
            if not copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'mentoring_version'").fetchone():
                raise Refusal(f"{source} is not a database of this platform: check the path")
    except sqlite3.OperationalError as error:
        raise Refusal(f"cannot copy {source} ({error}): check its permissions and the free space") from None
    except sqlite3.DatabaseError as error:
        raise Refusal(f"cannot read {source} ({error}): check the path, or use an earlier backup") from None


@contextmanager
def scratch_beside(file: Path) -> Iterator[Path]:
    """A path on the same disk, so that a rename can make a file appear whole or not at all."""
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        scratch = TemporaryDirectory(prefix=".partial-", dir=file.parent)
    except OSError as error:
        raise Refusal(f"cannot write in {file.parent} ({error.strerror}): check its permissions") from None
    with scratch as folder:
        yield Path(folder, file.name)


def put_in_place(draft: Path, target: Path) -> None:
    """SQLite has synced the draft. The rename needs a sync of the folder to outlast a power cut."""
    draft.replace(target)
    if sys.platform == "win32":
        # Windows opens no folder this way. SQLite skips the same sync there.
        return
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
