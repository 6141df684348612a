"""A booked session: `scheduled`, `running`, then `completed`; or `cancelled`, or `unattended`."""

from collections.abc import Container
from datetime import datetime, timedelta
from typing import Annotated, Literal

import sqlalchemy as sa

from mentoring.domain import reports
from mentoring.domain.billing import billable_minutes, price
from mentoring.domain.bookings import (
    LONGEST,
    MINUTE,
    Booking,
    NewBooking,
    check_future,
    check_parties,
    limit_mail,
    parties,
    tell,
)
from mentoring.domain.fields import Id, Input, Instant, Keyword
from mentoring.domain.refusals import Conflict
from mentoring.domain.tables import sessions, users
from mentoring.domain.transaction import Page, Transaction, locked
from mentoring.mail import CalendarEvent

Status = Literal["scheduled", "running", "completed", "cancelled", "unattended"]

REMINDER_WINDOW = timedelta(minutes=75)
EARLIEST_START = timedelta(minutes=15)
"""How long before its time a member may start a session."""


class Session(Booking):
    status: Status
    hourly_rate: int
    currency: str
    revision: int
    moved_at: datetime | None
    reminded_at: datetime | None
    day_reminded_at: datetime | None = None
    started_at: datetime | None
    billed_at: datetime | None
    billed_minutes: int | None
    billed_amount: int | None

    @property
    def mail_topic(self) -> str:
        """Mail under this topic is dropped if the session moves or is cancelled before it is sent."""
        return f"session-{self.id}"


class Move(Input):
    starts_at: Instant


class SessionPage(Page):
    user_id: Id | None = None
    status: Annotated[Status, Keyword] | None = None


async def book(tx: Transaction, booking: NewBooking | Booking) -> Session:
    """Record a booking made elsewhere, at any time, past or future. It is reminded, but not announced."""
    mentor = await check_parties(tx, booking)
    await _reserve(tx, mentor.id, booking.starts_at, booking.minutes)
    values = booking.model_dump(include=set(NewBooking.model_fields))
    terms = mentor.model_dump(include={"hourly_rate", "currency"})
    return await tx.insert(Session, sessions, **values, **terms, status="scheduled", created_at=tx.now)


async def get(tx: Transaction, id: int) -> Session:
    """Show a session."""
    return await tx.get(Session, sessions, id)


async def listing(tx: Transaction, page: SessionPage) -> list[Session]:
    """List sessions."""
    return await tx.page(Session, sessions, page)


async def start(tx: Transaction, id: int) -> Session:
    """Start a session: a member from 15 minutes before its time, the admin at any time."""
    session = await _lock(tx, id, "scheduled", "started")
    if not tx.actor.is_admin and tx.now < session.starts_at - EARLIEST_START:
        raise Conflict(f"it is too early: start up to {EARLIEST_START // MINUTE} minutes ahead, or move it")
    return await tx.update(Session, sessions, id, status="running", started_at=tx.now)


async def end(tx: Transaction, id: int) -> Session:
    """End a running session, and bill the minutes that it took, up to the booked length."""
    session = await _lock(tx, id, "running", "ended")
    elapsed = tx.now - (session.started_at or session.starts_at)
    return await complete(tx, session, billable_minutes(elapsed, session.minutes))


async def confirm(tx: Transaction, id: int) -> Session:
    """Confirm, as its mentor, that an unattended session took place. It bills the booked length."""
    session = await _lock(tx, id, "unattended", "confirmed")
    tx.actor.must_be(session.mentor_id, "the mentor")
    return await complete(tx, session, session.minutes)


async def cancel(tx: Transaction, id: int) -> Session:
    """Cancel a session that has not started."""
    return await _revise(tx, await _lock(tx, id, "scheduled", "cancelled"), "cancelled", status="cancelled")


async def reschedule(tx: Transaction, id: int, move: Move) -> Session:
    """Move a session that has not started. It will be reminded again."""
    session = await _lock(tx, id, "scheduled", "moved")
    if move.starts_at == session.starts_at:
        return session
    check_future(move.starts_at, tx.now)
    await _reserve(tx, session.mentor_id, move.starts_at, session.minutes, moving=id)
    await limit_mail(tx)
    unreminded = {"reminded_at": None, "day_reminded_at": None}
    return await _revise(tx, session, "moved", starts_at=move.starts_at, moved_at=tx.now, **unreminded)


async def complete(tx: Transaction, session: Session, minutes: int) -> Session:
    """Bill a session. The caller holds the lock on it, and has seen that it is not billed yet."""
    await reports.enter(tx, session)
    bill = {
        "billed_at": tx.now,
        "billed_minutes": minutes,
        "billed_amount": price(session.hourly_rate, minutes),
    }
    return await tx.update(Session, sessions, session.id, status="completed", **bill)


async def announce(tx: Transaction, session: Session, to: Container[int], template: str) -> None:
    """Mail the session as it now stands, with a calendar file that replaces any earlier one."""
    people = await parties(tx, session)
    mentor, mentee = people[session.mentor_id], people[session.mentee_id]
    event = CalendarEvent(
        uid=f"{tx.settings.base_url}/api/sessions/{session.id}",
        starts_at=session.starts_at,
        ends_at=session.ends_at,
        summary=f"{session.topic or 'Mentoring'}: {mentor.name} and {mentee.name}",
        url=mentor.meeting_url,
        sequence=session.revision,
        cancelled=session.status == "cancelled",
    )
    key = f"{session.id}:{session.revision}"
    await tell(tx, session, to, template, key, topic=session.mail_topic, calendar=event)


async def _revise(tx: Transaction, session: Session, verb: str, **values: object) -> Session:
    await tx.outbox.drop(tx.connection, session.mail_topic, f"the session was {verb}")
    session = await tx.update(Session, sessions, session.id, revision=session.revision + 1, **values)
    await announce(tx, session, session.both - {tx.actor.user_id}, f"session_{verb}")
    return session


async def _lock(tx: Transaction, id: int, status: Status, verb: str) -> Session:
    session = await tx.get(Session, sessions, id, lock=True)
    if session.status != status:
        raise Conflict(f"session {id} is {session.status}; it can be {verb} only while {status}")
    return session


async def _reserve(
    tx: Transaction, mentor_id: int, starts_at: datetime, minutes: int, moving: int = 0
) -> None:
    # Two bookings of a free slot have no session row to contend for, so they take turns on the mentor's.
    await tx.connection.execute(locked(sa.select(users.c.id).where(users.c.id == mentor_id)))
    nearby = sessions.select().where(
        sessions.c.mentor_id == mentor_id,
        sessions.c.starts_at > starts_at - LONGEST,
        sessions.c.starts_at < starts_at + minutes * MINUTE,
        sessions.c.status != "cancelled",
        sessions.c.id != moving,
    )
    if any(other.ends_at > starts_at for other in await tx.all(Booking, nearby)):
        raise Conflict(
            starts_at=f"the mentor has another session around {starts_at.isoformat()}; choose another time"
        )
