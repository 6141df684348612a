"""A file's session beside those that are stored and those of its other rows."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import Any, NamedTuple

import sqlalchemy as sa

from mentoring.domain.bookings import LONGEST, MINUTE
from mentoring.domain.tables import sessions, users
from mentoring.importing.faults import Faults
from mentoring.importing.outcome import Action
from mentoring.importing.rows import SessionRow
from scheduler.database.sql import among

ROLES = ("mentor", "mentee")
_s, _u = sessions.c, users.c
_PEOPLE = sa.select(*_u["id", "active", "hourly_rate"]).where(among(_u.id, "ids"))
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


class Session(NamedTuple):
    row: SessionRow
    action: Action
    mentor_id: int
    mentee_id: int
    starts_at: datetime
    zone: tzinfo
    """In which the start was read."""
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
        """Who must be free. A mentee's past may overlap."""
        mentee = {"mentee": self.mentee_id} if self.status == "scheduled" else {}
        return {"mentor": self.mentor_id} | mentee

    def shown(self) -> dict[str, Any]:
        people = {"mentor": self.row.mentor, "mentee": self.row.mentee}
        rest = {name: getattr(self, name) for name in ("starts_at", "minutes", "topic", "status", "differs")}
        local = {
            "local_start": f"{self.starts_at.astimezone(self.zone):%Y-%m-%d %H:%M}",
            "timezone": str(self.zone),
        }
        return {"line": self.line, "action": self.action} | people | rest | local


def against_stored(connection: sa.Connection, some: Sequence[Session], faults: Faults) -> list[Session]:
    asked = {f"{role}s": {getattr(each, f"{role}_id") for each in some} for role in ROLES}
    span = {"since": some[0].starts_at - LONGEST, "until": some[-1].starts_at + LONGEST}
    known, busy = {}, defaultdict(list)
    for other in {row.id: row for row in connection.execute(_NEARBY, asked | span)}.values():
        # A session that was cancelled or moved since is still this row's, and must not come back.
        for start in (other.imported_start, other.starts_at):
            known[other.mentor_id, other.mentee_id, start] = other
        for id in () if other.status == "cancelled" else (other.mentor_id, other.mentee_id):
            busy[id].append((other.starts_at, other.starts_at + other.minutes * MINUTE, other.id))
    people = {
        user.id: user for user in connection.execute(_PEOPLE, {"ids": asked["mentors"] | asked["mentees"]})
    }
    judged = []
    for session in some:
        if stored := known.get((session.mentor_id, session.mentee_id, session.starts_at)):
            given = [name for name in ("starts_at", "minutes", "topic") if getattr(session.row, name)]
            differs = tuple(name for name in given if getattr(session, name) != getattr(stored, name))
            differs += ("status",) if session.row.cancelled and stored.status != "cancelled" else ()
            action: Action = "differs" if differs else "unchanged"
            session = session._replace(action=action, status=stored.status, differs=differs)
        if session.action == "add" and people[session.mentor_id].hourly_rate is None:
            fix = "this mentor has no hourly rate yet; give them one first, or 0 if their sessions are free"
            faults.add(session.line, "mentor", session.row.mentor, fix)
        for role, id in session.needs.items() if session.action == "add" else ():
            if not people[id].active and session.status == "scheduled":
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


def against_file(
    session: Session,
    seen: dict[tuple[int, int, datetime], Session],
    latest: dict[int, Session],
    faults: Faults,
) -> Session:
    # The same two may have booked a cancelled session's time again.
    if session.row.cancelled:
        return session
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
