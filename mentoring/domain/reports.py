"""What a report says, and how each session comes to count in exactly one mail of each report.

Billing enters a session in `unreported`, once for each report that counts it, and the mail that counts it
takes it out. Comparing times alone would lose a bill that commits just after a report has read, or that is
dated by a clock which has stepped back.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from mentoring.domain import unsubscribe
from mentoring.domain.bookings import Booking
from mentoring.domain.fields import Record
from mentoring.domain.tables import report_schedules, sessions, unreported, users
from mentoring.domain.transaction import Transaction, own_status
from mentoring.domain.users import User, weekly_key
from mentoring.mail import Outbox, Priority
from mentoring.settings import Settings
from scheduler.database import Instant
from scheduler.store.sql import among

WEEK = timedelta(days=7)
CLOCK_STEP = timedelta(hours=3)
"""A bill dated further ahead than this comes from a clock that was wrong, and is not waited for."""


class Bill(Record):
    id: int
    billed_minutes: int
    billed_amount: int
    currency: str
    first: bool
    """Whether these two people had completed no session before."""


def schedule_key(schedule_id: int) -> str:
    """Names a scheduled report: its schedule, its mail's topic, and the sessions that it has yet to count."""
    return f"report-{schedule_id}"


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


async def enter(tx: Transaction, session: Booking) -> None:
    summaries = sa.select(report_schedules.c.id).where(
        report_schedules.c.user_id.in_(session.both), report_schedules.c.report == "summary"
    )
    keys = [weekly_key(session.mentor_id), *map(schedule_key, await tx.connection.scalars(summaries))]
    await tx.connection.execute(
        unreported.insert(), [{"report_key": key, "session_id": session.id} for key in keys]
    )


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
    ) -> bool:
        """Queue a report, unless that was done before. The caller holds the lock on its schedule.

        With no schedule it is the weekly report, which goes out even if empty. The lock is the mentor's.
        """
        key = schedule_key(schedule_id) if schedule_id else weekly_key(user.id)
        asked = window(key, self.tick) | {"user": user.id, "wrong": self.now + CLOCK_STEP}
        bills = [Bill.model_validate(row) for row in connection.execute(_BILLS, asked)]
        upcoming = [dict(row) for row in connection.execute(_UPCOMING[user.role], asked).mappings()]
        if schedule_id and not (bills or upcoming):
            return False
        period = {"since": period_start(since, self.tick), "until": self.tick}
        message = user.message(
            f"{key}:{self.tick.isoformat()}",
            template,
            figures(bills) | period | {"role": user.role, "upcoming": upcoming},
            priority=Priority.BULK,
            topic=key,
            owed_since=self.tick,
            unsubscribe_url=unsubscribe.link(self.settings, user.id, schedule_id),
        )
        if not self.outbox.put(connection, message):
            return False
        if bills:
            connection.execute(_COUNTED, {"key": key, "ids": [bill.id for bill in bills]})
        return True


def window(key: str, tick: datetime) -> dict[str, object]:
    """The parameters of `HAS_NEWS`."""
    return {"key": key, "tick": tick, "horizon": tick + WEEK}


_s, _earlier, _tick = sessions.c, sessions.alias().c, sa.bindparam("tick", type_=Instant)
_waiting = unreported.c.report_key == sa.bindparam("key")
_in_week_ahead = (
    _s.starts_at > _tick,
    _s.starts_at <= sa.bindparam("horizon"),
    own_status(sessions) == "scheduled",
)
_met_before = sa.exists().where(
    _earlier.mentee_id == _s.mentee_id,
    _earlier.mentor_id == _s.mentor_id,
    sa.tuple_(_earlier.billed_at, _earlier.id) < sa.tuple_(_s.billed_at, _s.id),
)

HAS_NEWS = sa.exists().where(_waiting) | sa.exists().where(
    (_s.mentor_id == users.c.id) | (_s.mentee_id == users.c.id), *_in_week_ahead
)
"""False only if the report of the outer query's user is empty."""

_BILLS = sa.select(
    *_s["id", "billed_minutes", "billed_amount", "currency"], (~_met_before).label("first")
).where(
    _waiting,
    unreported.c.session_id == _s.id,
    (_s.billed_at <= _tick) | (_s.billed_at > sa.bindparam("wrong")),
)
_UPCOMING = {
    role: sa.select(_s.starts_at, _s.minutes, _s.topic, users.c.name.label("other"))
    .where(_s[f"{role}_id"] == sa.bindparam("user"), _s[f"{other}_id"] == users.c.id, *_in_week_ahead)
    .order_by(_s.starts_at)
    for role, other in (("mentor", "mentee"), ("mentee", "mentor"))
}
_COUNTED = unreported.delete().where(_waiting, among(unreported.c.session_id, "ids"))
