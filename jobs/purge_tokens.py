"""Deletes expired tokens of links, sign-ins, rate limits and sent forms."""

from datetime import datetime

import sqlalchemy as sa

from mentoring.context import Context
from mentoring.domain.tables import forms, throttles, tokens
from scheduler import Database, Run, job
from scheduler.builtin import WAITING

BATCH = 200


def expired(now: datetime, table: sa.Table = tokens) -> sa.ColumnElement[bool]:
    """The rule is left to the database, so that no token need be read."""
    return table.c.expires_at <= now


@job("purge-tokens", "5 0 * * *", timeout=3600, idempotent=True)
async def purge_tokens(run: Run[Context]) -> dict[str, object]:
    database, now = run.context.database, run.context.clock.now()
    if await run.scheduler.date_in_doubt():
        return {"purged": 0, **WAITING}
    await purge(database, throttles, now)
    await purge(database, forms, now)
    return {"purged": await purge(database, tokens, now)}


async def purge(database: Database, table: sa.Table, now: datetime) -> int:
    (key,) = table.primary_key
    batch = sa.select(key).where(expired(now, table)).limit(BATCH)
    # A row that someone holds may be a rate limit whose window is reopening.
    delete = table.delete().where(key.in_(batch.with_for_update(skip_locked=True)))
    purged = 0
    while count := await database.transact(lambda connection: connection.execute(delete).rowcount):
        purged += count
    return purged
