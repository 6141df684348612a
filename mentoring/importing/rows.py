"""From a file to clean rows. It needs no database, so the server can leave it to another process."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache, partial
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from mentoring.domain.bookings import NewBooking
from mentoring.domain.fields import Currency, Email, Link, Name, Role
from mentoring.importing import times
from mentoring.importing.amounts import Amount, Amounts, currency_of
from mentoring.importing.faults import Faults
from mentoring.importing.options import Options
from mentoring.importing.table import Layout, Table, load
from mentoring.importing.zones import zone_name

_ZONE = "timezone tz zone"
MEMBERS = Layout(
    {
        "email": "email emailaddress mail",
        "name": "name fullname displayname",
        "role": "role",
        "timezone": _ZONE,
        "hourly_rate": "hourlyrate rateperhour rate",
        "currency": "currency currencycode",
        "meeting_url": "meetingurl meetinglink",
        "first_name": "firstname givenname",
        "last_name": "lastname surname familyname",
    },
    ("email", "name", "role"),
    {"name": ("first_name", "last_name")},
)
SESSIONS = Layout(
    {
        "mentor": "mentoremail mentor",
        "mentee": "menteeemail mentee",
        "starts_at": "startsat startat starts start datetime",
        "minutes": "minutes durationminutes duration length",
        "topic": "topic subject",
        "timezone": _ZONE,
        "date": "date startdate",
        "time": "time starttime",
    },
    ("mentor", "mentee", "starts_at"),
    {"starts_at": ("date", "time")},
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


class Reading(NamedTuple):
    """The bad rows are among the rows, so that their other cells are checked too."""

    rows: list[Any]
    faults: Faults
    notes: list[str]


def read(content: bytes, options: Options) -> Reading:
    layout, rows = (MEMBERS, _members) if options.kind == "members" else (SESSIONS, _sessions)
    if options.role:
        layout = layout._replace(required=tuple(name for name in layout.required if name != "role"))
    table = load(content, layout, options)
    return Reading(rows(table, options), table.faults, table.notes)


def _members(table: Table, options: Options) -> list[Any]:
    amounts = Amounts(table.column("hourly_rate"), options.decimal, table.units.get("hourly_rate", ""))
    code = _validator(Currency)

    def currency(text: str) -> Any:
        return (
            code(text) if len(text) > 10 or text.isalpha() else currency_of(text, options.currency or "USD")
        )

    no_role = None if options.role else "write mentor or mentee, or give such rows one --role"
    columns = (
        table.read("email", _address_reader(), if_empty="give the member's mail address"),
        table.read("name", _validator(Name), if_empty="give the member's name"),
        [role or options.role for role in table.read("role", _validator(Role), if_empty=no_role)],
        table.read("timezone", zone_name),
        table.read("hourly_rate", amounts.read),
        table.read("currency", currency),
        table.read("meeting_url", _validator(Link)),
        map(str, table.column("hourly_rate")),
    )
    return list(map(MemberRow, table.lines, *columns))


def _sessions(table: Table, options: Options) -> list[Any]:
    starts = times.Times(table.column("starts_at"), options.dates, table.units.get("starts_at", ""))
    address = _address_reader()
    topic = NewBooking.model_fields["topic"].rebuild_annotation()
    columns = (
        table.read("mentor", address, if_empty="give the mentor's mail address"),
        table.read("mentee", address, if_empty="give the mentee's mail address"),
        table.read("starts_at", starts.read, if_empty="give a date and time, as in 2027-03-04 15:00"),
        table.read("minutes", partial(times.length, unit=table.units.get("minutes", ""))),
        table.read("topic", _validator(topic)),
        table.read("timezone", zone_name),
        map(str, table.column("starts_at")),
    )
    return list(map(SessionRow, table.lines, *columns))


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
