"""What an operator looks up: one member by what was typed, and bookings in the order of their times."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

import sqlalchemy as sa

from mentoring.domain.accounts.users import User
from mentoring.domain.bookings import Booking
from mentoring.domain.refusals import Invalid
from mentoring.domain.search import LONGEST, address_in, id_in, matching, mentioning
from mentoring.domain.spelling import folded
from mentoring.domain.tables import users
from mentoring.domain.transaction import Transaction, own_status
from scheduler.errors import storable

B = TypeVar("B", bound=Booking)

MOST_MEMBERS = 500
"""Whose bookings one search goes through."""
SUGGESTED = 5


@dataclass(frozen=True)
class Wanted:
    member: str = ""
    """An id, or parts of a name or an address."""
    topic: str = ""
    """Words of the topic, or the booking's id."""
    status: str | None = None
    since: datetime | None = None
    """With it the earliest come first, and without it the latest."""
    until: datetime | None = None
    after: int | None = None
    """The last id of the page before."""


@dataclass(frozen=True)
class Found(Generic[B]):
    bookings: list[B]
    names: dict[int, str]
    more: bool
    partial: bool
    """More than `MOST_MEMBERS` members matched."""


async def member(tx: Transaction, text: str, field: str = "member", role: str | None = None) -> User:
    """The one whom an id, an address or a name stands for. A part will not do, since it is acted on."""
    text, what = " ".join(address_in(storable(text, LONGEST)).split()), role or "member"
    if not text:
        raise Invalid(**{field: f"name the {what} by id, address or whole name"})
    found = await tx.all(User, users.select().filter_by(email=text.lower()))
    if not found:
        query = users.select().where(matching(text), users.c.role == role if role else sa.true())
        near = await tx.all(User, query.order_by(sa.func.length(users.c.name), users.c.id).limit(SUGGESTED))
        found = [user for user in near if user.id == id_in(text) or user.name.casefold() == text.casefold()]
        found = found or [user for user in near if _name_words(user.name) == _name_words(text)]
        if len(found) != 1:
            choices = ", ".join(f"{user.id} ({user.email})" for user in found or near)
            known_by = "id" if id_in(text) is not None else "address" if "@" in text else "name"
            fault = f"{'more than one' if found else 'no'} {what} has the {known_by}"
            advice = (
                f"use an id or an address, such as {choices}" if near else "look them up among the members"
            )
            raise Invalid(**{field: f"{fault} {text[:80]!r}; {advice}"})
    return found[0]


async def bookings(tx: Transaction, model: type[B], table: sa.Table, wanted: Wanted, limit: int) -> Found[B]:
    c, query, people = table.c, table.select(), []
    if wanted.member:
        exact = users.c.email == address_in(wanted.member).lower()
        people = await _ids(tx, exact) or await _ids(tx, matching(wanted.member))
        query = query.where(c.mentor_id.in_(people[:MOST_MEMBERS]) | c.mentee_id.in_(people[:MOST_MEMBERS]))
    if wanted.topic:
        id = id_in(wanted.topic)
        query = query.where(mentioning(c.topic, wanted.topic) if id is None else c.id == id)
    if wanted.status:
        query = query.where(own_status(table) == wanted.status)
    if wanted.since:
        query = query.where(c.starts_at >= wanted.since)
    if wanted.until:
        query = query.where(c.starts_at < wanted.until)
    if wanted.after is not None:
        last = table.alias().c
        start = sa.select(last.starts_at).where(last.id == wanted.after).scalar_subquery()
        here, there = sa.tuple_(c.starts_at, c.id), sa.tuple_(start, sa.literal(wanted.after, sa.BigInteger))
        query = query.where(here > there if wanted.since else here < there)
    # Sorting the few rows that a text finds is quicker than fetching every row in the order of the index.
    order = [c.starts_at + sa.literal_column("0") if wanted.member or wanted.topic else c.starts_at, c.id]
    query = query.order_by(*(each if wanted.since else each.desc() for each in order))
    found = [] if wanted.member and not people else await tx.all(model, query.limit(limit + 1))
    named = await names(tx, (id for booking in found[:limit] for id in booking.both))
    return Found(found[:limit], named, len(found) > limit, len(people) > MOST_MEMBERS)


async def names(tx: Transaction, ids: Iterable[int]) -> dict[int, str]:
    rows = await tx.connection.execute(sa.select(users.c.id, users.c.name).where(users.c.id.in_(set(ids))))
    return {row.id: row.name for row in rows}


def _name_words(name: str) -> list[str]:
    return sorted(folded(name).split())


async def _ids(tx: Transaction, condition: sa.ColumnElement[bool]) -> list[int]:
    return list(await tx.connection.scalars(sa.select(users.c.id).where(condition).limit(MOST_MEMBERS + 1)))
