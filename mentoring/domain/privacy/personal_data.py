"""All that is stored about one member: handing it over, and erasing it."""

import asyncio
from dataclasses import replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from jinja2 import TemplateError
from pydantic import Field

from mentoring.domain import tables
from mentoring.domain.accounts import leaving, throttle
from mentoring.domain.accounts.users import User
from mentoring.domain.fields import Record
from mentoring.domain.money import entries
from mentoring.domain.money.entries import Entry
from mentoring.domain.operations import Operation
from mentoring.domain.privacy import mentions, traces
from mentoring.domain.reports import schedules
from mentoring.domain.reports.schedules import ReportSchedule
from mentoring.domain.requests import Request
from mentoring.domain.sessions import Session
from mentoring.domain.spelling import folded
from mentoring.domain.transaction import ADMIN, Transaction, owned_by
from mentoring.mail import moves
from mentoring.mail.message import unpack
from mentoring.mail.tables import Row, messages

NAME = "Erased member"

_t = tables.tokens.c


class Letter(Record):
    recipient: str
    template: str
    status: str
    queued_at: datetime
    sent_at: datetime | None
    subject: str | None = Field(None, description="Null, as is the text, once the mail is pruned.")
    text: str | None = None


class Access(Record):
    """A sign-in or a mailed link, without its secret."""

    kind: str
    email: str | None
    expires_at: datetime


class Export(Record):
    exported_at: datetime
    user: User
    earlier_addresses: list[str]
    has_password: bool
    sign_ins: list[Access]
    requests: list[Request]
    sessions: list[Session]
    entries: list[Entry]
    report_schedules: list[ReportSchedule]
    mail: list[Letter]
    operations: list[Operation] = Field(description="What operators did to the member's account.")


async def export(tx: Transaction, id: int) -> Export:
    """Give all that is stored about a member."""
    user = await tx.get(User, tables.users, id)
    addresses, _ = await tx.outbox.known_as(tx.connection, user.email)
    password = sa.select(tables.users.c.password_hash).filter_by(id=id)
    mail = await tx.connection.execute(messages.select().where(moves.owned_by(user.email)).order_by("id"))
    logged = tables.operations.select().filter_by(subject=f"member {id}").order_by("id")
    every_schedule = schedules.SchedulePage(user_id=id, after=None).model_copy(update={"limit": None})
    return Export(
        exported_at=tx.now,
        user=user,
        earlier_addresses=sorted(addresses - {user.email}),
        has_password=bool(await tx.connection.scalar(password)),
        sign_ins=await tx.all(Access, _theirs(tables.tokens, id)),
        requests=await tx.all(Request, _theirs(tables.requests, id)),
        sessions=await tx.all(Session, _theirs(tables.sessions, id)),
        entries=await entries.of_user(tx, id),
        report_schedules=await schedules.listing(tx, every_schedule),
        mail=[await _letter(tx, row) for row in mail],
        operations=await tx.all(Operation, logged),
    )


async def erase(tx: Transaction, id: int) -> None:
    """Remove a member's name and address everywhere, for good. Their bills keep their sums."""
    await tx.get(User, tables.users, id)
    tx = replace(tx, actor=ADMIN)
    # Accepting and moving lock a booking and then its people. The other order would deadlock with them.
    await leaving.ahead(tx, id, lock=True)
    user = await tx.get(User, tables.users, id, lock=True)
    if user.erased_at:
        return

    addresses, names = await tx.outbox.known_as(tx.connection, user.email)
    billed_as = sa.select(tables.entries.c[user.role]).where(
        tables.entries.c.session_id.in_(_theirs(tables.sessions, id).with_only_columns(tables.sessions.c.id))
    )
    names |= {user.name, *await tx.connection.scalars(billed_as)}
    await mentions.remove(tx, user, NAME)
    blank = dict.fromkeys(("meeting_url", "password_hash", "email_verified_at"))
    nobody = {"name": NAME, "email": f"erased-{id}@erased.invalid", "timezone": "UTC", "active": False}
    await tx.update(User, tables.users, id, **nobody, **blank, folded_name=folded(NAME), erased_at=tx.now)
    # People write first names and much else that no search would find, so these go whole.
    for table in (tables.requests, tables.sessions):
        await tx.connection.execute(table.update().where(owned_by(table, id)).values(topic=""))
    addresses = await _forget_addresses(tx, user, addresses)

    # Only now, so that the mail which tells the others has no name in it.
    await leaving.call_off(tx, id, await leaving.ahead(tx, id, lock=True), "erased")
    for schedule in await tx.all(schedules.Subscription, _theirs(tables.report_schedules, id)):
        await schedules.delete(tx, schedule.id)
    await traces.remove(tx, names, addresses, NAME)
    await entries.forget(tx, id)


async def _forget_addresses(tx: Transaction, user: User, known: set[str]) -> set[str]:
    """With those that they had asked to change to. Returns all but any that is another member's by now."""
    asked = await tx.connection.scalars(
        sa.select(_t.email).where(_t.user_id == user.id, _t.email.is_not(None))
    )
    addresses = known | set(asked)
    taken = sa.select(tables.users.c.email).where(tables.users.c.email.in_(addresses))
    addresses -= set(await tx.connection.scalars(taken))
    for address in (user.email, *sorted(addresses - {user.email})):
        await tx.outbox.forget(tx.connection, address)
        for limit in (throttle.LINKS_TO_ADDRESS, throttle.GUESSES_AT_ADDRESS):
            await limit.forget(tx, address)
    signing_up = _t.user_id.is_(None) & _t.email.in_(addresses)
    await tx.connection.execute(tables.tokens.delete().where((_t.user_id == user.id) | signing_up))
    return addresses


async def _letter(tx: Transaction, row: Row) -> Letter:
    letter = Letter.model_validate(row)
    if row.body is None:
        return letter
    # A member may have thousands.
    await asyncio.sleep(0)
    try:
        parts = tx.outbox.templates.render(replace(unpack(row), secrets=None))
    except TemplateError:
        return letter.model_copy(update={"text": row.body})
    return letter.model_copy(update={"subject": parts.subject, "text": parts.text})


def _theirs(table: sa.Table, id: int) -> sa.Select[Any]:
    return table.select().where(owned_by(table, id)).order_by(table.c.id)
