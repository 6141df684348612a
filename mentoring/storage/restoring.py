"""The way back from a backup."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from mentoring.domain.tables import operations, tokens
from mentoring.errors import Refusal
from mentoring.mail import hold_after_restore
from mentoring.settings import Settings
from mentoring.storage.backups import put_in_place, scratch_beside, snapshot, sqlite_file
from mentoring.storage.file_lock import lock_file
from mentoring.storage.schema import migrate
from scheduler import Database
from scheduler.restoring import mark_restored


async def restore_backup(settings: Settings, backup: Path) -> Path | None:
    """Returns where the replaced database is kept, if there was one."""
    file, now = sqlite_file(settings).resolve(), datetime.now(UTC)
    if not backup.is_file():
        raise Refusal(f"there is no file at {backup}: name one that `mentoring backup` wrote")
    with lock_file(file, alone=True), scratch_beside(file) as draft:
        snapshot(backup, draft)
        # The hold goes in before the swap, so that no crash leaves a restored database without it.
        database = Database(f"sqlite:///{draft}")
        try:
            await database.transact(migrate)
            # The backup knows links that have been spent since, and sign-ins that have been ended.
            await database.transact(lambda connection: connection.execute(tokens.delete()).close())
            entry = operations.insert().values(
                at=now, via="command", action="database.restore", subject="", detail=""
            )
            await database.transact(lambda connection: connection.execute(entry).close())
            await database.transact(mark_restored)
            await hold_after_restore(database, now)
        finally:
            await database.close()
        kept = (
            file.with_name(f"{file.stem}-before-restore-{now:%Y%m%dT%H%M%S.%f}Z.db")
            if file.exists()
            else None
        )
        # A killed server's last commits are in its log. Left here, it would be played into the restored file.
        for suffix in ("", "-wal", "-shm", "-journal"):
            with suppress(FileNotFoundError):
                part = Path(f"{file}{suffix}")
                part.rename(f"{kept}{suffix}") if kept else part.unlink()
        put_in_place(draft, file)
    return kept
