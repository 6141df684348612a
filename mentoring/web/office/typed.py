"""What an operator types into a form or a command, in the form that the domain takes."""

import re
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from mentoring.currencies import exponent, major_units
from mentoring.domain import finding
from mentoring.domain.accounts.users import NewUser, User, UserChange
from mentoring.domain.bookings import NewBooking
from mentoring.domain.fields import YEARS, Input, Zone
from mentoring.domain.refusals import Invalid
from mentoring.domain.search import LONGEST
from mentoring.domain.sessions import Correction, Move, Session
from mentoring.domain.transaction import Transaction
from mentoring.web.account.typed import currency_code, instant
from scheduler.errors import storable

Typed = Mapping[str, Any]
"""Texts by the names of the domain's fields. What was not given is absent."""


class _Zoned(Input):
    timezone: Zone


def amount(minor: int, currency: str) -> str:
    return f"{major_units(minor, currency):,f} {currency}"


def zone(name: str) -> ZoneInfo:
    return ZoneInfo(_Zoned.parse({"timezone": name}).timezone)


def new_member(typed: Typed) -> NewUser:
    values = _filled(typed, NewUser)
    if "hourly_rate" in values:
        currency = values.get("currency", NewUser.model_fields["currency"].default)
        values["hourly_rate"] = _minor_units("hourly_rate", values["hourly_rate"], currency)
    return NewUser.parse(values)


def member_change(typed: Typed, user: User) -> UserChange:
    """Only what differs from the member as they are."""
    values = {name: value for name, value in typed.items() if name in UserChange.model_fields}
    if "hourly_rate" in values:
        rate, currency = values["hourly_rate"].strip(), values.get("currency", user.currency)
        values["hourly_rate"] = _minor_units("hourly_rate", rate, currency) if rate else None
    given = UserChange.parse(values).given()
    changed = {name for name, value in given.items() if value != getattr(user, name)}
    if changed & {"currency", "role"}:
        changed.add("hourly_rate")
    return UserChange.parse({name: value for name, value in given.items() if name in changed})


async def booking(tx: Transaction, typed: Typed) -> NewBooking:
    values = _filled(typed, NewBooking) | {"starts_at": _start(typed)}
    for role in ("mentor", "mentee"):
        values[f"{role}_id"] = (await finding.member(tx, typed.get(role, ""), role, role)).id
    return NewBooking.parse(values)


def move(typed: Typed) -> Move:
    return Move.parse({"starts_at": _start(typed)})


def correction(typed: Typed, session: Session) -> Correction:
    values = _filled(typed, Correction)
    if ("billed_minutes" in values) == ("billed_amount" in values):
        raise Invalid(billed_minutes="give the minutes or else the amount, and only one of the two")
    if "billed_amount" in values:
        values["billed_amount"] = _minor_units("billed_amount", values["billed_amount"], session.currency)
    return Correction.parse(values)


def wanted(typed: Typed, where: ZoneInfo) -> finding.Wanted:
    """`from` and `to` are days in that zone, both included."""
    return finding.Wanted(
        member=storable(typed.get("member", "").strip(), LONGEST),
        topic=storable(typed.get("topic", "").strip(), LONGEST),
        status=typed.get("status"),
        since=_midnight(typed, "from", where),
        until=_midnight(typed, "to", where, days_on=1),
        after=typed.get("after"),
    )


def _filled(typed: Typed, model: type[Input]) -> dict[str, Any]:
    return {name: value for name, value in typed.items() if name in model.model_fields and str(value).strip()}


def _minor_units(field: str, text: str, currency: str) -> int:
    """As a spreadsheet's cell is read, so that `90,50` will do, and so will what a page has shown."""
    from mentoring.importing.cells import amounts

    text, currency = " ".join(text.split()), currency_code(currency)
    # Three decimals after a point are no thousands where the currency has that many.
    mark = "point" if exponent(currency) > 2 and "," not in text else None
    try:
        return amounts.minor_units(amounts.Amounts([text], mark).read(text), currency)
    except ValueError as error:
        cause = re.split("[,;] and the column|, this row's", str(error))[0]
        advice = "" if cause == str(error) else "; write the figure alone, with no thousands separator"
        raise Invalid(**{field: f"{text[:80]!r} will not do: {cause}{advice}"}) from None


def _start(typed: Typed) -> str:
    start = instant(typed.get("starts_at", ""), zone(typed.get("timezone") or "UTC"))
    if not typed.get("timezone") and isinstance(start.tzinfo, ZoneInfo):
        raise Invalid(
            timezone=f"{typed['starts_at'][:80]!r} has no offset; name a zone, such as Europe/Paris"
        )
    return start.isoformat()


def _midnight(typed: Typed, field: str, where: ZoneInfo, days_on: int = 0) -> datetime | None:
    if not (text := typed.get(field, "").strip()):
        return None
    try:
        day = date.fromisoformat(text)
    except ValueError:
        day = date.min
    if day.year not in YEARS:
        raise Invalid(**{field: f"{text[:80]!r} is no day from 2000 to 2199; write it as in 2026-03-06"})
    return datetime.combine(day + timedelta(days=days_on), time(), where)
