"""Addresses that get no mail."""

from datetime import datetime

import sqlalchemy as sa

from mentoring.mail.sending.hold import doubtful_bounces, unsuccessful
from mentoring.mail.tables import Status, attempts, flags, messages
from scheduler.database import insert

BOUNCES_IN_A_ROW = 3
_BOUNCING = "three bounces in a row"


def is_flagged(connection: sa.Connection, address: str) -> bool:
    return connection.scalar(sa.select(flags.c.reason).where(flags.c.address == address)) is not None


def set_flag(connection: sa.Connection, address: str, reason: str | None, now: datetime) -> None:
    """A reason of None lifts the flag."""
    values = {"reason": reason, "since": now}
    connection.execute(
        insert(connection, flags)
        .values(address=address, **values)
        .on_conflict_do_update(index_elements=["address"], set_=values)
    )


def weigh_bounce(connection: sa.Connection, address: str, now: datetime) -> None:
    """A server that seems to bounce everyone gets nobody flagged, not even whoever came first."""
    doubted = {each.recipient for each in doubtful_bounces(unsuccessful(connection))}
    if doubted:
        hasty = flags.update().where(flags.c.address.in_(doubted), flags.c.reason == _BOUNCING)
        connection.execute(hasty.values(reason=None, since=now))
    if address not in doubted:
        flag_if_bouncing(connection, address, now)


def flag_if_bouncing(connection: sa.Connection, address: str, now: datetime) -> None:
    """Counted from the log each time, because a provider's bounce turns an earlier `sent` around."""
    flag = connection.execute(flags.select().where(flags.c.address == address)).first()
    latest = (
        sa.select(messages.c.status)
        .join(attempts, (attempts.c.message == messages.c.id) & (attempts.c.number == messages.c.attempts))
        .where(messages.c.recipient == address, messages.c.status.in_((Status.SENT, Status.BOUNCED)))
        .where(attempts.c.at > flag.since if flag else sa.true())
        .order_by(attempts.c.id.desc())
        .limit(BOUNCES_IN_A_ROW)
    )
    if connection.scalars(latest).all() == [Status.BOUNCED] * BOUNCES_IN_A_ROW:
        set_flag(connection, address, _BOUNCING, now)
