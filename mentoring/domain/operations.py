"""The operators' log: who did what by which way in, and when.

It names members by id alone and keeps no free text of a form, so that it holds no secret and nothing
personal.
"""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar, cast

import sqlalchemy as sa
from pydantic import Field

from mentoring.currencies import major_units
from mentoring.domain.fields import Input, Keyword, OneLine, Record
from mentoring.domain.search import matching
from mentoring.domain.tables import operations, report_schedules, requests, sessions, users
from mentoring.domain.transaction import OWNER_COLUMNS, Page, Transaction
from scheduler.errors import storable

T = TypeVar("T")

Via = Annotated[Literal["dashboard", "api", "command"], Keyword]

_NOUNS = dict.fromkeys(("users", "links", "leaving", "personal_data"), "member") | {"sent_reports": "report"}
"""What the actions of a module act on, where its name does not say so."""
_IMPERSONAL = ("role", "currency", "reminders", "report", "cron")
_AMOUNTS = ("hourly_rate", "billed_amount")
_SUBJECT = re.compile(r"(?:member|session|request|schedule|report|month) [0-9-]+")
_ADDRESS = re.compile(r"\S+@\S*\w")


class Operation(Record):
    id: int
    at: datetime
    via: Via
    action: str = Field(description="As in `session.correct`.")
    subject: str = Field(description="As in `session 4` or `member 7`. It may be empty.")
    detail: str


class OperationPage(Page):
    via: Via | None = None
    subject: Annotated[str, Field(max_length=200), OneLine, Keyword] | None = Field(
        None, description="As in `session 4`, or parts of a member's name or address, for their bookings too."
    )


async def listing(tx: Transaction, page: OperationPage) -> list[Operation]:
    """List what operators have done."""
    query = _select(page.subject, page.via).where(operations.c.id > (page.after or 0))
    return await tx.all(Operation, query.order_by(operations.c.id).limit(page.limit))


async def latest(
    tx: Transaction,
    limit: int,
    before: int | None = None,
    *,
    subject: str | None = None,
    via: str | None = None,
) -> list[Operation]:
    query = _select(subject, via)
    if before is not None:
        query = query.where(operations.c.id < before)
    return await tx.all(Operation, query.order_by(operations.c.id.desc()).limit(limit))


async def record(
    tx: Transaction, via: Via, action: str, subject: str = "", detail: str = "", *, form: str | None = None
) -> int:
    """Returns the entry's id. Pass no member's name. An address is replaced by its member's id.

    `form` names one sending of a form, and is unique: a second one rolls its transaction back.
    """
    texts = {"subject": await _unaddressed(tx, subject), "detail": await _unaddressed(tx, detail)}
    entry = operations.insert().values(at=tx.now, via=via, action=action, form=form, **texts)
    return int((await tx.connection.execute(entry.returning(operations.c.id))).scalar_one())


def record_many(
    connection: sa.Connection, at: datetime, via: Via, action: str, details: dict[str, str]
) -> None:
    """An entry for each subject. The details must hold no name and no address."""
    if rows := [{"subject": subject, "detail": detail} for subject, detail in details.items()]:
        connection.execute(operations.insert().values(at=at, via=via, action=action), rows)


async def conclude(tx: Transaction, id: int, detail: str) -> None:
    """Say how work ended that took many transactions."""
    await tx.connection.execute(operations.update().filter_by(id=id).values(detail=detail))


async def perform(
    tx: Transaction, via: Via, action: Callable[..., Awaitable[T]], *arguments: Any, form: str | None = None
) -> T:
    """Take one of the domain's actions, and record it in the same transaction."""
    result = await action(replace(tx, via=via), *arguments)
    module = action.__module__.rpartition(".")[2]
    noun = _NOUNS.get(module, module.removesuffix("s"))
    id = next((each for each in arguments if isinstance(each, int)), getattr(result, "id", None))
    detail = ", ".join(
        _shown(given, getattr(result, "currency", None)) for given in arguments if isinstance(given, Input)
    )
    await record(tx, via, f"{noun}.{action.__name__}", f"{noun} {id}" if id else "", detail, form=form)
    return result


async def record_consequence(tx: Transaction, action: str, subject: str, cause: str) -> None:
    """What the action that is being performed does besides. A member's own action is not logged."""
    if tx.via:
        await record(tx, cast(Via, tx.via), action, subject, cause)


async def of_form(tx: Transaction, form: str) -> Operation | None:
    return next(iter(await tx.all(Operation, operations.select().filter_by(form=form))), None)


def _select(subject: str | None, via: str | None) -> sa.Select[*tuple[Any, ...]]:
    query = operations.select().where(operations.c.via == via if via else sa.true())
    if not (text := " ".join((subject or "").lower().replace("#", " ").split())):
        return query
    if _SUBJECT.fullmatch(text):
        return query.where(operations.c.subject == text)
    people = sa.select(users.c.id).where(matching(text)).cte()
    ids = sa.select(people.c.id)
    subjects = [sa.select("member " + sa.cast(people.c.id, sa.Text))]
    for noun, table in (("session ", sessions), ("request ", requests), ("schedule ", report_schedules)):
        theirs = sa.or_(*(table.c[name].in_(ids) for name in OWNER_COLUMNS if name in table.c))
        subjects.append(sa.select(noun + sa.cast(table.c.id, sa.Text)).where(theirs))
    return query.where(operations.c.subject.in_(sa.union_all(*subjects)))


def _shown(given: Input, currency: str | None) -> str:
    values = given.model_dump(mode="json", exclude_unset=True)
    for name in _AMOUNTS:
        if currency and values.get(name) is not None:
            values[name] = f"{major_units(values[name], currency):f} {currency}"
    return ", ".join(
        name if isinstance(getattr(given, name), str) and name not in _IMPERSONAL else f"{name}={value}"
        for name, value in values.items()
    )


async def _unaddressed(tx: Transaction, text: str) -> str:
    text = storable(text, 2_000)
    for address in sorted(set(_ADDRESS.findall(text)), key=len, reverse=True):
        id = await tx.connection.scalar(sa.select(users.c.id).filter_by(email=address.lower()))
        text = text.replace(address, f"member {id}" if id else "an address")
    return text
