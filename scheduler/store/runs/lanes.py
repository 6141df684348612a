"""Finds what waits, at a cost that does not grow with what is delayed, blocked, paused or another's.

A lane is the unblocked runs of one job, queue and priority. Within it they go oldest first, or part by part.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

import sqlalchemy as sa

from ...database.prepared import Prepared, for_each
from ...declaration import Job
from ..tables import READY
from .attempts import CLAIM, Claim, as_claims
from .permits import WORKER, part_of

SORTED = 1_000
"""Runs that one claim gives their parts."""


class Lane(NamedTuple):
    job: str
    queue: str
    priority: int


class Found(NamedTuple):
    lane: Lane
    due: bool
    parted: bool
    later: int | None
    """When its next delayed run is due."""


def _in_lane(job: str, queue: str, priority: str) -> str:
    return f"WHERE {READY} AND job = {job} AND queue = {queue} AND priority = {priority}"


_ITS = f"FROM scheduler_runs {_in_lane('head.job', 'head.queue', 'head.priority')}"
_FIRST = (
    f"SELECT id FROM scheduler_runs WHERE {READY} {{}} ORDER BY job, queue, priority, part, ready_at LIMIT 1"
)
# Beside bare columns, SQLite would seek by the job alone and read through all of its lane.
_FOLLOWING = _FIRST.format(
    "AND (job, queue, priority) >= (head.job || '', head.queue || '', head.priority + 1)"
)
_LANES = Prepared(
    f"WITH RECURSIVE heads(run) AS (SELECT ({_FIRST.format('')}) UNION ALL SELECT ({_FOLLOWING}) FROM heads "
    "JOIN scheduler_runs AS head ON head.id = run) SELECT job, queue, priority, ready_at <= :now, (SELECT "
    f"1 {_ITS} AND part > '' ORDER BY part LIMIT 1), (SELECT ready_at {_ITS} AND part = '' AND ready_at > "
    ":now ORDER BY ready_at LIMIT 1) FROM heads JOIN scheduler_runs AS head ON head.id = run"
)
_THIS = _in_lane(":job", ":queue", ":priority")
_DUE = "ready_at <= :now ORDER BY ready_at, id LIMIT :most FOR UPDATE SKIP LOCKED"
_OLDEST = Prepared(f"SELECT {CLAIM} FROM scheduler_runs {_THIS} AND part = '' AND {_DUE}")
_OF_PARTS = for_each(
    "EACH :parts AS one", "scheduler_runs", CLAIM, f"{_THIS} AND part = one.value AND {_DUE}"
)
_NEXT_PART = f"SELECT part FROM scheduler_runs {_THIS} AND part > {{}} ORDER BY part LIMIT 1"
_PARTS = Prepared(
    f"WITH RECURSIVE found(name) AS (SELECT ({_NEXT_PART.format(':after')}) UNION ALL SELECT "
    f"({_NEXT_PART.format('name')}) FROM found WHERE name IS NOT NULL) SELECT name FROM found WHERE name IS "
    "NOT NULL LIMIT :most"
)
_SORT = Prepared(
    "UPDATE scheduler_runs SET part = its FROM unnest(CAST(:its AS text[]), CAST(:run AS bigint[])) AS "
    "sorted(its, run) WHERE id = run",
    sqlite="UPDATE scheduler_runs SET part = :its WHERE id = :run",
)
_THESE = Prepared(
    f"SELECT {CLAIM} FROM scheduler_runs WHERE id IN :runs AND status || '' = 'queued' AND job || '' IN "
    f":jobs AND (blocked_by || '' = '{WORKER}' OR (blocked_by || '' IS NULL AND ready_at <= :now)) FOR "
    "UPDATE SKIP LOCKED"
)
_ABOVE = Prepared(
    f"SELECT id FROM scheduler_runs WHERE blocked_by = '{WORKER}' AND priority > :priority ORDER BY priority "
    "DESC, ready_at, id LIMIT :most"
)
_AGE = attrgetter("ready_at", "id")


def find(connection: sa.Connection, now: datetime) -> list[Found]:
    return [
        Found(Lane(job, queue, priority), bool(due or parted), bool(parted), later)
        for job, queue, priority, due, parted, later in _LANES(connection, now=now)
    ]


def oldest(connection: sa.Connection, now: datetime, lane: Lane, most: int) -> list[Claim]:
    """Locks them, as the two below do."""
    job, queue, priority = lane
    return as_claims(_OLDEST(connection, job=job, queue=queue, priority=priority, now=now, most=most))


def by_turns(
    connection: sa.Connection, now: datetime, lane: Lane, job: Job, most: int, after: str
) -> list[Claim]:
    """The oldest of each part that follows `after`, and round again, then the second oldest of each."""
    # A delayed run gets its part only once it is due, so that no search has to pass over parts with none.
    if job.per and (unsorted := oldest(connection, now, lane, SORTED)):
        _SORT.many(connection, [(part_of(job, claim.args), claim.id) for claim in unsorted])
    parts = [part for (part,) in _PARTS(connection, **lane._asdict(), after=after, most=most)]
    if after and len(parts) < most:
        rest = _PARTS(connection, **lane._asdict(), after="", most=most - len(parts))
        parts += [part for (part,) in rest if part <= after]
    each = -(-most // max(len(parts), 1))
    rows = _OF_PARTS(
        connection, **lane._asdict(), parts=parts if job.per else ["", *parts], now=now, most=each
    )
    seen: Counter[str] = Counter()
    turns = []
    for claim in sorted(as_claims(rows), key=_AGE):
        turns.append((seen[claim.part], claim.part <= after, claim.part, claim))
        seen[claim.part] += 1
    return [claim for *_, claim in sorted(turns)]


def these(
    connection: sa.Connection, now: datetime, runs: Sequence[int], jobs: Collection[str]
) -> list[Claim]:
    return sorted(as_claims(_THESE(connection, runs=list(runs), jobs=list(jobs), now=now)), key=_AGE)


def announced_above(connection: sa.Connection, priority: int, most: int) -> list[int]:
    """The first of the runs that a transport holds at a higher priority."""
    return [run for (run,) in _ABOVE(connection, priority=priority, most=most)]
