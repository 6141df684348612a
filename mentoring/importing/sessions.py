"""Which of a file's sessions are new and free, and storing them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from mentoring.domain import sessions as domain
from mentoring.domain.bookings import MINUTE
from mentoring.domain.operations import Via
from mentoring.domain.tables import sessions, users
from mentoring.domain.transaction import Transaction, locked
from mentoring.errors import Refusal
from mentoring.importing.batches import Stored, slices, store
from mentoring.importing.cells.lengths import checked
from mentoring.importing.cells.times import instant
from mentoring.importing.clashes import ROLES, Session, against_file, against_stored
from mentoring.importing.faults import Faults
from mentoring.importing.options import Options
from mentoring.importing.outcome import Action
from mentoring.importing.people import by_address
from mentoring.importing.rows import Reading, SessionRow
from mentoring.importing.wording import Ask
from mentoring.transactions import Host
from scheduler.database.sql import among

_s, _u = sessions.c, users.c
_TERMS = locked(sa.select(*_u["id", "hourly_rate", "currency"]).where(among(_u.id, "ids")).order_by(_u.id))
_STATUS = {"history": "completed", "unattended": "unattended", "skip": "-"}
# With no time of billing it is in no month and no report, and no job looks at a completed session.
_NO_BILL = {"billed_minutes": 0, "billed_amount": 0}


async def plan(host: Host, reading: Reading, options: Options) -> list[Session]:
    rows, faults, _ = reading
    database, now, bad = host.context.database, host.context.clock.now(), {fault.line for fault in faults}
    wanted: list[Session] = []
    async for some in slices(rows):
        people = await by_address(database, (email for row in some for email in (row.mentor, row.mentee)))
        for row in some:
            if _are_members(row, people, faults) and row.line not in bad:
                wanted += filter(None, [_resolve(row, people, options, now, faults)])
    # In the order of time, a slice meets few stored sessions, and a clash is with a person's latest row.
    wanted.sort(key=lambda session: session.starts_at)
    planned: list[Session] = []
    seen: dict[tuple[int, int, datetime], Session] = {}
    latest: dict[int, Session] = {}
    async for part in slices(wanted):
        async with database.read() as connection:
            judged = await connection.run_sync(against_stored, part, faults)
        planned += [against_file(session, seen, latest, faults) for session in judged]
    return sorted(planned, key=lambda session: session.row.line)


async def carry_out(host: Host, planned: list[Session], options: Options, via: Via) -> set[int]:
    def put(some: Sequence[Session], connection: sa.Connection) -> Stored:
        return _put(connection, some, host.context.clock.now())

    due = sorted((each for each in planned if each.action == "add"), key=lambda each: each.starts_at)
    return await store(host, due, put, _confirm if options.mail else None)


def _are_members(row: SessionRow, people: dict[str, Any], faults: Faults) -> bool:
    before = len(faults)
    for role, email in zip(ROLES, (row.mentor, row.mentee), strict=True):
        if email and email not in people:
            faults.add(
                row.line, role, email, "no member has this address; mend it, or import the members first"
            )
        elif email and people[email].role != role:
            faults.add(row.line, role, email, f"this member is a {people[email].role}; name a {role}")
    return len(faults) == before


def _resolve(row: SessionRow, people: Any, options: Options, now: datetime, faults: Faults) -> Session | None:
    assert row.starts_at
    mentor, mentee, local = people[row.mentor], people[row.mentee], row.starts_at
    try:
        if not local.tzinfo:
            zone = row.timezone or options.timezone
            if not zone and mentor.timezone != mentee.timezone:
                raise ValueError(
                    f"it could be in {mentor.timezone} or {mentee.timezone}, where the two live; fill in "
                    f"the timezone column, or {Ask.TIMEZONE}"
                )
            local = local.replace(tzinfo=ZoneInfo(zone or mentor.timezone))
        start = instant(local)
    except ValueError as error:
        faults.add(row.line, "starts_at", row.typed_start, str(error))
        return None
    assert local.tzinfo
    if row.ends_at:
        try:
            row = row._replace(minutes=_minutes(row, local))
        except ValueError as error:
            faults.add(row.line, "ends_at", f"{row.ends_at:%Y-%m-%d %H:%M}", str(error))
            return None
    status = "cancelled" if row.cancelled else "scheduled" if start > now else _STATUS[options.past]
    action: Action = "cancelled" if row.cancelled else "skip" if status == "-" else "add"
    return Session(
        row, action, mentor.id, mentee.id, start, local.tzinfo, row.minutes or 60, row.topic or "", status
    )


def _minutes(row: SessionRow, start: datetime) -> int:
    assert row.ends_at
    end = row.ends_at.replace(tzinfo=row.ends_at.tzinfo or start.tzinfo)
    minutes = checked((instant(end) - instant(start)) / MINUTE)
    if row.minutes not in (None, minutes):
        raise ValueError(
            f"it is {minutes} minutes after the start, but the length is {row.minutes}; mend one"
        )
    return minutes


def _put(connection: sa.Connection, some: Sequence[Session], now: datetime) -> Stored:
    # Bookings take turns on their people's rows, so what is free now stays free until the commit.
    ids = {id for each in some for id in (each.mentor_id, each.mentee_id)}
    terms = {user.id: user for user in connection.execute(_TERMS, {"ids": ids})}
    judged = against_stored(connection, some, faults := Faults())
    if faults:
        raise Refusal(
            f"the import stopped part of the way, as things changed meanwhile: {faults[0]}. Mend that and "
            "import the file again, which adds only the rest"
        )
    new = [
        {
            name: getattr(each, name)
            for name in ("mentor_id", "mentee_id", "starts_at", "minutes", "topic", "status")
        }
        | {name: getattr(terms[each.mentor_id], name) for name in ("hourly_rate", "currency")}
        | (_NO_BILL if each.status == "completed" else dict.fromkeys(_NO_BILL))
        | {"imported_start": each.starts_at, "created_at": now}
        for each in judged
        if each.action == "add"
    ]
    added = connection.execute(sessions.insert().returning(_s.id, _s.status), new).all() if new else []
    lines = [each.line for each in judged if each.action == "add"]
    return Stored(lines, [id for id, status in added if status == "scheduled"])


async def _confirm(tx: Transaction, id: int) -> None:
    session = await domain.get(tx, id)
    await domain.announce(tx, session, session.both, "session_confirmed")
