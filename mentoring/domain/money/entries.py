"""The ledger: each bill, correction and reversal, as it was made. A session's entries add up to its bill.

The database writes an entry whenever a session's bill changes (the trigger of revision 0006), so no code
can bill without one. An entry keeps the names and the topic of its moment, and only erasure changes them.
"""

from datetime import datetime
from typing import Literal

import sqlalchemy as sa
from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from mentoring.domain.fields import Id, Priced
from mentoring.domain.tables import entries, sessions, users
from mentoring.domain.transaction import Page, Transaction, owned_by

_e = entries.c


class Entry(Priced):
    id: int
    session_id: int
    mentor_id: int
    mentee_id: int
    kind: Literal["bill", "correction", "reversal"]
    made_at: datetime
    month: str = Field(description="The statement that lists it, as in 2027-01.")
    minutes: int = Field(description="What it adds to the session's billed minutes. It may be negative.")
    amount: int = Field(description="What it adds to the session's bill, in minor units. It may be negative.")
    currency: str
    reason: str


class Total(Priced):
    currency: str
    sessions: int
    """Billed, less those reopened."""
    minutes: int
    amount: int


class MonthTotal(Total):
    month: str


class EntryPage(Page):
    user_id: Id | None = None
    session_id: Id | None = None


SUMS = tuple(
    sa.cast(sa.func.sum(value), sa.BigInteger).label(name)
    for name, value in (
        ("sessions", sa.case({"bill": 1, "reversal": -1}, value=_e.kind, else_=0)),
        ("minutes", _e.minutes),
        ("amount", _e.amount),
    )
)


async def listing(tx: Transaction, page: EntryPage) -> list[Entry]:
    """List bills, corrections and reversals."""
    query = entries.select().where(_e.id > (page.after or 0))
    query = query.where(*(_of_user(id) for id in (page.user_id, tx.actor.user_id) if id))
    if page.session_id:
        query = query.where(_e.session_id == page.session_id)
    return await tx.all(Entry, query.order_by(_e.id).limit(page.limit))


async def of_session(tx: Transaction, id: int) -> list[Entry]:
    """Oldest first."""
    query = entries.select().where(_e.session_id == id, owned_by(entries, tx.actor.user_id))
    return await tx.all(Entry, query.order_by(_e.id))


async def of_user(tx: Transaction, id: int) -> list[Entry]:
    """Oldest first."""
    tx.actor.must_be(id, "that user")
    return await tx.all(Entry, entries.select().where(_of_user(id)).order_by(_e.id))


async def totals_by_month(tx: Transaction, user_id: int) -> list[MonthTotal]:
    """What a member earned or owes, as the statements have it. Newest first, with a row for each currency."""
    tx.actor.must_be(user_id, "that user")
    query = sa.select(_e.month, _e.currency, *SUMS).where(_of_user(user_id)).group_by(_e.month, _e.currency)
    return await tx.all(MonthTotal, query.order_by(_e.month.desc(), _e.currency))


async def just_made(tx: Transaction, session_id: int, reason: str = "") -> Entry:
    """Give its reason to the entry that this transaction has made by changing a session's bill."""
    ids = sa.select(sa.func.min(_e.id), sa.func.max(_e.id)).where(_e.session_id == session_id)
    first, newest = (await tx.connection.execute(ids)).one()
    # Imported history stands at 0 without a bill, so the trigger takes its first one for a correction.
    kind = {"kind": "bill"} if first == newest else {}
    return await tx.update(Entry, entries, newest, reason=reason, **kind)


async def forget(tx: Transaction, user_id: int) -> None:
    """Give a user's entries the name and address that the user now has, and no topic or reason.

    Call it last in the transaction: it holds up all billing until the commit.
    """
    await hold_still(tx.connection)
    user = (await tx.connection.execute(users.select().where(users.c.id == user_id))).one()
    blank = {user.role: user.name, f"{user.role}_email": user.email, "topic": "", "reason": ""}
    await tx.connection.execute(entries.update().where(_of_user(user_id)).values(blank))


async def hold_still(connection: AsyncConnection) -> None:
    """Wait for the entries that are being made, and make later ones wait. On SQLite a writer is alone."""
    if connection.dialect.name == "postgresql":
        await connection.exec_driver_sql("LOCK TABLE entries IN SHARE ROW EXCLUSIVE MODE")


def _of_user(user_id: int) -> sa.ColumnElement[bool]:
    """By way of the sessions, whose indexes start with the user."""
    return _e.session_id.in_(sa.select(sessions.c.id).where(owned_by(sessions, user_id)))
