"""The seam for a queue between the processes that find ticks and those that run them."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..store.runs.attempts import Claim, Result
from ..store.runs.lanes import Lane

Take = Callable[[int, Lane], Awaitable[Result | None]]
"""Runs the run of this id and lane. Gives its result once written, or None if it was taken."""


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
