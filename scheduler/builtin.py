"""The two jobs that every scheduler runs."""

from functools import partial
from typing import Any

from .declaration import job
from .log import log
from .monitoring.ping import ping
from .run import Run
from .store.queries.vitals import beat

WAITING = {"waiting": "the date is in doubt"}
"""For the result of a run that has done nothing for that reason."""


@job("heartbeat", "2-57/5 * * * *", idempotent=True)
async def heartbeat(run: Run[Any]) -> None:
    """A job like any other, so that its silence means that jobs have stopped."""
    await run.scheduler.database.transact(partial(beat, now=run.scheduler.clock.now()))
    if (url := run.scheduler._ping_url) and (failure := await ping(url)):
        # The heartbeat itself is written, and the service raises its own alarm.
        log.warning("ping.failed", error=failure)


@job("prune-history", "25 3 * * *", timeout=3600, idempotent=True)
async def prune_history(run: Run[Any]) -> dict[str, object]:
    """A host that has more to prune declares a job of this name instead."""
    if await run.scheduler.date_in_doubt():
        return {"pruned": 0, **WAITING}
    return {"pruned": await run.scheduler.prune_history()}
