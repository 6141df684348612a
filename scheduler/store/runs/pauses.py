"""Jobs whose runs are all held. A job with a schedule of its own is paused while that is."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from ...database import from_micros, insert
from ...database.prepared import Prepared
from ..tables import pauses

_PAUSED = Prepared(
    "SELECT job, paused_at FROM scheduler_pauses UNION ALL SELECT key, paused_at FROM scheduler_schedules "
    "WHERE key IN :jobs AND declared AND paused_at IS NOT NULL"
)


def paused(connection: sa.Connection, jobs: Collection[str]) -> dict[str, datetime]:
    """Since when each of them is."""
    found = _PAUSED(connection, jobs=list(jobs)) if jobs else ()
    return {job: from_micros(since) for job, since in found if job in jobs}


def set_paused(connection: sa.Connection, job: str, since: datetime | None) -> None:
    if since:
        connection.execute(
            insert(connection, pauses).values(job=job, paused_at=since).on_conflict_do_nothing()
        )
    else:
        connection.execute(pauses.delete().where(pauses.c.job == job))
