"""Gives a job what is stored under its former names."""

from collections.abc import Mapping
from datetime import datetime

import sqlalchemy as sa

from . import wakeups
from .cluster.processes import known_jobs
from .runs import permits
from .runs.attempts import call_off
from .tables import STATUSES, pauses, pruned, runs, schedules, tallies

BATCH = 5_000

r, s = runs.c, schedules.c
_SAME_KEY = (
    "status = 'queued' AND job = :old AND attempt = 1 AND started_at IS NULL AND EXISTS (SELECT 1 FROM "
    "scheduler_runs AS newer WHERE job = :new AND key = scheduler_runs.key AND attempt = 1 AND started_at IS "
    "NULL AND ended_at IS NULL)"
)


def in_use(connection: sa.Connection, aliases: Mapping[str, str]) -> set[str]:
    """The jobs that a live process still has under a former name, as during a deploy.

    It keeps them till it ends.
    """
    return {aliases[old] for old in aliases.keys() & known_jobs(connection)} if aliases else set()


def stored(connection: sa.Connection, aliases: Mapping[str, str]) -> dict[str, str]:
    """Those under which there is something to take over now."""
    busy = in_use(connection, aliases)
    return {
        old: new
        for old, new in aliases.items()
        if new not in busy
        and any(
            connection.scalar(sa.select(sa.exists().where(its)))
            for its in (r.status.in_(STATUSES) & (r.job == old), s.job == old, pauses.c.job == old)
        )
    }


def take_over(connection: sa.Connection, old: str, new: str, now: datetime) -> bool:
    """A batch, with what waits first. Says whether there may be more."""
    declared = connection.scalar(sa.select(s.key).where(s.key == old, s.declared).with_for_update())
    if declared and connection.scalar(sa.select(s.key).where(s.key == new)):
        # After a rollback both have ticked, and each keeps its own ticks.
        call_off(connection, now, "skipped", "The job was renamed.", "schedule = :old", old=old)
        connection.execute(schedules.delete().where(s.key == old))
    elif declared:
        connection.execute(schedules.update().where(s.key == old).values(key=new))
        connection.execute(pruned.update().where(pruned.c.schedule == old).values(schedule=new))
        lock = sa.func.substr(r.lock, 1, sa.func.length(r.lock) - len(old), type_=sa.Text) + new
        connection.execute(runs.update().where(r.schedule == old).values(schedule=new, lock=lock))
    connection.execute(schedules.update().where(s.job == old).values(job=new))
    connection.execute(tallies.update().where(tallies.c.job == old).values(job=new))
    if not connection.scalar(sa.select(pauses.c.job).where(pauses.c.job == new)):
        connection.execute(pauses.update().where(pauses.c.job == old).values(job=new))
    connection.execute(pauses.delete().where(pauses.c.job == old))
    call_off(connection, now, "skipped", "It gave way to a newer run.", _SAME_KEY, old=old, new=new)
    renamed = {
        "job": new,
        "blocked_by": None,
        "lock": sa.func.coalesce(permits.of_key(new, "") + r.key, r.lock),
    }
    wakeups.notify(connection)
    for statuses in (["queued"], set(STATUSES) - {"running"}):
        some = sa.select(r.id).where(r.status.in_(statuses), r.job == old).limit(BATCH).correlate(None)
        if connection.execute(runs.update().where(r.id.in_(some)).values(renamed)).rowcount:
            return True
    return False
