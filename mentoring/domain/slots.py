"""Nobody is booked twice at one time. A session holds its slot unless cancelled; a request holds none."""

from collections.abc import Sequence

import sqlalchemy as sa

from mentoring.domain.bookings import LONGEST, MINUTE, Booking, NewBooking, check_parties
from mentoring.domain.refusals import Conflict, Refusal
from mentoring.domain.tables import requests, sessions, users
from mentoring.domain.transaction import Transaction, locked, own_status

_BOTH = ("mentor", "mentee")


async def reserve(
    tx: Transaction, booking: NewBooking | Booking, sides: Sequence[str] = _BOTH, *, but: int = 0
) -> None:
    """Refuse a time at which the mentor or the mentee has a session, `but` the one with that id."""
    # Two bookings of a free slot have no session row to contend for, so they take turns on the people's.
    both = sa.select(users.c.id).where(users.c.id.in_([booking.mentor_id, booking.mentee_id]))
    await tx.connection.execute(locked(both.order_by(users.c.id)))
    await _check_free(tx, booking, sides, but)


async def check_not_asked(tx: Transaction, booking: NewBooking | Booking) -> None:
    """The mentor could accept only one of the two. Call it after `reserve`, which makes rivals take turns."""
    same = (requests.c.mentor_id == booking.mentor_id) & (requests.c.mentee_id == booking.mentee_id)
    if other := await _overlapping(tx, requests, booking, same, own_status(requests) == "pending"):
        who = "You have" if booking.mentee_id == tx.actor.user_id else "The mentee has"
        fault = (
            f"request {other.id} already asks this mentor for that time; wait for the answer, or withdraw it"
        )
        raise Conflict(starts_at=fault).plainly(f"{who} already asked this mentor for that time.")


async def obstacle(tx: Transaction, booking: Booking, *, but: int = 0) -> str | None:
    """Why these two could not be booked for this time, so that a page need not offer it. It takes no lock."""
    try:
        await check_parties(tx, booking)
        await _check_free(tx, booking, _BOTH, but)
    except Refusal as refusal:
        return refusal.plain
    return None


async def _check_free(tx: Transaction, booking: NewBooking | Booking, sides: Sequence[str], but: int) -> None:
    held = (sessions.c.status != "cancelled") & (sessions.c.id != but)
    for side in sides:
        user_id = getattr(booking, f"{side}_id")
        if await _overlapping(tx, sessions, booking, held, sessions.c[f"{side}_id"] == user_id):
            who = "You already have" if user_id == tx.actor.user_id else f"The {side} already has"
            fault = (
                f"the {side} has another session around {booking.starts_at.isoformat()}; choose another time"
            )
            raise Conflict(starts_at=fault).plainly(f"{who} another session at that time.")


async def _overlapping(
    tx: Transaction, table: sa.Table, booking: NewBooking | Booking, *conditions: sa.ColumnElement[bool]
) -> Booking | None:
    start = booking.starts_at
    nearby = table.c.starts_at > start - LONGEST, table.c.starts_at < start + booking.minutes * MINUTE
    found = await tx.all(Booking, table.select().where(*conditions, *nearby))
    return next((other for other in found if other.ends_at > start), None)
