"""What an action's notice says of the present, so that a page can take it down once that is no longer so."""

from ..operating.actions import is_paused
from ..store.queries.history import find_run
from .section import Visit


async def holds(visit: Visit, claim: str) -> bool:
    """A claim is `queued:RUN`, `paused:KEY` or `resumed:KEY`."""
    kind, _, subject = claim.partition(":")
    if kind in ("paused", "resumed"):
        return await is_paused(visit.scheduler, subject) == (kind == "paused")
    if not (subject.isascii() and subject.isdigit() and len(subject) <= 18):
        return False
    async with visit.scheduler.reading() as connection:
        run = await connection.run_sync(find_run, int(subject))
    return run is not None and run.status == "queued"
