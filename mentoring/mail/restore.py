"""A restore sets the mail log back, so the log no longer knows what has gone since the backup."""

from datetime import datetime

import sqlalchemy as sa

from mentoring.mail.tables import Status, messages, restores
from scheduler import Database
from scheduler.database import insert

MAY_HAVE_GONE = "It may have been sent between the backup and its restore."

# A restore dated in the future, by a clock that was wrong, would hold every job's mail until then.
_LATEST = sa.select(sa.func.max(restores.c.at)).where(restores.c.at <= sa.bindparam("now"))


async def hold_after_restore(database: Database, now: datetime) -> int:
    """Hold what the backup had queued, and whatever jobs go on to queue that was owed before now."""
    async with database.write() as connection:
        await connection.execute(insert(connection, restores).values(at=now).on_conflict_do_nothing())
        held = await connection.execute(
            messages.update()
            .where(messages.c.status == Status.QUEUED)
            .values(status=Status.HELD, reason=MAY_HAVE_GONE)
        )
    return held.rowcount


def last_restore(connection: sa.Connection, now: datetime) -> datetime | None:
    latest: datetime | None = connection.scalar(_LATEST, {"now": now})
    return latest
