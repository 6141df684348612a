"""The two jobs that every scheduler runs."""

from typing import Any

import sqlalchemy as sa

from .declaration import job
from .run import Run
from .store.queries.vitals import beat

WAITING = {"waiting": "the date is in doubt"}
"""For the result of a run that has done nothing for that reason."""


@job("heartbeat", "2-57/5 * * * *", idempotent=True)
async def heartbeat(run: Run[Any]) -> None:
    """A job like any other, so that its silence means that jobs have stopped."""
    pinger = run.scheduler._pinger

    def write(connection: sa.Connection) -> None:
        beat(connection, now := run.scheduler.clock.now())
        if pinger:
            pinger.answer_for(connection, now)

    await run.scheduler.database.transact(write)
    if pinger:
        await pinger.send()


@job("prune-history", "25 3 * * *", timeout=3600, idempotent=True)
async def prune_history(run: Run[Any]) -> dict[str, object]:
    """A host that has more to prune declares a job of this name instead."""
    if await run.scheduler.date_in_doubt():
        return {"pruned": 0, **WAITING}
    return {"pruned": await run.scheduler.prune_history()}
