"""Mentors and mentees."""

from datetime import datetime
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import Field

from mentoring.domain.accounts import tokens
from mentoring.domain.fields import (
    Change,
    Currency,
    Email,
    Input,
    Keyword,
    Link,
    Money,
    Name,
    Priced,
    Role,
    Zone,
    unchanged,
)
from mentoring.domain.refusals import Conflict, Forbidden, Invalid
from mentoring.domain.search import Search, matching, naming
from mentoring.domain.spelling import folded
from mentoring.domain.tables import requests, sessions, users
from mentoring.domain.transaction import Page, Transaction, owned_by
from mentoring.mail import Message
from mentoring.mail.content.filters import money
from scheduler import InvalidSchedule
from scheduler.cron.zones import find_zone

ADMINS_FIELDS = ("email", "role", "active")

Reminders = Annotated[Literal["hour", "day", "both", "none"], Keyword]
"""How long before a session."""

_NO_RATE = "A mentor without one is not listed and cannot be booked. With 0, their sessions are free."


class NewUser(Input):
    email: Email
    name: Name
    role: Role
    timezone: Zone = "UTC"
    hourly_rate: Money | None = Field(default=None, description=_NO_RATE)
    currency: Currency = "USD"
    meeting_url: Link | None = None
    active: bool = True
    weekly_report: bool = True
    monday_mail: bool = True
    reminders: Reminders = "hour"


class UserChange(Change):
    email: Email = unchanged()
    name: Name = unchanged()
    role: Role = unchanged()
    timezone: Zone = unchanged()
    hourly_rate: Money | None = unchanged()
    currency: Currency = unchanged()
    meeting_url: Link | None = unchanged()
    active: bool = unchanged()
    weekly_report: bool = unchanged()
    monday_mail: bool = unchanged()
    reminders: Reminders = unchanged()


class UserPage(Page):
    role: Role | None = None
    email: Email | None = None
    active: bool | None = None
    q: Search = ""


class MentorPage(Page):
    name: Name | None = Field(None, description="Parts of the name, in any order, case and accents.")


class _Member(Priced):
    id: int
    name: str
    timezone: str
    currency: str


class Mentor(_Member):
    """What any member may know of a mentor."""

    hourly_rate: int


class User(_Member):
    hourly_rate: int | None = Field(description=_NO_RATE)
    email: str
    role: Role
    meeting_url: str | None
    active: bool
    weekly_report: bool
    monday_mail: bool
    reminders: Reminders
    email_verified_at: datetime | None
    erased_at: datetime | None
    created_at: datetime

    def message(self, key: str, template: str, data: dict[str, Any], **options: Any) -> Message:
        """A mail to this user, with times in their zone. The key need only be unique among theirs."""
        try:
            zone = find_zone(self.timezone).key
        except InvalidSchedule as error:
            raise Conflict(f"member {self.id} cannot be mailed until their zone is mended: {error}") from None
        return Message(
            f"{key}:{self.id}", self.email, template, data, name=self.name, timezone=zone, **options
        )


def weekly_key(user_id: int) -> str:
    """Names a mentor's weekly report: its mail's topic, and the sessions that it has yet to count."""
    return f"weekly-{user_id}"


def monday_key(user_id: int) -> str:
    """The topic of a member's Monday mail."""
    return f"monday-{user_id}"


async def create(tx: Transaction, new: NewUser) -> User:
    """Add a mentor or a mentee."""
    try:
        return await tx.insert(User, users, **new.model_dump(), created_at=tx.now)
    except sa.exc.IntegrityError:
        raise _taken(new.email) from None


async def get(tx: Transaction, id: int) -> User:
    """Show a user."""
    return await tx.get(User, users, id)


async def listing(tx: Transaction, page: UserPage) -> list[User]:
    """List users, or find them."""
    filters = page.model_dump(include={"role", "email", "active"}, exclude_none=True)
    query = users.select().filter_by(**filters).where(users.c.id > (page.after or 0), matching(page.q))
    query = query.where(owned_by(users, tx.actor.user_id))
    return await tx.all(User, query.order_by(users.c.id).limit(page.limit))


async def mentors(tx: Transaction, page: MentorPage) -> list[Mentor]:
    """List the mentors who can be asked for a session."""
    query = users.select().where(users.c.role == "mentor", users.c.active, users.c.hourly_rate.is_not(None))
    query = query.where(users.c.id > (page.after or 0))
    if page.name:
        query = query.where(naming(page.name))
    return await tx.all(Mentor, query.order_by(users.c.id).limit(page.limit))


async def update(tx: Transaction, id: int, change: UserChange) -> User:
    """Edit a user. Only the admin may change `email`, `role` and `active`."""
    user = await tx.get(User, users, id, lock=True)
    if user.erased_at:
        raise Conflict(f"member {id} was erased, and cannot be edited; add a new member").plainly(
            "This account has been erased."
        )
    values = {name: value for name, value in change.given().items() if value != getattr(user, name)}
    if not tx.actor.is_admin and (reserved := [name for name in ADMINS_FIELDS if name in values]):
        raise Forbidden(**dict.fromkeys(reserved, "only the admin may change this"))
    if "role" in values:
        booked = sa.or_(*(sa.exists().where(owned_by(table, id)) for table in (requests, sessions)))
        if await tx.connection.scalar(sa.select(booked)):
            raise Conflict(role=f"they have bookings as a {user.role}; add another member for the new role")
        # A mentee's 0 was nobody's choice to work for free.
        if user.hourly_rate == 0 and "hourly_rate" not in change.given():
            values["hourly_rate"] = None
    if "currency" in values and user.hourly_rate and "hourly_rate" not in change.given():
        was, currency = money(user.hourly_rate, user.currency), values["currency"]
        raise Invalid(
            hourly_rate=f"the rate is {was}, which is not converted; give the rate in {currency} too"
        )
    if "name" in values:
        values["folded_name"] = folded(values["name"])
    if "active" in values:
        await tokens.revoke(tx, id)
    if "email" in values:
        # The admin has the last word on whose account it is.
        await tokens.void_undoing(tx, id)
        user = await change_address(tx, user, values.pop("email"))
    if values.get("weekly_report") is False:
        await tx.outbox.drop(tx.connection, weekly_key(id), "the report was switched off")
    if values.get("monday_mail") is False:
        await tx.outbox.drop(tx.connection, monday_key(id), "the Monday mail was switched off")
    return await tx.update(User, users, id, **values) if values else user


async def change_address(tx: Transaction, user: User, email: str) -> User:
    """The caller holds the lock on the user. It ends their sign-ins, and their waiting mail follows."""
    await tokens.revoke(tx, user.id)
    try:
        changed = await tx.update(User, users, user.id, email=email, email_verified_at=None)
    except sa.exc.IntegrityError:
        raise _taken(email) from None
    await tx.outbox.readdress(tx.connection, user.email, email)
    return changed


def _taken(email: str) -> Conflict:
    return Conflict(
        email=f"{email!r} belongs to another member; edit that member, or use another address"
    ).plainly(
        f"Another account has the address {email} by now. Sign in to that one, or ask the site's admin."
    )
