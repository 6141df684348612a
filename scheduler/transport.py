"""The seam for a queue between the processes that find ticks and those that run them."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from scheduler.ledger import Claim, Result

Take = Callable[[int, bool], Awaitable[Result | None]]
"""Runs the run of this id, pooled or not, and returns once its result is written. None if it was not free."""


class Transport(Protocol):
    """Only announces ids. Who runs what, and how that ended, is the database's to say."""

    def start(self, take: Take | None) -> None:
        """Start announcing and, given `take`, consuming."""

    def announce(self, runs: Sequence[Claim]) -> None:
        """Never waits and never fails: what gets lost is announced again from the database."""

    def stop_consuming(self) -> None: ...

    async def close(self) -> None: ...
