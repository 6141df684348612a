"""What the processes that hold a lease say of themselves."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from ...declaration import Job
from ...records import Row
from ..runs.claims import held_by
from ..tables import BACKFILL, DECLARED, DEFAULT, duties, processes, runs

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


class Staffing:
    """Which jobs the live servers and workers have, and which queues they leave to others."""

    def __init__(self, connection: sa.Connection, *roles: str) -> None:
        live = sa.select(p.jobs, p.queues).where(p.role.in_(roles or ["server", "worker"]))
        self._processes = connection.execute(live).all()
        self.anybody = bool(self._processes)

    def knows(self, job: str) -> bool:
        return any(job in jobs for jobs, _ in self._processes)

    def serves(self, job: str, queue: str) -> bool:
        return any(
            job in jobs
            and (queue in (DECLARED, BACKFILL) or (slots or {}).get(queue, (slots or {}).get(DEFAULT, 1)))
            for jobs, slots in self._processes
        )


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
