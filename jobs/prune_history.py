"""Drops old runs, heartbeats and mail bodies. A mail's key stays, so that it is never sent again."""

from datetime import timedelta

from mentoring.context import Context
from scheduler import Run, job
from scheduler.builtin import WAITING


@job("prune-history", "25 3 * * *", timeout=3600, idempotent=True)
async def prune_history(run: Run[Context]) -> dict[str, object]:
    context = run.context
    before = context.clock.now() - timedelta(days=context.settings.mail_days)
    if await run.scheduler.date_in_doubt():
        return {"pruned": 0, **WAITING}
    return {"pruned": await run.scheduler.prune_history() + await context.outbox.prune(before)}
