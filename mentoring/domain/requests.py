"""A mentee asks for a session: `pending`, then `accepted`, `declined`, `withdrawn` or `expired`."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from mentoring.domain import sessions
from mentoring.domain.accounts.users import User
from mentoring.domain.bookings import (
    Booking,
    NewBooking,
    check_future,
    check_parties,
    limit_mail,
    rate_of,
    tell,
)
from mentoring.domain.fields import Currency, Id, Keyword, Money, Priced
from mentoring.domain.refusals import Conflict
from mentoring.domain.slots import check_not_asked, reserve
from mentoring.domain.tables import requests
from mentoring.domain.transaction import Page, Transaction
from mentoring.mail.content.filters import money

Status = Literal["pending", "accepted", "declined", "expired", "withdrawn"]

_PLAINLY: dict[Status, str] = {
    "pending": "This request is still waiting for an answer.",
    "accepted": "This request has already been accepted.",
    "declined": "This request has already been declined.",
    "expired": "This request was not answered in time.",
    "withdrawn": "This request has been taken back.",
}


class NewRequest(NewBooking):
    hourly_rate: Money | None = Field(
        None, description="The rate shown. Refused if the mentor's now differs."
    )
    currency: Currency | None = Field(None, description="The currency shown, likewise.")


class Request(Booking, Priced):
    status: Status
    session_id: int | None
    hourly_rate: int | None = Field(None, description="As it was when asked. Null if that was not recorded.")
    currency: str | None = None
    revision: int = Field(0, description="How often it was reopened.")

    @property
    def mail_topic(self) -> str:
        """Mail under this topic is out of date once the status changes."""
        return f"request-{self.id}"


class RequestPage(Page):
    user_id: Id | None = None
    status: Annotated[Status, Keyword] | None = None


async def create(tx: Transaction, new: NewBooking) -> Request:
    """Ask a mentor for a session. The price is fixed now."""
    tx.actor.must_be(new.mentee_id, "the mentee")
    check_future(new.starts_at, tx.now)
    mentor = await check_parties(tx, new)
    terms = {"hourly_rate": rate_of(mentor), "currency": mentor.currency}
    values = terms | new.model_dump(exclude_none=True)
    if changed := [name for name in terms if values[name] != terms[name]]:
        rate = f"{money(rate_of(mentor), mentor.currency)} an hour"
        fault = f"the mentor now asks {rate}; ask again at that price"
        raise Conflict(**{changed[0]: fault}).plainly(
            f"This mentor's price has changed to {rate}. Ask again if that suits you."
        )
    await reserve(tx, new)
    await check_not_asked(tx, new)
    await limit_mail(tx)
    request = await tx.insert(Request, requests, **values, status="pending", created_at=tx.now)
    await _tell(tx, request, request.mentor_id, "request_received")
    return request


async def get(tx: Transaction, id: int) -> Request:
    """Show a request."""
    return await tx.get(Request, requests, id)


async def listing(tx: Transaction, page: RequestPage) -> list[Request]:
    """List requests."""
    return await tx.page(Request, requests, page)


async def accept(tx: Transaction, id: int) -> sessions.Session:
    """Accept a request, as its mentor, at the price that was asked for. Answers with the new session."""
    request = await _pending(tx, id, "mentor", "answered")
    _check_not_passed(tx, request)
    mentor = await check_parties(tx, request)
    await reserve(tx, request)
    session = await sessions.create(tx, request, *_price(request, mentor))
    await _change(tx, request, "accepted", session_id=session.id)
    await sessions.announce(tx, session, session.both, "session_confirmed")
    return session


async def decline(tx: Transaction, id: int) -> Request:
    """Decline a request, as its mentor."""
    return await close(tx, await _pending(tx, id, "mentor", "answered"), "declined")


async def withdraw(tx: Transaction, id: int) -> Request:
    """Withdraw a request, as its mentee."""
    return await close(tx, await _pending(tx, id, "mentee", "withdrawn"), "withdrawn")


async def reopen(tx: Transaction, id: int) -> Request:
    """Make a declined, withdrawn or expired request pending again, as if asked now but at its old price."""
    tx.actor.must_be(None, "the admin")
    request = await tx.get(Request, requests, id, lock=True)
    if request.status in ("pending", "accepted"):
        advice = (
            f"reopen its session, {request.session_id}" if request.session_id else "it needs no reopening"
        )
        raise Conflict(f"request {id} is {request.status}; {advice}").plainly(_PLAINLY[request.status])
    _check_not_passed(tx, request)
    rate, currency = _price(request, await check_parties(tx, request))
    await reserve(tx, request)
    await check_not_asked(tx, request)
    # Expiry counts from `created_at`.
    anew = {"created_at": tx.now, "revision": request.revision + 1, "hourly_rate": rate, "currency": currency}
    request = await _change(tx, request, "pending", **anew)
    await _tell(tx, request, request.mentor_id, "request_received")
    await _tell(tx, request, request.mentee_id, "request_reopened")
    return request


async def close(
    tx: Transaction, request: Request, status: Status, owed_since: datetime | None = None
) -> Request:
    """The caller holds the lock on the request, and has seen that it is pending."""
    request = await _change(tx, request, status)
    to = request.mentor_id if status == "withdrawn" else request.mentee_id
    await _tell(tx, request, to, f"request_{status}", owed_since)
    return request


async def _change(tx: Transaction, request: Request, status: Status, **values: object) -> Request:
    what = {"pending": "was reopened", "expired": "has expired"}.get(status, f"was {status}")
    await tx.outbox.drop(tx.connection, request.mail_topic, f"the request {what}")
    return await tx.update(Request, requests, request.id, status=status, **values)


async def _tell(
    tx: Transaction, request: Request, to: int, template: str, owed_since: datetime | None = None
) -> None:
    key = f"{request.id}:{request.revision}" if request.revision else request.id
    await tell(tx, request, {to}, template, key, topic=request.mail_topic, owed_since=owed_since)


async def _pending(tx: Transaction, id: int, side: str, verb: str) -> Request:
    request = await tx.get(Request, requests, id, lock=True)
    tx.actor.must_be(getattr(request, f"{side}_id"), f"the {side}")
    if request.status != "pending":
        raise Conflict(f"request {id} is {request.status}; only a pending one can be {verb}").plainly(
            _PLAINLY[request.status]
        )
    return request


def _check_not_passed(tx: Transaction, request: Request) -> None:
    if request.starts_at <= tx.now:
        raise Conflict(
            f"request {request.id} was for {request.starts_at.isoformat()}, which has passed"
        ).plainly("The time that was asked for has passed.")


def _price(request: Request, mentor: User) -> tuple[int, str]:
    if request.hourly_rate is None or request.currency is None:
        return rate_of(mentor), mentor.currency
    return request.hourly_rate, request.currency
