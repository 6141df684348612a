"""What requests and sessions share: two people, a time and a topic, and the mail about them."""

from collections.abc import Container, Mapping
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import Field

from mentoring.domain.accounts.throttle import BOOKINGS_BY_MEMBER
from mentoring.domain.accounts.users import User
from mentoring.domain.fields import Id, Input, Instant, Length, OneLine, Record, Whole
from mentoring.domain.money.billing import price
from mentoring.domain.refusals import Conflict, Invalid
from mentoring.domain.tables import users
from mentoring.domain.transaction import Transaction

LONGEST = timedelta(hours=3)
"""No session is booked for longer, and one that runs for longer is ended."""
MINUTE = timedelta(minutes=1)


class NewBooking(Input):
    mentor_id: Id
    mentee_id: Id
    starts_at: Instant
    minutes: Annotated[int, Field(ge=1, le=LONGEST // MINUTE), Whole, Length] = 60
    topic: Annotated[str, Field(max_length=500), OneLine] = ""


class Booking(Record):
    id: int
    mentor_id: int
    mentee_id: int
    starts_at: datetime
    minutes: int
    topic: str
    created_at: datetime

    @property
    def both(self) -> set[int]:
        return {self.mentor_id, self.mentee_id}

    @property
    def ends_at(self) -> datetime:
        return self.starts_at + self.minutes * MINUTE


async def parties(tx: Transaction, booking: NewBooking | Booking) -> dict[int, User]:
    query = users.select().where(users.c.id.in_([booking.mentor_id, booking.mentee_id]))
    return {user.id: user for user in await tx.all(User, query)}


async def check_parties(tx: Transaction, booking: NewBooking | Booking) -> User:
    """Both must exist, in their roles, and be active. Returns the mentor."""
    found = await parties(tx, booking)
    for role, id in (("mentor", booking.mentor_id), ("mentee", booking.mentee_id)):
        if id not in found or found[id].role != role:
            cause = (
                f"that member is a {found[id].role} (id {id})"
                if id in found
                else f"no member has the id {id}"
            )
            fault = f"{cause}; choose a {role}"
            raise Invalid(**{f"{role}_id": fault}).plainly(f"That {role} could not be found.")
        if not found[id].active:
            fault = (
                f"this {role} is {'erased' if found[id].erased_at else 'deactivated'}, and cannot be booked"
            )
            raise Conflict(**{f"{role}_id": fault}).plainly(f"That {role} can no longer be booked.")
    return found[booking.mentor_id]


def rate_of(mentor: User) -> int:
    """No rate is not a rate of 0: a booking keeps its price, so it would stay free."""
    if mentor.hourly_rate is None:
        fault = "this mentor has no hourly rate yet; give them one first, or 0 if their sessions are free"
        raise Conflict(mentor_id=fault).plainly(
            "That mentor has not set a rate yet, so they cannot be booked."
        )
    return mentor.hourly_rate


def check_future(starts_at: datetime, now: datetime) -> None:
    if starts_at <= now:
        raise Invalid(starts_at=f"{starts_at.isoformat()} has passed; choose a time in the future").plainly(
            "That time has passed. Choose one in the future."
        )


async def limit_mail(tx: Transaction) -> None:
    if not tx.actor.is_admin:
        await BOOKINGS_BY_MEMBER.count(tx, tx.actor.user_id)


async def tell(
    tx: Transaction,
    booking: Booking,
    to: Container[int],
    template: str,
    key: int | str,
    *,
    more: Mapping[str, Any] | None = None,
    **options: Any,
) -> int:
    """Queue a mail about a booking to some of its two people, and return how many mails were new.

    The template sees the booking's fields, `more`, the names `mentor`, `mentee` and `other`, whether
    `other_is_active`, `meeting_url` and the `price` of the booked length.
    `key` tells this mail from the others of its template. Deactivated users are sent nothing.
    """
    people = await parties(tx, booking)
    mentor, mentee = people[booking.mentor_id], people[booking.mentee_id]
    data: dict[str, Any] = booking.model_dump() | {
        "mentor": mentor.name,
        "mentee": mentee.name,
        "meeting_url": mentor.meeting_url,
        **(more or {}),
    }
    if (rate := data.get("hourly_rate")) is not None:
        data["price"] = price(rate, booking.minutes)
    messages = [
        user.message(
            f"{template}:{key}",
            template,
            data | {"other": other.name, "other_is_active": other.active, "role": user.role},
            **options,
        )
        for user, other in ((mentor, mentee), (mentee, mentor))
        if user.id in to and user.active
    ]
    tx.addressed.update(id for id in people if id in to)
    return await tx.outbox.add(tx.connection, *messages)
