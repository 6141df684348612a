"""What waits too long or has failed for good, for health. No query here counts without bound."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from ...database.prepared import Prepared
from ...records import Row
from ..cluster.processes import Staffing
from ..runs import lanes
from ..runs.pauses import paused
from ..runs.permits import WORKER
from ..tables import BACKFILL, DECLARED, ENDINGS, FAILURES, ORIGINS, READY, UNRESOLVED, runs
from .latest import latest

MOST_COUNTED = 10_000

r = runs.c
_COUNTED = (
    f"SELECT job, owed, count(*) FROM (SELECT job, owed FROM scheduler_runs {{}} LIMIT {MOST_COUNTED}) AS "
    "found GROUP BY job, owed"
)
_IN_LANE = f"WHERE {READY} AND job = :job AND queue = :queue AND priority = :priority AND ready_at < :since"
_OVERDUE = {
    True: Prepared(_COUNTED.format(_IN_LANE)),
    False: Prepared(_COUNTED.format(f"{_IN_LANE} AND part = ''")),
}
_UNDELIVERED = Prepared(
    _COUNTED.format(f"WHERE blocked_by = '{WORKER}' AND ready_at < :since AND queue <> '{DECLARED}'")
)
_HANDED_OVER = Prepared(
    "SELECT DISTINCT job, queue FROM (SELECT job, queue FROM scheduler_runs WHERE blocked_by = "
    f"'{WORKER}' LIMIT {MOST_COUNTED}) AS found"
)
_OWED = f"FROM scheduler_runs INDEXED BY scheduler_runs_unresolved WHERE {UNRESOLVED}"
_NEXT_JOB = f"SELECT min(job) {_OWED} AND job >"
# With an equal status, PostgreSQL would go by id through all runs to find none of a rare status.
_ITS = f"{_OWED} AND job = name AND status >= how.value AND status <= how.value ORDER BY status DESC, id DESC"
_UNRESOLVED = Prepared(
    f"WITH RECURSIVE found(name) AS ({_NEXT_JOB} '' UNION ALL SELECT ({_NEXT_JOB} name) FROM found WHERE "
    f"name IS NOT NULL) SELECT name, (SELECT count(*) FROM (SELECT 1 {_ITS} LIMIT {MOST_COUNTED}) AS its), "
    f"(SELECT id {_ITS} LIMIT 1) FROM found CROSS JOIN EACH :statuses AS how WHERE name IS NOT NULL"
)
_QUEUED = Prepared(
    "SELECT value, (SELECT count(*) FROM (SELECT 1 FROM scheduler_runs WHERE status = 'queued' AND job = "
    f"name.value AND origin >= :first AND origin <= :last ORDER BY origin, id LIMIT {MOST_COUNTED}) "
    "AS found) FROM EACH :jobs AS name"
)
_STUCK = sa.select(r.job, sa.func.min(r.started_at), sa.func.min(r.id + 0)).where(
    r.status == "running", r.stuck
)


class Overdue(NamedTuple):
    one_offs: Counter[str]
    """By job, up to `MOST_COUNTED`."""
    of_schedules: set[str]
    """The jobs of stored schedules."""


def overdue(connection: sa.Connection, now: datetime, since: datetime) -> Overdue:
    """What has waited for a slot or a worker since before this, as opposed to a permit or a pause's end."""
    found = [
        each
        for each in lanes.find(connection, now)
        if each.due and each.lane.queue not in (DECLARED, BACKFILL)
    ]
    rows = [*_UNDELIVERED(connection, since=since)]
    for each in found:
        rows += _OVERDUE[each.parted](connection, **each.lane._asdict(), since=since)
    held = paused(connection, {job for job, _, _ in rows})
    counts: Counter[str] = Counter()
    for job, owed, count in rows:
        if owed and job not in held:
            counts[job] = min(counts[job] + count, MOST_COUNTED)
    return Overdue(counts, {job for job, owed, _ in rows if not owed and job not in held})


def unserved(connection: sa.Connection, now: datetime, staffing: Staffing) -> set[tuple[str, str]]:
    """Each job and queue that has runs due, where every live process with the job has no slots for that."""
    due = {each.lane[:2] for each in lanes.find(connection, now) if each.due}
    due |= {*map(tuple, _HANDED_OVER(connection))}
    found = {(job, queue) for job, queue in due if staffing.knows(job) and not staffing.serves(job, queue)}
    held = paused(connection, {job for job, _ in found})
    return {(job, queue) for job, queue in found if job not in held}


def cut_again_and_again(connection: sa.Connection, times: int) -> Sequence[Row]:
    """For each job, the first of its runs at work that shutdowns have cut short so often, and how often."""
    cut = sa.select(r.job, sa.func.min(r.id + 0), sa.func.max(r.cuts)).where(
        r.status == "running", r.cuts >= times
    )
    return connection.execute(cut.group_by(r.job)).all()


def started_lately(
    connection: sa.Connection, jobs: Collection[str], now: datetime, within: timedelta
) -> bool:
    """Whether any run has, other than a declared job's own."""
    ids = latest(connection, jobs, ["running", *ENDINGS], most=3, until=now + within)
    recent = sa.exists().where(
        r.id.in_(ids), r.queue.not_in([DECLARED, BACKFILL]), r.started_at >= now - within
    )
    return bool(connection.scalar(sa.select(recent)))


def queued(connection: sa.Connection, jobs: Collection[str], origin: str | None = None) -> dict[str, int]:
    """How many runs wait, for each of the jobs that has any, up to `MOST_COUNTED`."""
    found = _QUEUED(connection, jobs=list(jobs), first=origin or min(ORIGINS), last=origin or max(ORIGINS))
    return {job: count for job, count in found if count}


def unresolved(
    connection: sa.Connection, statuses: Sequence[str] = (*FAILURES, "missed")
) -> dict[str, tuple[int, int]]:
    """For each job, how many of its runs that ended so wait for a person, and the id of the latest."""
    found: dict[str, tuple[int, int]] = {}
    for job, count, last in _UNRESOLVED(connection, statuses=list(statuses)):
        if count:
            so_far, other = found.get(job, (0, 0))
            found[job] = min(so_far + count, MOST_COUNTED), max(last, other)
    return found


def stuck_jobs(connection: sa.Connection) -> Sequence[Row]:
    """Each with the start and id of its oldest run that will not stop."""
    return connection.execute(_STUCK.group_by(r.job)).all()
