"""Nobody is booked twice at one time. A session holds its slot unless cancelled; a request holds none."""

import sqlalchemy as sa

from mentoring.domain.bookings import LONGEST, MINUTE, Booking, NewBooking
from mentoring.domain.fields import Role
from mentoring.domain.refusals import Conflict
from mentoring.domain.tables import sessions, users
from mentoring.domain.transaction import Transaction, locked


async def reserve(tx: Transaction, booking: NewBooking | Booking, *sides: Role, but: int = 0) -> None:
    """Refuse a time at which the mentor or the mentee has a session, `but` the one with that id."""
    # Two bookings of a free slot have no session row to contend for, so they take turns on the people's.
    both = sa.select(users.c.id).where(users.c.id.in_([booking.mentor_id, booking.mentee_id]))
    await tx.connection.execute(locked(both.order_by(users.c.id)))
    starts_at = booking.starts_at
    for side in sides:
        user_id = getattr(booking, f"{side}_id")
        nearby = sessions.select().where(
            sessions.c[f"{side}_id"] == user_id,
            sessions.c.starts_at > starts_at - LONGEST,
            sessions.c.starts_at < starts_at + booking.minutes * MINUTE,
            sessions.c.status != "cancelled",
            sessions.c.id != but,
        )
        if any(other.ends_at > starts_at for other in await tx.all(Booking, nearby)):
            who = "You already have" if user_id == tx.actor.user_id else f"The {side} already has"
            fault = f"the {side} has another session around {starts_at.isoformat()}; choose another time"
            raise Conflict(starts_at=fault).plainly(f"{who} another session at that time.")
