"""Deactivating a member, and what becomes of the bookings that they leave."""

from pydantic import Field

from mentoring.domain import requests, sessions, tables
from mentoring.domain.accounts import users
from mentoring.domain.fields import Input, Record
from mentoring.domain.transaction import Transaction, locked, own_status, owned_by

KEPT = (
    "They stay booked, and nobody is told. The other person is still reminded of each session, and one "
    "that nobody starts becomes unattended. A pending request cannot be accepted, and expires."
)
CALLED_OFF = "They are called off, the other person of each is told by mail, and nothing is billed."


class Deactivation(Input):
    cancel_bookings: bool = Field(description=f"If true: {CALLED_OFF} If false: {KEPT}")


class Ahead(Record):
    """A member's coming sessions and pending requests."""

    sessions: list[sessions.Session]
    requests: list[requests.Request]

    @property
    def counts(self) -> str:
        return f"Coming sessions: {len(self.sessions)}. Pending requests: {len(self.requests)}."

    def in_words(self, *, cancelled: bool) -> str:
        if not (self.sessions or self.requests):
            return "They had no coming session and no pending request."
        return f"{self.counts} {CALLED_OFF if cancelled else KEPT}"


async def ahead(tx: Transaction, id: int, *, lock: bool = False) -> Ahead:
    s, r = tables.sessions, tables.requests
    coming = s.select().where(owned_by(s, id), own_status(s) == "scheduled", s.c.starts_at > tx.now)
    pending = r.select().where(owned_by(r, id), own_status(r) == "pending")
    if lock:
        coming, pending = locked(coming), locked(pending)
    return Ahead(
        requests=await tx.all(requests.Request, pending.order_by(r.c.id)),
        sessions=await tx.all(sessions.Session, coming.order_by(s.c.starts_at)),
    )


async def deactivate(tx: Transaction, id: int, choice: Deactivation) -> Ahead:
    """Deactivate a user, and answer with the coming sessions and pending requests that they had."""
    # Accepting and moving lock a booking and then its people. The other order would deadlock with them.
    left = await ahead(tx, id, lock=True)
    await users.update(tx, id, users.UserChange(active=False))
    if not choice.cancel_bookings:
        return left
    return Ahead(
        sessions=[await sessions.cancel(tx, session.id) for session in left.sessions],
        requests=[
            await (requests.decline if request.mentor_id == id else requests.withdraw)(tx, request.id)
            for request in left.requests
        ],
    )
