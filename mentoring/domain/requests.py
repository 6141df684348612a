"""A mentee asks a mentor for a session: `pending`, then `accepted`, `declined` or `expired`."""

from datetime import datetime
from typing import Annotated, Literal

from mentoring.domain import sessions
from mentoring.domain.bookings import Booking, NewBooking, check_future, check_parties, limit_mail, tell
from mentoring.domain.fields import Id, Keyword
from mentoring.domain.refusals import Conflict
from mentoring.domain.tables import requests
from mentoring.domain.transaction import Page, Transaction

Status = Literal["pending", "accepted", "declined", "expired"]


class Request(Booking):
    status: Status
    session_id: int | None


class RequestPage(Page):
    user_id: Id | None = None
    status: Annotated[Status, Keyword] | None = None


async def create(tx: Transaction, new: NewBooking) -> Request:
    """Ask a mentor for a session."""
    tx.actor.must_be(new.mentee_id, "the mentee")
    check_future(new.starts_at, tx.now)
    await check_parties(tx, new)
    await limit_mail(tx)
    request = await tx.insert(Request, requests, **new.model_dump(), status="pending", created_at=tx.now)
    await tell(tx, request, {request.mentor_id}, "request_received", request.id)
    return request


async def get(tx: Transaction, id: int) -> Request:
    """Show a request."""
    return await tx.get(Request, requests, id)


async def listing(tx: Transaction, page: RequestPage) -> list[Request]:
    """List requests."""
    return await tx.page(Request, requests, page)


async def accept(tx: Transaction, id: int) -> sessions.Session:
    """Accept a request, as its mentor. Answers with the new session."""
    request = await _to_answer(tx, id)
    if request.starts_at <= tx.now:
        raise Conflict(f"request {id} was for {request.starts_at.isoformat()}, which has passed")
    session = await sessions.book(tx, request)
    await tx.update(Request, requests, id, status="accepted", session_id=session.id)
    await sessions.announce(tx, session, session.both, "session_confirmed")
    return session


async def decline(tx: Transaction, id: int) -> Request:
    """Decline a request, as its mentor."""
    return await close(tx, await _to_answer(tx, id), "declined")


async def close(
    tx: Transaction, request: Request, status: Status, owed_since: datetime | None = None
) -> Request:
    """The caller holds the lock on the request, and has seen that it is pending."""
    await tell(tx, request, {request.mentee_id}, f"request_{status}", request.id, owed_since=owed_since)
    return await tx.update(Request, requests, request.id, status=status)


async def _to_answer(tx: Transaction, id: int) -> Request:
    request = await tx.get(Request, requests, id, lock=True)
    tx.actor.must_be(request.mentor_id, "the mentor")
    if request.status != "pending":
        raise Conflict(f"request {id} is {request.status}; only a pending one can be answered")
    return request
