"""Deletes expired magic-link, email-verification and password-reset tokens."""

from datetime import datetime

import sqlalchemy as sa

from mentoring.context import Context
from mentoring.domain.tables import tokens
from scheduler import Run, job

BATCH = 200


def expired(now: datetime) -> sa.ColumnElement[bool]:
    """The rule is left to the database, so that no token need be read."""
    return tokens.c.expires_at <= now


@job("purge-tokens", "5 0 * * *", timeout=3600, idempotent=True)
async def purge_tokens(run: Run[Context]) -> dict[str, int]:
    batch = sa.select(tokens.c.id).where(expired(run.context.clock.now())).limit(BATCH)
    delete = tokens.delete().where(tokens.c.id.in_(batch))
    purged = 0
    while count := await run.context.database.transact(
        lambda connection: connection.execute(delete).rowcount
    ):
        purged += count
    return {"purged": purged}
