"""Which of a file's sessions are new and free, and storing them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from mentoring.domain import sessions as domain
from mentoring.domain.bookings import LONGEST, MINUTE
from mentoring.domain.tables import sessions, users
from mentoring.domain.transaction import Transaction, locked
from mentoring.errors import Refusal
from mentoring.importing.batches import slices, store
from mentoring.importing.faults import Faults
from mentoring.importing.options import Options
from mentoring.importing.outcome import Action
from mentoring.importing.rows import SessionRow
from mentoring.importing.times import instant
from mentoring.transactions import Host
from scheduler.store.sql import among

ROLES = ("mentor", "mentee")
_s, _u = sessions.c, users.c
_PEOPLE = sa.select(*_u["id", "email", "role", "active", "timezone"]).where(among(_u.email, "emails"))
_INACTIVE = sa.select(_u.id).where(among(_u.id, "ids"), ~_u.active)
_TERMS = locked(sa.select(*_u["id", "hourly_rate", "currency"]).where(among(_u.id, "ids")).order_by(_u.id))
_NEARBY = sa.union_all(
    *(
        sa.select(
            *_s["id", "mentor_id", "mentee_id", "starts_at", "imported_start", "minutes", "topic", "status"]
        )
        .where(among(_s[f"{role}_id"], f"{role}s"))
        .where(_s[start].between(sa.bindparam("since"), sa.bindparam("until")))
        for role, start in (("mentor", "starts_at"), ("mentee", "starts_at"), ("mentor", "imported_start"))
    )
)
_STATUS = {"history": "completed", "unattended": "unattended", "skip": "-"}
# With no time of billing it is in no month and no report, and no job looks at a completed session.
_NO_BILL = {"billed_minutes": 0, "billed_amount": 0}


class Session(NamedTuple):
    row: SessionRow
    action: Action
    mentor_id: int
    mentee_id: int
    starts_at: datetime
    minutes: int
    topic: str
    status: str
    differs: tuple[str, ...] = ()

    @property
    def line(self) -> int:
        return self.row.line

    @property
    def ends_at(self) -> datetime:
        return self.starts_at + self.minutes * MINUTE

    @property
    def needs(self) -> dict[str, int]:
        """Who must be free. As with the admin's other records, a mentee's past may overlap."""
        mentee = {"mentee": self.mentee_id} if self.status == "scheduled" else {}
        return {"mentor": self.mentor_id} | mentee

    def shown(self) -> dict[str, Any]:
        people = {"mentor": self.row.mentor, "mentee": self.row.mentee}
        rest = {name: getattr(self, name) for name in ("starts_at", "minutes", "topic", "status", "differs")}
        return {"line": self.line, "action": self.action} | people | rest


async def plan(host: Host, rows: list[SessionRow], options: Options, faults: Faults) -> list[Session]:
    database, now, bad = host.context.database, host.context.clock.now(), {fault.line for fault in faults}
    wanted: list[Session] = []
    async for some in slices(rows):
        async with database.read() as connection:
            emails = {email for row in some for email in (row.mentor, row.mentee)}
            people = {user.email: user for user in await connection.execute(_PEOPLE, {"emails": emails})}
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
            judged = await connection.run_sync(_against_stored, part, faults)
        planned += [_against_file(session, seen, latest, faults) for session in judged]
    return sorted(planned, key=lambda session: session.row.line)


async def carry_out(host: Host, planned: list[Session], options: Options) -> None:
    def put(some: Sequence[Session], connection: sa.Connection) -> list[int]:
        return _put(connection, some, host.context.clock.now())

    due = sorted((each for each in planned if each.action == "add"), key=lambda each: each.starts_at)
    await store(host, due, put, _confirm if options.mail else None)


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
                    "the timezone column, or say --timezone"
                )
            local = local.replace(tzinfo=ZoneInfo(zone or mentor.timezone))
        start = instant(local)
    except ValueError as error:
        faults.add(row.line, "starts_at", row.typed_start, str(error))
        return None
    status = "scheduled" if start > now else _STATUS[options.past]
    action: Action = "skip" if status == "-" else "add"
    return Session(row, action, mentor.id, mentee.id, start, row.minutes or 60, row.topic or "", status)


def _against_stored(connection: sa.Connection, some: Sequence[Session], faults: Faults) -> list[Session]:
    asked = {f"{role}s": {getattr(each, f"{role}_id") for each in some} for role in ROLES}
    span = {"since": some[0].starts_at - LONGEST, "until": some[-1].starts_at + LONGEST}
    known, busy = {}, defaultdict(list)
    for other in {row.id: row for row in connection.execute(_NEARBY, asked | span)}.values():
        # A session that was cancelled or moved since is still this row's, and must not come back.
        for start in (other.imported_start, other.starts_at):
            known[other.mentor_id, other.mentee_id, start] = other
        for id in () if other.status == "cancelled" else (other.mentor_id, other.mentee_id):
            busy[id].append((other.starts_at, other.starts_at + other.minutes * MINUTE, other.id))
    inactive = set(connection.scalars(_INACTIVE, {"ids": asked["mentors"] | asked["mentees"]}))
    judged = []
    for session in some:
        if stored := known.get((session.mentor_id, session.mentee_id, session.starts_at)):
            given = [name for name in ("starts_at", "minutes", "topic") if getattr(session.row, name)]
            differs = tuple(name for name in given if getattr(session, name) != getattr(stored, name))
            action: Action = "differs" if differs else "unchanged"
            session = session._replace(action=action, status=stored.status, differs=differs)
        for role, id in session.needs.items() if session.action == "add" else ():
            if id in inactive and session.status == "scheduled":
                fix = "this member is deactivated; activate them, or remove the row"
                faults.add(session.line, role, getattr(session.row, role), fix)
            ends_at = session.ends_at
            if clashes := [
                other for start, end, other in busy[id] if start < ends_at and session.starts_at < end
            ]:
                fix = f"the {role} has session {clashes[0]} at this time; move or cancel one of the two"
                faults.add(session.line, "starts_at", session.row.typed_start, fix)
        judged.append(session)
    return judged


def _against_file(
    session: Session,
    seen: dict[tuple[int, int, datetime], Session],
    latest: dict[int, Session],
    faults: Faults,
) -> Session:
    first = seen.setdefault((session.mentor_id, session.mentee_id, session.starts_at), session)
    if first is not session:
        if (first.minutes, first.topic) != (session.minutes, session.topic):
            fix = f"line {first.line} has this session with another length or topic; keep one of the two"
            faults.add(session.line, "starts_at", session.row.typed_start, fix)
        return session._replace(action="repeated", differs=())
    for role, id in session.needs.items() if session.action == "add" else ():
        if (other := latest.get(id)) and other.ends_at > session.starts_at:
            fix = f"the {role} is in the session of line {other.line} at this time; move one of the two"
            faults.add(session.line, "starts_at", session.row.typed_start, fix)
        latest[id] = other if other and other.ends_at > session.ends_at else session
    return session


def _put(connection: sa.Connection, some: Sequence[Session], now: datetime) -> list[int]:
    # Bookings take turns on their people's rows, so what is free now stays free until the commit.
    ids = {id for each in some for id in (each.mentor_id, each.mentee_id)}
    terms = {user.id: user for user in connection.execute(_TERMS, {"ids": ids})}
    judged = _against_stored(connection, some, faults := Faults())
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
    return [id for id, status in added if status == "scheduled"]


async def _confirm(tx: Transaction, id: int) -> None:
    session = await domain.get(tx, id)
    await domain.announce(tx, session, session.both, "session_confirmed")
