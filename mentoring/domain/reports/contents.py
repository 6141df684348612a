"""What a report says. `unreported` decides which bills and corrections it counts."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self

import sqlalchemy as sa
from pydantic import Field

from mentoring.domain.accounts.users import User, weekly_key
from mentoring.domain.fields import Record
from mentoring.domain.reports import unsubscribe
from mentoring.domain.tables import (
    entries,
    report_schedules,
    reported,
    reports,
    sessions,
    unreported,
    unreported_corrections,
    users,
)
from mentoring.domain.transaction import own_status
from mentoring.mail import Outbox, Priority
from mentoring.mail.tables import messages
from mentoring.settings import Settings
from scheduler.database import Instant, insert
from scheduler.database.sql import among, once_per_dialect

WEEK = timedelta(days=7)
CLOCK_STEP = timedelta(hours=3)
"""A bill dated further ahead than this comes from a clock that was wrong, and is not waited for."""

Rows = Sequence[sa.Row[Any]]


class Bill(Record):
    id: int
    billed_minutes: int
    billed_amount: int
    currency: str
    first: bool
    """Whether these two people had completed no session before."""


class Figures(Record):
    completed: int
    billed_minutes: int
    amounts: dict[str, int] = Field(description="In minor units, for each currency.")
    new_people: int

    def corrected_by(self, corrections: Rows) -> Self:
        amounts = Counter(self.amounts)
        for each in corrections:
            amounts[each.currency] += each.amount
        minutes = self.billed_minutes + sum(each.minutes for each in corrections)
        return self.model_copy(update={"billed_minutes": minutes, "amounts": dict(sorted(amounts.items()))})


def schedule_key(schedule_id: int) -> str:
    """Names a scheduled report: its schedule, its mail's topic, and the sessions that it has yet to count."""
    return f"report-{schedule_id}"


def schedule_ids(keys: Collection[str]) -> list[int]:
    """Other schedules' keys are left out."""
    return [int(found[1]) for key in keys if (found := re.fullmatch("report-([1-9][0-9]{0,17})", key))]


def members_of(connection: sa.Connection, keys: Collection[str]) -> dict[str, int]:
    """Whose scheduled report each key is."""
    query = sa.select(*report_schedules.c["id", "user_id"]).where(among(report_schedules.c.id, "ids"))
    return {
        schedule_key(id): user_id for id, user_id in connection.execute(query, {"ids": schedule_ids(keys)})
    }


def report_key(user_id: int, schedule_id: int | None) -> str:
    """Without a schedule, it is the weekly report."""
    return schedule_key(schedule_id) if schedule_id else weekly_key(user_id)


def figures(bills: list[Bill]) -> dict[str, Any]:
    amounts = Counter[str]()
    for bill in bills:
        amounts[bill.currency] += bill.billed_amount
    return {
        "completed": len(bills),
        "billed_minutes": sum(bill.billed_minutes for bill in bills),
        "amounts": dict(sorted(amounts.items())),
        "new_people": sum(bill.first for bill in bills),
    }


def period_start(reported_until: datetime, tick: datetime) -> datetime:
    """Where the last report ended. If a wrong clock has dated that later than the tick, a week ago."""
    return reported_until if reported_until < tick else tick - WEEK


def already_sent(tick: datetime) -> str:
    return f"Already sent for {tick:%Y-%m-%d %H:%M} UTC"


def no_news(
    connection: sa.Connection, key: str, user_id: int, reported_until: datetime, tick: datetime
) -> str:
    # A schedule that was made at its tick has reported until then too, without any mail.
    if reported_until == tick and connection.scalar(_MAILED, {"key": f"{key}:{tick.isoformat()}:{user_id}"}):
        return already_sent(tick)
    period = f"{period_start(reported_until, tick):%Y-%m-%d %H:%M} to {tick:%Y-%m-%d %H:%M} UTC"
    return f"Empty for {period}, with no session in the seven days after"


@dataclass(frozen=True)
class Edition:
    """The reports of one tick. Thousands are made at once, so it runs in `Database.transact`."""

    outbox: Outbox
    settings: Settings
    tick: datetime
    now: datetime

    def send(
        self,
        connection: sa.Connection,
        user: User,
        template: str,
        since: datetime,
        schedule_id: int | None = None,
    ) -> str | None:
        """Queue a report, or say why not. The caller holds the lock on its schedule.

        With no schedule it is the weekly report, which goes out even if empty. The lock is the mentor's.
        """
        key = report_key(user.id, schedule_id)
        asked = window(key, self.tick) | {"user": user.id, "wrong": self.now + CLOCK_STEP}
        bills = _bills(connection, asked)
        corrections = connection.execute(_DUE_CORRECTIONS[user.role], asked).all()
        upcoming = connection.execute(UPCOMING[user.role], asked).all()
        if schedule_id and not (bills or corrections or upcoming):
            return no_news(connection, key, user.id, since, self.tick)
        unattended = () if schedule_id else connection.execute(_UNATTENDED, asked).all()
        period = {"since": period_start(since, self.tick), "until": self.tick}
        sums = Figures(**figures(bills)).corrected_by(corrections).model_dump()
        lists = {"upcoming": upcoming, "corrections": corrections, "unattended": unattended}
        message = user.message(
            f"{key}:{self.tick.isoformat()}",
            template,
            sums | period | {"role": user.role} | {name: as_data(rows) for name, rows in lists.items()},
            priority=Priority.BULK,
            topic=key,
            owed_since=self.tick,
            unsubscribe_url=unsubscribe.link(self.settings, user.id, schedule_id),
        )
        if not self.outbox.put(connection, message):
            return already_sent(self.tick)
        if corrections:
            connection.execute(CORRECTIONS_COUNTED, {"key": key, "ids": [each.id for each in corrections]})
        if bills:
            connection.execute(_COUNTED, {"key": key, "ids": [bill.id for bill in bills]})
            whose = {"user_id": user.id, "schedule_id": schedule_id}
            counted = {
                "report_key": key,
                "report_id": connection.scalar(_KEEP, whose | period | {"figures": sums}),
            }
            connection.execute(_note(connection), [counted | {"session_id": bill.id} for bill in bills])
        return None


def window(key: str, tick: datetime) -> dict[str, object]:
    """The parameters of `HAS_NEWS`."""
    return {"key": key, "tick": tick, "horizon": tick + WEEK}


def as_data(rows: Rows) -> list[dict[str, Any]]:
    return [row._asdict() for row in rows]


def _bills(connection: sa.Connection, asked: dict[str, object]) -> list[Bill]:
    if connection.dialect.name == "sqlite":
        return [Bill.model_validate(row) for row in connection.execute(_BILLS, asked)]
    # A correction in flight holds these rows. Its figures can be seen only by a statement that starts later.
    held = list(connection.scalars(_HOLD, asked))
    return [Bill.model_validate(row) for row in connection.execute(_HELD_BILLS, asked | {"ids": held})]


@once_per_dialect
def _note(connection: sa.Connection) -> sa.Executable:
    """A session that was reopened and billed anew belongs to the later report."""
    new = insert(connection, reported)
    return new.on_conflict_do_update(
        index_elements=reported.primary_key, set_={"report_id": new.excluded.report_id}
    )


def _is_due(made_at: sa.ColumnElement[datetime]) -> sa.ColumnElement[bool]:
    return (made_at <= _tick) | (made_at > sa.bindparam("wrong", type_=Instant))


_s, _earlier, _tick = sessions.c, sessions.alias().c, sa.bindparam("tick", type_=Instant)
_SIDES = (("mentor", "mentee"), ("mentee", "mentor"))
_waiting = unreported.c.report_key == sa.bindparam("key")
_correcting = unreported_corrections.c.report_key == sa.bindparam("key")
_in_week_ahead = (
    _s.starts_at > _tick,
    _s.starts_at <= sa.bindparam("horizon"),
    own_status(sessions) == "scheduled",
)
_met_before = sa.exists().where(
    _earlier.mentee_id == _s.mentee_id,
    _earlier.mentor_id == _s.mentor_id,
    # Imported history is completed, and was never billed here.
    _earlier.billed_amount.is_not(None),
    sa.tuple_(sa.func.coalesce(_earlier.billed_at, sa.literal_column("0")), _earlier.id)
    < sa.tuple_(_s.billed_at, _s.id),
)

HAS_NEWS = sa.or_(
    sa.exists().where(_waiting),
    sa.exists().where(_correcting),
    sa.exists().where((_s.mentor_id == users.c.id) | (_s.mentee_id == users.c.id), *_in_week_ahead),
)
"""False only if the report of the outer query's user is empty."""

CORRECTIONS = {
    role: sa.select(*entries.c["id", "kind", "starts_at", "minutes", "amount", "currency", "reason"])
    .add_columns(users.c.name.label("other"))
    .where(
        _correcting, unreported_corrections.c.entry_id == entries.c.id, entries.c[f"{other}_id"] == users.c.id
    )
    .order_by(entries.c.id)
    for role, other in _SIDES
}
"""Those that the report named `key` has yet to count, for a reader of each role."""
CORRECTIONS_COUNTED = unreported_corrections.delete().where(
    _correcting, among(unreported_corrections.c.entry_id, "ids")
)

_DUE_CORRECTIONS = {role: query.where(_is_due(entries.c.made_at)) for role, query in CORRECTIONS.items()}
_HOLD = sa.select(unreported.c.session_id).where(_waiting).with_for_update()
# Imported history has no `billed_at`. It gets its bill by a correction, and is no new meeting.
_first = _s.billed_at.is_not(None) & ~_met_before
_BILLS = sa.select(*_s["id", "billed_minutes", "billed_amount", "currency"], _first.label("first")).where(
    _waiting, unreported.c.session_id == _s.id, _is_due(sa.func.coalesce(_s.billed_at, _s.corrected_at))
)
_HELD_BILLS = _BILLS.where(among(_s.id, "ids"))
_SESSIONS = {
    role: sa.select(_s.starts_at, _s.minutes, _s.topic, users.c.name.label("other"))
    .where(_s[f"{role}_id"] == sa.bindparam("user"), _s[f"{other}_id"] == users.c.id)
    .order_by(_s.starts_at)
    for role, other in _SIDES
}
UPCOMING = {role: query.where(*_in_week_ahead) for role, query in _SESSIONS.items()}
_UNATTENDED = _SESSIONS["mentor"].where(own_status(sessions) == "unattended")
_COUNTED = unreported.delete().where(_waiting, among(unreported.c.session_id, "ids"))
_MAILED = sa.select(messages.c.id).where(messages.c.key == sa.bindparam("key"))
_KEEP = reports.insert().returning(reports.c.id)
