"""Deactivating a member, and what becomes of the bookings that they leave."""

from pydantic import Field

from mentoring.domain import operations, requests, sessions, tables
from mentoring.domain.accounts import users
from mentoring.domain.audience import who_is_told
from mentoring.domain.fields import Input, Record
from mentoring.domain.transaction import Transaction, locked, own_status, owned_by

KEPT = (
    "The bookings stay, and nobody is told. The other person is still reminded of each session, and one "
    "that nobody starts becomes unattended. A pending request cannot be accepted, and expires."
)
CALLED_OFF = "The bookings are called off, and nothing is billed."


class Deactivation(Input):
    cancel_bookings: bool = Field(description=f"If true: {CALLED_OFF} If false: {KEPT}")


class Ahead(Record):
    """A member's coming sessions and pending requests."""

    sessions: list[sessions.Session]
    requests: list[requests.Request]

    @property
    def counts(self) -> str:
        """As in `1 coming session and 2 pending requests`."""
        kinds = {"coming session": len(self.sessions), "pending request": len(self.requests)}
        return " and ".join(f"{n} {kind}{'s' * (n > 1)}" for kind, n in kinds.items() if n)

    def others(self, id: int) -> set[int]:
        return {each for booking in (*self.sessions, *self.requests) for each in booking.both} - {id}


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
    return await call_off(tx, id, left, "deactivated") if choice.cancel_bookings else left


async def call_off(tx: Transaction, id: int, left: Ahead, why: str) -> Ahead:
    """The caller holds the locks of `ahead`, and has made the member inactive."""
    cause, cancelled, closed = f"Because member {id} was {why}.", [], []
    for request in left.requests:
        action = requests.decline if request.mentor_id == id else requests.withdraw
        closed.append(await action(tx, request.id))
        await operations.record_consequence(tx, f"request.{action.__name__}", f"request {request.id}", cause)
    for session in left.sessions:
        cancelled.append(await sessions.cancel(tx, session.id))
        await operations.record_consequence(tx, "session.cancel", f"session {session.id}", cause)
    return Ahead(sessions=cancelled, requests=closed)


async def outcome(tx: Transaction, id: int, left: Ahead, *, cancelled: bool) -> str:
    """What has become of a leaver's bookings, and who hears of it."""
    if not (left.sessions or left.requests):
        return "They had no coming session and no pending request."
    if not cancelled:
        return f"They have {left.counts}. {KEPT}"
    return f"They had {left.counts}. {CALLED_OFF} {await who_is_told(tx, left.others(id))}"
