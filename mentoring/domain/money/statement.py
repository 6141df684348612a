"""A month's statement: the entries made in it, one by one or added up for each mentor or mentee.

Months are UTC's. Reading one that has ended closes it: from then on the ledger puts an entry that is dated
in it, by a clock that has stepped back or a transaction that began before midnight, into the next open one.
"""

import csv
import io
import re
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import AfterValidator, Field

from mentoring.currencies import major_units
from mentoring.domain.fields import YEARS, Input, Keyword, OneLine
from mentoring.domain.money.entries import SUMS, Total, hold_still
from mentoring.domain.tables import closed_months, entries, operations
from scheduler import Database, Scheduler
from scheduler.database import insert

BATCH = 1000
"""Rows, or people, that are read and written at a time."""

Side = Literal["mentor", "mentee"]

_e = entries.c
_ENTRY_COLUMNS = (
    *("made_at", "kind", "session_id", "starts_at"),
    *("mentor_id", "mentor", "mentor_email", "mentee_id", "mentee", "mentee_email"),
    *("topic", "minutes", "amount", "currency", "reason"),
)
# After a semicolon too, since that is where a spreadsheet in much of Europe starts a new cell.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


def _month(text: str) -> str:
    for spelling in ("%Y %m", "%m %Y", "%B %Y", "%b %Y"):
        with suppress(ValueError):
            first = datetime.strptime(re.sub("[-/.]", " ", text), spelling).replace(tzinfo=UTC)
            if first.year in YEARS:
                return month_of(first)
    raise ValueError(f"write a month of the years {YEARS[0]} to {YEARS[-1]}, as in 2027-01")


class Statement(Input):
    month: Annotated[str, Field(max_length=40, description="As in 2027-01."), OneLine, AfterValidator(_month)]
    by: Annotated[Literal["session", "mentor", "mentee"], Keyword] = "session"

    @property
    def file_name(self) -> str:
        return f"statement-{self.month}-by-{self.by}.csv"


class PersonTotal(Total):
    user_id: int
    name: str
    email: str


def month_of(instant: datetime) -> str:
    return f"{instant.astimezone(UTC):%Y-%m}"


async def close(scheduler: Scheduler, month: str, now: datetime, via: str | None = None) -> bool:
    """Close a month if it has ended, and say whether it is closed. Call it before showing its figures.

    With `via`, the way by which the operator asked, the closing is in the operators' log.
    """
    database = scheduler.database
    async with database.read() as connection:
        if await connection.scalar(sa.select(sa.exists().where(closed_months.c.month == month))):
            return True
        # A clock that is years ahead must not close the present month.
        doubt = await scheduler.date_in_doubt(connection=connection)
    if doubt or month >= month_of(now):
        return False
    following = date.fromisoformat(f"{month}-01") + timedelta(days=31)
    async with database.write() as connection:
        await hold_still(connection)
        closing = insert(connection, closed_months).on_conflict_do_nothing()
        closing = closing.values(month=month, next_month=f"{following:%Y-%m}", closed_at=now)
        if (await connection.execute(closing)).rowcount and via:
            logged = {"action": "month.close", "subject": f"month {month}", "detail": ""}
            await connection.execute(operations.insert().values(at=now, via=via, **logged))
    return True


async def totals(database: Database, month: str) -> list[Total]:
    """The whole month, for each currency."""
    query = sa.select(_e.currency, *SUMS).where(_e.month == month).group_by(_e.currency)
    return [Total.model_validate(row) for row in await _rows(database, query.order_by(_e.currency))]


async def people(
    database: Database, month: str, side: Side, after: int = 0, limit: int = BATCH
) -> list[PersonTotal]:
    """The next `limit` people after a user id, with a row for each of their currencies."""
    rows = await _rows(database, _people(side), month=month, after=after, limit=limit)
    return [PersonTotal.model_validate(row) for row in rows]


async def as_csv(
    scheduler: Scheduler, statement: Statement, now: datetime, via: str | None = None
) -> AsyncIterator[str]:
    """Close the month if it has ended, and give its CSV piece by piece. No connection is held in between."""
    await close(scheduler, statement.month, now, via)
    if statement.by == "session":
        return _entries_csv(scheduler.database, statement.month)
    return _people_csv(scheduler.database, statement.month, statement.by)


async def _entries_csv(database: Database, month: str) -> AsyncIterator[str]:
    yield _lines([("entry_id", *_ENTRY_COLUMNS)])
    # Making datetimes of the instants, only to print them, is slow.
    raw = [sa.type_coerce(c, sa.BigInteger) if c.name.endswith("_at") else c for c in _e[_ENTRY_COLUMNS]]
    query = sa.select(_e.id, *raw).where(_e.month == month).order_by(_e.id).limit(BATCH)
    after = 0
    while rows := await _rows(database, query.where(_e.id > after)):
        yield _lines(map(_entry_line, rows))
        after = rows[-1].id


async def _people_csv(database: Database, month: str, side: Side) -> AsyncIterator[str]:
    yield _lines([(f"{side}_id", side, f"{side}_email", "sessions", "minutes", "amount", "currency")])
    after = 0
    while rows := await _rows(database, _people(side), month=month, after=after, limit=BATCH):
        yield _lines(
            (id, _text(name), _text(email), sessions, minutes, major_units(amount, currency), currency)
            for id, name, email, currency, sessions, minutes, amount in rows
        )
        after = rows[-1].user_id


@cache
def _people(side: Side) -> sa.Select[Any]:
    who, last = _e[f"{side}_id"], entries.alias()
    later = (_e.month == sa.bindparam("month"), who > sa.bindparam("after"))
    page = sa.select(who).where(*later).group_by(who).order_by(who).limit(sa.bindparam("limit")).subquery()
    sums = (
        sa.select(who.label("user_id"), sa.func.max(_e.id).label("last"), _e.currency, *SUMS)
        .where(*later, who <= sa.select(sa.func.max(page.c[0])).scalar_subquery())
        .group_by(who, _e.currency)
        .subquery()
    )
    named = last.c[side].label("name"), last.c[f"{side}_email"].label("email")
    return (
        sa.select(sums.c.user_id, *named, *sums.c["currency", "sessions", "minutes", "amount"])
        .join_from(sums, last, last.c.id == sums.c.last)
        .order_by(sums.c.user_id, sums.c.currency)
    )


async def _rows(database: Database, query: sa.Select[Any], **values: object) -> Sequence[Any]:
    async with database.read() as connection:
        return (await connection.execute(query, values)).all()


def _entry_line(row: Sequence[Any]) -> tuple[object, ...]:
    id, made_at, kind, session_id, starts_at, *people, topic, minutes, amount, currency, reason = row
    mentor_id, mentor, mentor_email, mentee_id, mentee, mentee_email = people
    return (
        *(id, _time(made_at), kind, session_id, _time(starts_at)),
        *(mentor_id, _text(mentor), _text(mentor_email), mentee_id, _text(mentee), _text(mentee_email)),
        *(_text(topic), minutes, major_units(amount, currency), currency, _text(reason)),
    )


def _time(micros: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(micros // 1_000_000))


def _text(typed: str) -> str:
    """An apostrophe keeps a spreadsheet from running what a user typed."""
    if not typed or (typed[0].isalnum() and ";" not in typed and typed.isprintable()):
        return typed
    return _FORMULA.sub(r"\1'", typed)


def _lines(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()
