"""What is over, a page at a time: the bills, and apart from them the bookings that came to nothing."""

import re
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

import sqlalchemy as sa
from starlette.responses import Response

from mentoring.domain import tables
from mentoring.domain.accounts import sign_ins as accounts
from mentoring.domain.accounts.users import User
from mentoring.domain.bookings import Booking
from mentoring.domain.money import entries
from mentoring.domain.money.entries import Entry
from mentoring.domain.sessions import Session
from mentoring.domain.transaction import Transaction, own_status, owned_by
from mentoring.transactions import read
from mentoring.web.account.typed import zone_of
from mentoring.web.account.visit import Visit

AT_HOME, A_PAGE = 10, 25

Listing = Callable[[Transaction, User, int, int], Awaitable[dict[str, Any]]]


class Unbilled(Booking):
    """A request or a session."""

    status: str


async def show(template: str, listing: Listing, visit: Visit) -> Response:
    given = visit.request.query_params.get("skip", "")
    skip = int(given) if re.fullmatch("[0-9]{1,9}", given) else 0
    async with read(visit.platform, visit.caller.member) as tx:
        user = await accounts.me(tx)
        part = await listing(tx, user, skip, A_PAGE)
    newer = max(skip - A_PAGE, 0) if skip else None
    return visit.page(template, part=part, newer=newer, user=user, zone=zone_of(user), now=tx.now)


async def bills(tx: Transaction, user: User, skip: int, most: int) -> dict[str, Any]:
    """The ledger's entries, so that a month's rows add up to its total, as in the statement."""
    e, s = tables.entries.c, tables.sessions.c
    theirs = e.session_id.in_(sa.select(s.id).where(owned_by(tables.sessions, user.id)))
    query = tables.entries.select().where(theirs).order_by(e.month.desc(), e.id.desc())
    found = await tx.all(Entry, query.offset(skip).limit(most + 1))
    billed = await tx.all(Session, tables.sessions.select().where(s.id.in_({x.session_id for x in found})))
    return _part(found, skip, most) | {
        "sessions": {session.id: session for session in billed},
        "people": await people(tx, billed),
        "totals": await entries.totals_by_month(tx, user.id),
    }


async def unbilled(tx: Transaction, user: User, skip: int, most: int) -> dict[str, Any]:
    def theirs(table: sa.Table, *statuses: str) -> sa.Select[Any]:
        columns = (table.c[name] for name in Unbilled.model_fields)
        return sa.select(*columns).where(owned_by(table, user.id), own_status(table).in_(statuses))

    # A mentor's unattended sessions still wait for their word.
    unattended = [] if user.role == "mentor" else ["unattended"]
    query = sa.union_all(
        theirs(tables.sessions, "cancelled", *unattended),
        theirs(tables.requests, "declined", "expired", "withdrawn"),
    ).order_by(sa.desc("starts_at"), "status", "id")
    found = await tx.all(Unbilled, query.offset(skip).limit(most + 1))
    return _part(found, skip, most) | {"people": await people(tx, found)}


async def people(tx: Transaction, bookings: Iterable[Booking]) -> dict[int, User]:
    ids = {id for booking in bookings for id in booking.both}
    found = await tx.all(User, tables.users.select().where(tables.users.c.id.in_(ids)))
    return {user.id: user for user in found}


def _part(found: list[Any], skip: int, most: int) -> dict[str, Any]:
    return {"rows": found[:most], "older": skip + most if len(found) > most else None}
