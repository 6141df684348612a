"""A revision that older code cannot live with must not be applied under it."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import sqlalchemy as sa

from ..clock import SKEW
from ..errors import UnusableDatabase
from ..hosts.life_locks import LifeLocks

# Only what every revision has, so the columns are not named.
_LEASES = sa.text("SELECT * FROM scheduler_processes ORDER BY started_at")


def refuse_beside_them(connection: sa.Connection) -> None:
    """Raises `UnusableDatabase` while any may be alive. Afterwards none can take a lease."""
    if connection.dialect.name == "sqlite":
        return _refuse(
            connection, LifeLocks(Path(connection.exec_driver_sql("PRAGMA database_list").all()[0][2]))
        )
    # Asked first without the lock, which would hold them up.
    _refuse(connection, locks := LifeLocks(None))
    connection.exec_driver_sql("LOCK TABLE scheduler_processes")
    return _refuse(connection, locks)


def _refuse(connection: sa.Connection, locks: LifeLocks) -> None:
    for row in connection.execute(_LEASES).mappings().all():
        silent = datetime.now(UTC) - datetime.fromtimestamp(row["renewed_at"] / 1e6, UTC)
        patience = timedelta(seconds=row["lease"])
        alive = locks.is_held(row["id"], row.get("life_lock"))
        if alive or (alive is None and -SKEW < silent < patience):
            wait = (
                ""
                if alive
                else f" If it has just been killed, try again in {(patience - silent).seconds + 1} s."
            )
            raise UnusableDatabase(
                "this release has to reshape the scheduler's tables, and a process of an older one is "
                f"using them (pid {row['pid']} on {row['host']}). Nothing has been changed. Stop every "
                f"process of the older release, then start this one.{wait}"
            )
