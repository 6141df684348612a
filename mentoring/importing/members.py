"""Which of a file's members are new, and storing them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from mentoring.currencies import major_units
from mentoring.domain import operations
from mentoring.domain.accounts import links
from mentoring.domain.spelling import folded
from mentoring.domain.tables import users
from mentoring.importing.batches import Stored, slices, store
from mentoring.importing.cells.amounts import currency_of, minor_units
from mentoring.importing.faults import Faults
from mentoring.importing.options import Options
from mentoring.importing.outcome import Action
from mentoring.importing.people import DETAILS, by_address
from mentoring.importing.rows import MemberRow, Reading
from mentoring.importing.wording import Ask
from mentoring.transactions import Host
from scheduler.database import insert


class Member(NamedTuple):
    line: int
    action: Action
    email: str
    name: str
    role: str
    timezone: str
    hourly_rate: int | None
    currency: str
    meeting_url: str | None
    differs: tuple[str, ...] = ()
    """The columns in which the stored member is otherwise."""
    stored: Any = None

    def shown(self) -> dict[str, Any]:
        rate = None if self.hourly_rate is None else str(major_units(self.hourly_rate, self.currency))
        return {name: getattr(self, name) for name in self._fields if name != "stored"} | {
            "hourly_rate": rate
        }


async def plan(host: Host, reading: Reading, options: Options) -> list[Member]:
    rows, faults, notes = reading
    unpriced = unrated = 0
    members: list[Member] = []
    seen: dict[str, Member] = {}
    bad = {fault.line for fault in faults}
    no_currency = {fault.line for fault in faults if fault.column == "currency"}
    async for some in slices(rows):
        known = await by_address(host.context.database, (row.email for row in some))
        for row in some:
            member = None if row.line in no_currency else _judge(row, known.get(row.email), options, faults)
            if not member or row.line in bad:
                continue
            if (first := seen.setdefault(member.email, member)) is not member:
                if other := _differences(member, first):
                    fix = f"line {first.line} has this address with another {other[0]}; keep one of the two"
                    faults.add(row.line, "email", row.email, fix)
                member = member._replace(action="repeated", differs=())
            members.append(member)
            unrated += member.action == "add" and member.role == "mentor" and member.hourly_rate is None
            if member.action == "add" and member.hourly_rate and row.hourly_rate:
                unpriced += not (row.currency or options.currency or row.hourly_rate.sign.strip("$"))
    if unpriced:
        notes.append(f"Rates that name no currency ({unpriced:,}) are in USD. For another, {Ask.CURRENCY}.")
    if unrated:
        notes.append(f"Mentors without a rate ({unrated:,}) cannot be booked until they have one.")
    return members


async def carry_out(host: Host, members: list[Member], options: Options, via: operations.Via) -> set[int]:
    def put(some: Sequence[Member], connection: sa.Connection) -> Stored:
        return _put(connection, some, host.context.clock.now(), via)

    due = [member for member in members if member.action in ("add", "update")]
    return await store(host, due, put, links.invite if options.mail else None)


def _judge(row: MemberRow, stored: Any, options: Options, faults: Faults) -> Member | None:
    """An empty cell means the stored member's value, and for a new member the default."""
    usual = stored.currency if stored else options.currency or "USD"
    currency, rate = row.currency or usual, stored.hourly_rate if stored else None
    if row.hourly_rate:
        try:
            currency = row.currency or options.currency or currency_of(row.hourly_rate.sign, usual)
            rate = minor_units(row.hourly_rate, currency)
        except ValueError as error:
            faults.add(row.line, "hourly_rate", row.typed_rate, str(error))
            return None
    zone = row.timezone or (stored.timezone if stored else options.timezone or "UTC")
    link = row.meeting_url or (stored.meeting_url if stored else None)
    member = Member(row.line, "add", row.email, row.name, row.role, zone, rate, currency, link)
    if not stored:
        return member
    differs = _differences(member, stored)
    if stored.email != row.email:
        return member._replace(action="differs", differs=("email", *differs))
    if options.update and row.role and "role" in differs:
        faults.add(row.line, "role", row.role, f"this member is a {stored.role}; change a role on their page")
    if options.update and "currency" in differs and rate and not row.typed_rate:
        faults.add(row.line, "hourly_rate", "", f"the stored rate is in {usual}; give the rate in {currency}")
    action: Action = "unchanged" if not differs else "update" if options.update else "differs"
    return member._replace(action=action, differs=differs, stored=stored)


def _differences(member: Member, other: Any) -> tuple[str, ...]:
    return tuple(name for name in DETAILS if getattr(member, name) != getattr(other, name))


def _put(connection: sa.Connection, members: Sequence[Member], now: datetime, via: operations.Via) -> Stored:
    new, changes = [], defaultdict(list)
    for member in members:
        if member.action == "add":
            new.append({name: getattr(member, name) for name in ("email", *DETAILS)} | {"created_at": now})
        else:
            values = {name: getattr(member, name) for name in member.differs}
            if "name" in values:
                values["folded_name"] = folded(member.name)
            changes[member.differs].append(values | {"whose": member.email})
    for alike in changes.values():
        connection.execute(users.update().where(users.c.email == sa.bindparam("whose")), alike)
    changed = [member for member in members if member.action == "update"]
    logged = {f"member {member.stored.id}": _change(member) for member in changed}
    operations.record_many(connection, now, via, "member.update", logged)
    # Someone may have signed up since the file was checked.
    adding = insert(connection, users).on_conflict_do_nothing().returning(users.c.email, users.c.id)
    added = {user.email: user.id for user in connection.execute(adding, new)} if new else {}
    lines = [member.line for member in members if member.action == "update" or member.email in added]
    return Stored(lines, list(added.values()))


def _change(member: Member) -> str:
    """For the operators' log, which keeps nothing personal."""

    def rate(of: Any) -> str:
        return (
            "none"
            if of.hourly_rate is None
            else f"{major_units(of.hourly_rate, of.currency):f} {of.currency}"
        )

    words = {
        "hourly_rate": f"hourly rate from {rate(member.stored)} to {rate(member)}",
        "currency": f"currency from {member.stored.currency} to {member.currency}",
        "timezone": "time zone",
        "meeting_url": "meeting link",
    }
    return f"By an import: {', '.join(words.get(name, name) for name in member.differs)}"
