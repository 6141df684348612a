"""From a file to clean rows. It needs no database, so the server can leave it to another process."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache, partial
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from mentoring.domain.bookings import NewBooking
from mentoring.domain.fields import Currency, Email, Link, Name, Role
from mentoring.errors import Refusal
from mentoring.importing.cells import times
from mentoring.importing.cells.amounts import Amount, Amounts, currency_of
from mentoring.importing.cells.lengths import length
from mentoring.importing.cells.zones import zone_name
from mentoring.importing.faults import Faults
from mentoring.importing.layouts import layouts
from mentoring.importing.options import Options
from mentoring.importing.sheets.header import key
from mentoring.importing.sheets.table import Table, load
from mentoring.importing.wording import Ask

_NO = "no|n|false|0|nein|falsch|non|faux"
_YES = "yes|y|true|1|x|ja|wahr|oui|vrai"
_GONE = re.compile(
    f"{_NO}|ina[ck]ti(?:ve?|f)|deactivated|disabled|suspended|blocked|archived|deleted|left|former"
)
_CANCELLED = re.compile("cancell?ed|declined|deleted|abgesagt|storniert|annulee?|cancelad[ao]")
_HELD = re.compile(
    "scheduled|booked|confirmed|accepted|active|upcoming|planned|completed?|done|held|attended"
)
_PLAIN_ADDRESS = re.compile(r"[a-z0-9_+-]{1,30}(?:\.[a-z0-9_+-]{1,30})?@([a-z0-9.-]{1,100})")


class MemberRow(NamedTuple):
    """None is an empty or bad cell."""

    line: int
    email: str
    name: str
    role: str
    timezone: str | None
    hourly_rate: Amount | None
    currency: str | None
    meeting_url: str | None
    typed_rate: str


class SessionRow(NamedTuple):
    line: int
    mentor: str | None
    mentee: str | None
    starts_at: datetime | None
    minutes: int | None
    topic: str | None
    timezone: str | None
    typed_start: str
    ends_at: datetime | None = None
    cancelled: bool = False


class Reading(NamedTuple):
    """The bad rows are among the rows, so that their other cells are checked too."""

    rows: list[Any]
    faults: Faults
    notes: list[str]


def read(content: bytes, options: Options) -> Reading:
    table = load(content, layouts(options), options)
    rows = _members if options.kind == "members" else _sessions
    return Reading(rows(table, options), table.faults, table.notes)


def _members(table: Table, options: Options) -> list[Any]:
    _join_names(table)
    table.read("active", _check_active)
    # A dash without a currency's sign is how people write "none".
    table.cells["hourly_rate"] = [
        text if text.strip("-\u2013\u2014") else "" for text in table.column("hourly_rate")
    ]
    amounts = Amounts(table.column("hourly_rate"), options.decimal, table.units.get("hourly_rate", ""))
    code = _validator(Currency)

    def currency(text: str) -> Any:
        return (
            code(text) if len(text) > 10 or text.isalpha() else currency_of(text, options.currency or "USD")
        )

    role_of = _validator(Role)
    no_role = None if options.role else f"write mentor or mentee, or {Ask.ROLE}"
    columns = (
        table.read("email", _address_reader(), if_empty="give the member's mail address"),
        table.read("name", _validator(Name), if_empty="give the member's name"),
        [
            role or options.role
            for role in table.read("role", lambda text: role_of(key(text)), if_empty=no_role)
        ],
        table.read("timezone", zone_name),
        table.read("hourly_rate", amounts.read),
        table.read("currency", currency),
        table.read("meeting_url", _validator(Link)),
        map(str, table.column("hourly_rate")),
    )
    return list(map(MemberRow, table.lines, *columns))


def _join_names(table: Table) -> None:
    """Beside a first name, `Name` may be the surname, and beside a surname the first name."""
    halves = [half for half in ("first_name", "last_name") if any(table.column(half))]
    if not halves:
        return
    both = [
        (set(part.lower().split()), set(name.lower().replace(",", " ").split()))
        for half in halves
        for part, name in zip(table.column(half), table.column("name"), strict=True)
        if part and name
    ]
    if both and (len(halves) == 2 or 2 * sum(bool(part & name) for part, name in both) >= len(both)):
        table.combine("name", ["name", "first_name", "last_name"], lambda name, *rest: name or _spaced(*rest))
    else:
        first, last = (half if half in halves else "name" for half in ("first_name", "last_name"))
        table.combine("name", [first, "middle_name", last], _spaced)


def _spaced(*parts: str) -> str:
    return " ".join(filter(None, parts))


def _check_active(text: str) -> None:
    if _GONE.fullmatch(key(text)):
        raise ValueError(
            f"an import cannot deactivate a member; remove the row, or to leave the column out, {Ask.IGNORE}"
        )


def _sessions(table: Table, options: Options) -> list[Any]:
    _join_times(table)
    units = [table.units.get(name, "") for name in ("starts_at", "date", "time")]
    end_units = [table.units.get(name, "") for name in ("ends_at", "end_date")]
    starts = times.Times(table.column("starts_at"), options.dates, *units, day_0=table.day_0)
    address = _address_reader()
    topic = NewBooking.model_fields["topic"].rebuild_annotation()
    columns = (
        table.read("mentor", address, if_empty="give the mentor's mail address"),
        table.read("mentee", address, if_empty="give the mentee's mail address"),
        table.read("starts_at", starts.read, if_empty="give a date and time, as in 2027-03-04 15:00"),
        table.read("minutes", partial(length, heading=table.headings.get("minutes", ""))),
        table.read("topic", _validator(topic)),
        table.read("timezone", zone_name),
        map(str, table.column("starts_at")),
    )
    ends: list[datetime | None] = [None] * len(table.lines)
    if "ends_at" in table.cells:
        column = table.column("starts_at") + table.column("ends_at")
        reader = times.Times(
            column, options.dates, *filter(None, end_units) if any(end_units) else units, day_0=table.day_0
        )
        ends = _ends(table, reader, columns[2])
    marks = table.read("status", _is_cancelled), table.read("cancelled", _is_yes)
    return list(map(SessionRow, table.lines, *columns, ends, map(any, zip(*marks, strict=True))))


def _join_times(table: Table) -> None:
    """`Start` may hold the whole start, or the time beside `Date`, or the date beside `Time`."""
    join = partial(times.join, day_0=table.day_0)

    def start(whole: str, day: str, clock: str) -> str:
        if day and times.is_time_of_day(whole):
            return join(day, whole)
        if whole and not (clock and times.is_day(whole)):
            return whole
        return join(whole or day, clock) if "time" in table.cells else day

    # Beside a start that has its time already, `Time` may be how long it took.
    timed = (times.is_time_of_day(whole) or not times.is_day(whole) for whole in table.column("starts_at"))
    if any(table.column("time")) and all(timed) and not {"minutes", "ends_at"} & table.cells.keys():
        raise Refusal(
            f"the start has its time without the column {table.headings['time']!r}: if that holds the "
            f"length, rename it to minutes. If not, remove it, or {Ask.IGNORE}"
        )
    if {"date", "time"} & table.cells.keys():
        table.combine("starts_at", ["starts_at", "date", "time"], start)
    if "end_date" in table.cells:
        table.combine("ends_at", ["end_date", "ends_at"], join)


def _ends(table: Table, reader: times.Times, starts: list[datetime | None]) -> list[datetime | None]:
    ends: list[datetime | None] = []
    for line, text, start in zip(table.lines, table.read("ends_at", lambda text: text), starts, strict=True):
        try:
            ends.append(reader.end(text, start) if text and start else None)
        except ValueError as error:
            table.faults.add(line, "ends_at", text, str(error))
            ends.append(None)
    return ends


def _is_cancelled(status: str) -> bool:
    if not (cancelled := bool(_CANCELLED.fullmatch(key(status)))) and not _HELD.fullmatch(key(status)):
        raise ValueError(f"write confirmed, completed or cancelled; or to leave the column out, {Ask.IGNORE}")
    return cancelled


def _is_yes(text: str) -> bool:
    if not re.fullmatch(f"{_YES}|{_NO}", text.lower()):
        raise ValueError("write yes or no")
    return bool(re.fullmatch(_YES, text.lower()))


def _validator(kind: Any) -> Callable[[str], Any]:
    validate = TypeAdapter(kind).validate_python
    return lambda text: validate(str(text))


def _address_reader() -> Callable[[str], str]:
    validate = _validator(Email)
    # Nearly all of the library's time goes into the domain, which most rows share.
    at_domain = lru_cache(maxsize=None)(lambda domain: validate(f"a@{domain}")[1:])

    def address(text: str) -> str:
        text = text.lower().removeprefix("mailto:")
        if "@" not in text:
            raise ValueError("use a mail address, as in ada@example.com")
        plain = _PLAIN_ADDRESS.fullmatch(text)
        return str(text.partition("@")[0] + at_domain(plain[1]) if plain else validate(text))

    return address
