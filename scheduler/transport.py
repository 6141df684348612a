"""The seam for a queue between the processes that find ticks and those that run them."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Protocol

import sqlalchemy as sa

from scheduler.errors import InvalidSchedule, QueueUnreachable
from scheduler.ledger import Claim, Result
from scheduler.problem import Problem
from scheduler.tables import processes

if TYPE_CHECKING:
    from scheduler.scheduler import Scheduler

Take = Callable[[int, bool], Awaitable[Result | None]]
"""Runs the run of this id, pooled or not, and returns once its result is written. None if it was not free."""


@dataclass(frozen=True)
class Synced:
    """Counts of queued runs."""

    added: int
    updated: int
    """Had ended in the queue without having run."""
    unchanged: int
    orphans_removed: int
    """Waited in the queue, and no longer in the database."""


class Transport(Protocol):
    """Only announces ids. Who runs what, and how that ended, is the database's to say."""

    def start(self) -> None:
        """Start announcing, and syncing from time to time."""

    def announce(self, runs: Sequence[Claim]) -> None:
        """Never waits and never fails: what gets lost is announced again from the database."""

    def consume(self, jobs: Collection[str], take: Take) -> None:
        """From now on, fetch the runs of these jobs and no others."""

    async def close(self) -> None: ...

    async def check(self) -> None:
        """Raises `QueueUnreachable`, as `sync` does."""

    async def sync(self) -> Synced: ...


def open_transport(url: str, scheduler: "Scheduler") -> Transport:
    if not url.startswith(("redis://", "rediss://")):
        raise InvalidSchedule(
            "queue_url", "the queue URL cannot be read: use redis://host:6379 or rediss://…"
        )
    try:
        from scheduler.bull.transport import BullTransport
    except ImportError:
        raise InvalidSchedule("queue_url", "a queue needs BullMQ: pip install -e '.[bullmq]'") from None
    return BullTransport(url, scheduler)


async def queue_problems(transport: Transport, now: datetime) -> list[Problem]:
    try:
        await transport.check()
    except QueueUnreachable as error:
        advice = "Runs wait in the database, and start by themselves once Redis is back."
        return [Problem("queue", f"The queue is unreachable: {error.cause}", advice, critical=True)]
    return []


def known_to_workers(connection: sa.Connection) -> set[str]:
    """Servers leave these jobs to the workers, and run the others, so that none waits for nobody."""
    workers = connection.scalars(sa.select(processes.c.jobs).where(processes.c.role == "worker"))
    return {name for jobs in workers for name in jobs}
