"""The mail that expired during an outage, for its notice and its page."""

from datetime import datetime

import sqlalchemy as sa

from mentoring.mail.sending.outdated import EXPIRED
from mentoring.mail.tables import Status, messages
from scheduler import Database
from scheduler.problem import Loss

MOST_LISTED = 100

_m = messages.c


async def expired_mail(database: Database, start: datetime, end: datetime) -> Loss:
    """Whether or not the sender has got round to dropping it. What was called off earlier is no loss."""
    lost = sa.select(_m.id, _m.template, _m.recipient, sa.func.count().over()).where(
        _m.status.in_([Status.QUEUED, Status.DROPPED]),
        _m.expires_at.between(start, end),
        sa.func.coalesce(_m.outdated, EXPIRED) == EXPIRED,
        (_m.status == Status.QUEUED) | _m.reason.contains("expired"),
    )
    async with database.read() as connection:
        rows = (await connection.execute(lost.order_by(_m.id).limit(MOST_LISTED))).all()
    if not rows:
        return Loss("No mail expired.")
    items = [(f"{kind.replace('_', ' ').capitalize()} to {to}", f"/mail/{id}") for id, kind, to, _ in rows]
    if (count := rows[0][-1]) > len(rows):
        items.append((f"{count - len(rows):,} more, in the mail log", "/mail"))
    return Loss(f"{count:,} mail{'s' * (count > 1)} expired unsent.", items)
