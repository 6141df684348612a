"""A booked session: `scheduled`, `running`, then `completed`; or `cancelled`, or `unattended`."""

from collections.abc import Container
from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field

from mentoring.domain.bookings import (
    LONGEST,
    MINUTE,
    Booking,
    NewBooking,
    check_future,
    check_parties,
    limit_mail,
    parties,
    rate_of,
    tell,
)
from mentoring.domain.fields import Id, Input, Instant, Keyword, Length, Money, OneLine, Priced, Whole
from mentoring.domain.money import entries
from mentoring.domain.money.billing import billable_minutes, price
from mentoring.domain.refusals import Conflict, Forbidden, Invalid
from mentoring.domain.reports import unreported
from mentoring.domain.slots import reserve
from mentoring.domain.tables import sessions
from mentoring.domain.transaction import Page, Transaction
from mentoring.mail import CalendarEvent

Status = Literal["scheduled", "running", "completed", "cancelled", "unattended"]

REMINDER_WINDOW = timedelta(minutes=75)
EARLIEST_START = timedelta(minutes=15)
"""How long before its time a member may start a session."""

_UNREMINDED = {"reminded_at": None, "day_reminded_at": None}
_PLAINLY: dict[Status, str] = {
    "scheduled": "This session has not started yet.",
    "running": "This session has already started.",
    "completed": "This session has already ended.",
    "cancelled": "This session has been called off.",
    "unattended": "Nobody started this session in time. Its mentor can say whether it took place.",
}


class Session(Booking, Priced):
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
    corrected_at: datetime | None = None

    @property
    def mail_topic(self) -> str:
        """Mail under this topic is out of date once the session moves, ends, is cancelled or is reopened."""
        return f"session-{self.id}"

    @property
    def is_history(self) -> bool:
        """It was imported as over and done with, and has never been billed."""
        return self.status == "completed" and not (self.billed_at or self.corrected_at)

    def is_far_off(self, now: datetime) -> bool:
        return now < self.starts_at - EARLIEST_START

    def minutes_so_far(self, now: datetime) -> int:
        """What ending it now would bill."""
        return billable_minutes(now - (self.started_at or self.starts_at), self.minutes)


class Move(Input):
    starts_at: Instant


class Correction(Input):
    """What the bill should have been: one of the two figures."""

    billed_minutes: Annotated[int, Field(ge=0, le=LONGEST // MINUTE), Whole, Length] | None = None
    billed_amount: Money | None = None
    reason: Annotated[str, Field(min_length=1, max_length=500, description="Both people read it."), OneLine]


class SessionPage(Page):
    user_id: Id | None = None
    status: Annotated[Status, Keyword] | None = None


async def book(tx: Transaction, booking: NewBooking | Booking) -> Session:
    """Record a booking made elsewhere, at any time, past or future. It is reminded, but not announced."""
    mentor = await check_parties(tx, booking)
    await reserve(tx, booking, ["mentor"])
    return await create(tx, booking, rate_of(mentor), mentor.currency)


async def create(tx: Transaction, booking: NewBooking | Booking, hourly_rate: int, currency: str) -> Session:
    """The caller has checked the two people, and reserved the slot."""
    values = booking.model_dump(include=set(NewBooking.model_fields))
    terms = {"hourly_rate": hourly_rate, "currency": currency}
    return await tx.insert(Session, sessions, **values, **terms, status="scheduled", created_at=tx.now)


async def get(tx: Transaction, id: int) -> Session:
    """Show a session."""
    return await tx.get(Session, sessions, id)


async def listing(tx: Transaction, page: SessionPage) -> list[Session]:
    """List sessions."""
    return await tx.page(Session, sessions, page)


async def start(tx: Transaction, id: int) -> Session:
    """Start a session: a member from 15 minutes before its time, the admin at any time."""
    session = await _lock(tx, id, "started", "scheduled")
    if not tx.actor.is_admin and session.is_far_off(tx.now):
        ahead = f"{EARLIEST_START // MINUTE} minutes ahead"
        raise Conflict(f"it is too early: start up to {ahead}, or move it").plainly(
            f"It is too early. You can start this session up to {ahead}, or move it."
        )
    # Or a mentee could have the session, and afterwards have it billed as one minute.
    if tx.actor.user_id == session.mentee_id and tx.now >= session.ends_at:
        raise Forbidden("once its time is over, only the mentor or the admin may start a session").plainly(
            "This session's time is over, so only your mentor can start it now."
        )
    return await tx.update(Session, sessions, id, status="running", started_at=tx.now)


async def end(tx: Transaction, id: int) -> Session:
    """End a running session, and bill the minutes that it took, up to the booked length."""
    session = await _lock(tx, id, "ended", "running")
    return await complete(tx, session, session.minutes_so_far(tx.now))


async def confirm(tx: Transaction, id: int) -> Session:
    """Confirm, as its mentor, that an unattended session took place. It bills the booked length."""
    session = await _lock(tx, id, "confirmed", "unattended")
    tx.actor.must_be(session.mentor_id, "the mentor")
    return await complete(tx, session, session.minutes)


async def cancel(tx: Transaction, id: int) -> Session:
    """Cancel a session that nobody has started. From its time on, only its mentor or the admin can."""
    session = await _lock(tx, id, "cancelled", "scheduled", "unattended")
    _check_not_late(tx, session, "cancel")
    return await _revise(tx, session, "cancelled", status="cancelled")


async def reschedule(tx: Transaction, id: int, move: Move) -> Session:
    """Move a session that nobody has started. From its time on, only its mentor or the admin can."""
    session = await _lock(tx, id, "moved", "scheduled")
    if move.starts_at == session.starts_at:
        return session
    _check_not_late(tx, session, "move")
    check_future(move.starts_at, tx.now)
    await reserve(tx, session.model_copy(update={"starts_at": move.starts_at}), but=id)
    await limit_mail(tx)
    return await _revise(tx, session, "moved", starts_at=move.starts_at, moved_at=tx.now, **_UNREMINDED)


async def reopen(tx: Transaction, id: int) -> Session:
    """Make a session scheduled again, until its booked time is over. Its bill, if any, is reversed."""
    tx.actor.must_be(None, "the admin")
    session = await tx.get(Session, sessions, id, lock=True)
    if session.status == "scheduled":
        raise Conflict(f"session {id} is scheduled already").plainly("This session is already open.")
    if session.ends_at <= tx.now:
        advice = "correct its bill" if session.status == "completed" else "book a new one"
        raise Conflict(
            f"session {id} was booked until {session.ends_at.isoformat()}, which has passed; {advice} instead"
        ).plainly(f"This session's time has passed, so it cannot be reopened. You can {advice}.")
    await check_parties(tx, session)
    if session.status == "cancelled":
        await reserve(tx, session, but=id)
    fresh: dict[str, object] = dict.fromkeys(["started_at", "billed_at", "billed_minutes", "billed_amount"])
    if billed := session.status == "completed":
        fresh["corrected_at"] = tx.now
    session = await _revise(tx, session, "reopened", status="scheduled", **fresh, **_UNREMINDED)
    if billed:
        await _account(tx, session, "session_corrected", reason="The session was reopened.")
    return session


async def correct(tx: Transaction, id: int, correction: Correction) -> Session:
    """Correct a bill's minutes or its amount, by a new entry. Figures that it already has change nothing."""
    tx.actor.must_be(None, "the admin")
    minutes, amount = correction.billed_minutes, correction.billed_amount
    if (minutes is None) == (amount is None):
        advice = "give either billed_minutes, which are billed at the session's rate, or billed_amount"
        raise Invalid(billed_minutes=advice, billed_amount="give one of the two").plainly(
            "Give either the minutes or the amount."
        )
    session = await _lock(tx, id, "corrected", "completed")
    if minutes is None:
        minutes = session.billed_minutes
    else:
        amount = price(session.hourly_rate, minutes)
    if (minutes, amount) == (session.billed_minutes, session.billed_amount):
        return session
    bill = {"billed_minutes": minutes, "billed_amount": amount, "corrected_at": tx.now}
    session = await tx.update(Session, sessions, id, **bill)
    await _account(tx, session, "session_corrected", reason=correction.reason)
    return session


async def complete(
    tx: Transaction,
    session: Session,
    minutes: int,
    receipt: str = "session_receipt",
    owed_since: datetime | None = None,
) -> Session:
    """Bill a session and mail both people. The caller holds its lock, and has seen that it is not billed."""
    await tx.outbox.drop(tx.connection, session.mail_topic, "the session has ended")
    bill = {
        "billed_at": tx.now,
        "billed_minutes": minutes,
        "billed_amount": price(session.hourly_rate, minutes),
        "corrected_at": None,
    }
    session = await tx.update(Session, sessions, session.id, status="completed", **bill)
    await _account(tx, session, receipt, owed_since=owed_since)
    return session


async def set_aside(tx: Transaction, session: Session, owed_since: datetime) -> None:
    """Ask the mentor about a session that nobody started. The caller holds its lock."""
    await tx.outbox.drop(tx.connection, session.mail_topic, "nobody started the session")
    await tx.update(Session, sessions, session.id, status="unattended")
    key, topic = f"{session.id}:{session.revision}", session.mail_topic
    await tell(
        tx, session, {session.mentor_id}, "session_unattended", key, topic=topic, owed_since=owed_since
    )


async def finish_booking(tx: Transaction, session: Session, *, mail: bool) -> None:
    """After `book`, for an operator. A program may record whatever happened, but a person makes slips."""
    await reserve(tx, session, ["mentee"], but=session.id)
    if not mail:
        return
    if session.starts_at <= tx.now:
        raise Invalid(
            starts_at=f"{session.starts_at.isoformat()} has passed, so there is nothing to confirm; "
            "choose a time in the future, or record it without a mail"
        )
    await announce(tx, session, session.both, "session_confirmed")


async def announce(
    tx: Transaction, session: Session, to: Container[int], template: str, **more: object
) -> None:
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
    await tell(tx, session, to, template, key, more=more, topic=session.mail_topic, calendar=event)


async def _account(
    tx: Transaction, session: Session, receipt: str, reason: str = "", owed_since: datetime | None = None
) -> None:
    """Follow a change of the bill. The receipt has no topic, since an entry stays true whatever follows."""
    entry = await entries.just_made(tx, session.id, reason)
    await unreported.enter(tx, entry)
    key, more = f"{session.id}:{entry.id}", {"entry": entry.model_dump()}
    await tell(tx, session, session.both, receipt, key, more=more, owed_since=owed_since)


async def _revise(tx: Transaction, session: Session, verb: str, **values: object) -> Session:
    await tx.outbox.drop(tx.connection, session.mail_topic, f"the session was {verb}")
    change = {"changed_by": tx.actor.user_id, "earlier_start": session.starts_at}
    session = await tx.update(Session, sessions, session.id, revision=session.revision + 1, **values)
    await announce(tx, session, session.both, f"session_{verb}", **change)
    return session


async def _lock(tx: Transaction, id: int, verb: str, *statuses: Status) -> Session:
    session = await tx.get(Session, sessions, id, lock=True)
    if session.status not in statuses:
        raise Conflict(
            f"session {id} is {session.status}; it can be {verb} only while {' or '.join(statuses)}"
        ).plainly(_PLAINLY[session.status])
    return session


def _check_not_late(tx: Transaction, session: Session, verb: str) -> None:
    """Or a mentee could have the session, and then see to it that it is never billed."""
    if tx.actor.user_id == session.mentee_id and tx.now >= session.starts_at:
        raise Forbidden(f"from its start on, only the mentor or the admin may {verb} a session").plainly(
            f"This session's time has come, so only your mentor can {verb} it now."
        )
