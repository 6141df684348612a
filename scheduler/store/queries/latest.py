"""The ledger's latest rows of a kind, at a cost that does not grow with how many others there are."""

from collections.abc import Collection
from datetime import datetime
from functools import cache

import sqlalchemy as sa

from ...database.prepared import Prepared, for_each
from ..tables import ORIGINS

SCHEDULED = ("tick", "manual")
"""The origins whose runs say how a schedule is doing."""

_NEXT_JOB = "SELECT min(job) FROM scheduler_runs WHERE status = :status AND job >"
_JOBS = Prepared(
    f"WITH RECURSIVE found(name) AS ({_NEXT_JOB} '' UNION ALL SELECT ({_NEXT_JOB} name) FROM found WHERE "
    "name IS NOT NULL) SELECT name FROM found WHERE name IS NOT NULL"
)


def jobs_with(connection: sa.Connection, status: str) -> list[str]:
    return [name for (name,) in _JOBS(connection, status=status)]


def latest(
    connection: sa.Connection,
    jobs: Collection[str],
    statuses: Collection[str],
    origins: Collection[str] = ORIGINS,
    *,
    most: int = 1,
    before: int = 2**63 - 1,
    until: datetime | None = None,
) -> list[int]:
    """The ids of so many for each job, status and origin, highest first. None has started after `until`."""
    kinds = {"jobs": list(jobs), "statuses": list(statuses), "origins": list(origins)}
    found = (
        _latest(until is not None)(connection, **kinds, most=most, before=before, until=until) if jobs else ()
    )
    return sorted((run for (run,) in found), reverse=True)


@cache
def _latest(dated: bool) -> Prepared:
    dating = "AND coalesce(started_at, 0) <= :until" if dated else ""
    return for_each(
        "EACH :statuses AS how CROSS JOIN EACH :jobs AS what CROSS JOIN EACH :origins AS whence",
        "scheduler_runs",
        "id",
        # With the origin as a range, PostgreSQL cannot choose to walk the primary key instead.
        "WHERE status = how.value AND job = what.value AND origin >= whence.value AND origin <= "
        f"whence.value AND id < :before {dating} ORDER BY origin DESC, id DESC LIMIT :most",
        sqlite_choice=(
            "WHERE status = how.value AND job = what.value AND origin = whence.value AND id < :before "
            f"{dating} ORDER BY id DESC LIMIT :most"
        ),
    )
