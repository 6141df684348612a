"""What the processes that hold a lease say of themselves."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from ...declaration import Job
from ...records import Row
from ..runs.claims import held_by
from ..tables import duties, processes, runs

p = processes.c

_SERVERS = sa.select(p.jobs).where(p.role == "server")
_BLOCKED = processes.select().where(p.blocked_for.is_not(None))


def declared_names(connection: sa.Connection, jobs: Mapping[str, Job]) -> set[str]:
    """What this process or a live one declares. Any other declared row is retired."""
    names = {name for name, job in jobs.items() if job.timing}
    for known in connection.scalars(_SERVERS):
        names.update(name for name, traits in known.items() if traits["declared"])
    return names


def known_jobs(connection: sa.Connection) -> set[str]:
    """Those that a live server or worker has."""
    return {
        name for jobs in connection.scalars(sa.select(p.jobs).where(p.role != "command")) for name in jobs
    }


def known_to_workers(connection: sa.Connection) -> set[str]:
    """Servers leave these jobs to the workers, and run the others, so that none waits for nobody."""
    workers = connection.scalars(sa.select(processes.c.jobs).where(processes.c.role == "worker"))
    return {name for jobs in workers for name in jobs}


def list_processes(connection: sa.Connection) -> Sequence[Row]:
    return connection.execute(processes.select().order_by(p.started_at, p.id)).all()


def ever_blocked(connection: sa.Connection) -> Sequence[Row]:
    return connection.execute(_BLOCKED).all()


def jobs_running_in(connection: sa.Connection, process: str) -> set[str]:
    return {claim.job for claim in held_by(connection, process)}


def duties_by_process(connection: sa.Connection) -> dict[str, list[str]]:
    """Without that of watching each job, which would bury the rest."""
    led: dict[str, list[str]] = {}
    for row in connection.execute(duties.select().order_by(duties.c.name)):
        led.setdefault(row.process, []).extend([] if row.name.startswith("job ") else [row.name])
    return led


def runs_by_process(connection: sa.Connection) -> dict[str | None, int]:
    held = (
        sa.select(runs.c.process, sa.func.count()).where(runs.c.status == "running").group_by(runs.c.process)
    )
    return dict(connection.execute(held).all())
