"""Failures that are a problem only in numbers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import sqlalchemy as sa

from ...clock import SKEW
from ...database import Instant
from ...database.sql import among
from ...records import Row
from ..tables import ENDINGS, exits, processes, runs, schedules
from .history import find_runs
from .latest import SCHEDULED, latest

FEW, MANY = 3, 50
"""Stored schedules. So many failing are widespread if they are half of the latest to run, and in any case."""
RECENT = 1_000
"""How many of the latest runs a search looks through."""

Whose = Callable[[sa.Connection, Collection[str]], Mapping[str, Hashable]]
"""Gives the owners of those among some schedules' keys that have one."""

r, s, x, p = runs.c, schedules.c, exits.c, processes.c

_until = sa.bindparam("until", type_=Instant)
_later = runs.alias("later").c
_ids = among(r.id, "ids")
_SUSPECTS = sa.select(r.id, r.job, r.schedule, r.tick).where(
    r.id.in_(
        sa.select(sa.func.max(r.id))
        .where(_ids, r.started_at.is_not(None))
        .group_by(r.schedule + "")
        .correlate(None)
    ),
    # One that was paused, deleted or given other work since has been seen to.
    sa.exists().where(s.key == r.schedule, ~s.declared, s.paused_at.is_(None), s.since_run < r.id),
    ~sa.exists().where(
        _later.schedule == r.schedule,
        _later.tick >= r.tick,
        _later.id > r.id,
        _later.status + "" == "succeeded",
    ),
)
_SUCCESSES = sa.select(sa.func.max(r.tick)).where(_ids, r.schedule + "" != r.job).group_by(r.schedule + "")
_CRASHES = sa.union_all(
    sa.select(x.ended_at, x.started_at, x.host).where(
        x.cause.in_(["crash", "silence"]), x.ended_at.between(sa.bindparam("since", type_=Instant), _until)
    ),
    # Where a death cannot be proved, the next crash may come before the lease has run out.
    sa.select(p.renewed_at, p.started_at, p.host).where(
        p.role != "command", p.silent_after == p.renewals, p.silent_for * 4 >= p.lease
    ),
)


class Widespread(NamedTuple):
    job: str
    schedules: int
    last_run: int


def widespread(
    connection: sa.Connection,
    jobs: Collection[str],
    replacing: Collection[str],
    now: datetime,
    whose: Whose | None,
) -> Iterator[Widespread]:
    """The jobs with many stored schedules whose last run failed or, among `replacing`, was cut off.

    One owner's schedules count as one.
    """
    failing: dict[str, dict[str, Row]] = defaultdict(dict)
    ids = latest(connection, jobs, ["failed", "timed_out"], SCHEDULED, most=RECENT, until=now + SKEW)
    ids += latest(connection, replacing, ["cancelled"], SCHEDULED, most=RECENT, until=now + SKEW)
    for run in connection.execute(_SUSPECTS, {"ids": ids}) if ids else ():
        failing[run.job][run.schedule] = run
    for job, by_key in sorted(failing.items()):
        owners = whose(connection, by_key.keys()) if whose else {}
        oldest_first = sorted(by_key.values(), key=attrgetter("id"))
        last = list({owners.get(run.schedule, run.schedule): run for run in oldest_first}.values())
        if len(last) >= MANY or (len(last) >= FEW and _prevail(connection, job, last, now)):
            yield Widespread(job, len(by_key), oldest_first[-1].id)


def _prevail(connection: sa.Connection, job: str, failed: Sequence[Row], now: datetime) -> bool:
    """Whether, back to some tick, at least half of the schedules that have run since are failing."""
    ids = latest(connection, [job], ["succeeded"], SCHEDULED, most=RECENT, until=now + SKEW)
    succeeded = connection.scalars(_SUCCESSES, {"ids": ids})
    outcomes = [*((run.tick, False) for run in failed), *((tick, True) for tick in succeeded)]
    so_far: Counter[bool] = Counter()
    for _, together in groupby(sorted(outcomes, reverse=True), key=lambda outcome: outcome[0]):
        so_far.update(good for _, good in together)
        if so_far[False] >= max(FEW, so_far[True]):
            return True
    return False


def always_cut_off(connection: sa.Connection, job: str) -> int | None:
    """The job's last run, if that and the ones before it were all cancelled while at work."""
    found = find_runs(connection, latest(connection, [job], ENDINGS, SCHEDULED, most=FEW))
    last = [run for run in reversed(found) if run.started_at][:FEW]
    return last[0].id if [run.status for run in last] == ["cancelled"] * FEW else None


def crashes_in_a_row(connection: sa.Connection, now: datetime, within: timedelta) -> list[Row]:
    """When each was last seen, when it started, and its host. Those that died together count as one."""
    found: list[Row] = []
    for crash in sorted(connection.execute(_CRASHES, {"since": now - within, "until": now + SKEW})):
        if not found or crash.started_at >= found[-1].ended_at:
            found.append(crash)
    return found
