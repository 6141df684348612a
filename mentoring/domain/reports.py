"""What a report says, and how each session comes to count in exactly one mail of each report.

Billing enters a session in `unreported`, once for each report that counts it, and the mail that counts it
takes it out. Comparing times alone would lose a bill that commits just after a report has read, or that is
dated by a clock which has stepped back.
"""

from collections import Counter
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from mentoring.domain import unsubscribe
from mentoring.domain.bookings import Booking
from mentoring.domain.fields import Record
from mentoring.domain.tables import report_schedules, sessions, unreported, users
from mentoring.domain.transaction import Transaction
from mentoring.domain.users import User, weekly_key
from mentoring.mail import Priority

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


def in_week_ahead(tick: datetime) -> sa.ColumnElement[bool]:
    # NOT IN keeps SQLite on the index of one user's sessions, and off that of everyone's scheduled ones.
    scheduled = sessions.c.status.not_in(["running", "completed", "cancelled", "unattended"])
    return (sessions.c.starts_at > tick) & (sessions.c.starts_at <= tick + WEEK) & scheduled


async def enter(tx: Transaction, session: Booking) -> None:
    summaries = sa.select(report_schedules.c.id).where(
        report_schedules.c.user_id.in_(session.both), report_schedules.c.report == "summary"
    )
    keys = [weekly_key(session.mentor_id), *map(schedule_key, await tx.connection.scalars(summaries))]
    await tx.connection.execute(
        unreported.insert(), [{"report_key": key, "session_id": session.id} for key in keys]
    )


async def send(
    tx: Transaction,
    user: User,
    template: str,
    since: datetime,
    tick: datetime,
    schedule_id: int | None = None,
) -> bool:
    """Queue a tick's report, unless that was done before. The caller holds the lock on its schedule.

    Without a schedule it is the weekly report, which goes out even if empty, and the lock is on the mentor.
    """
    key = schedule_key(schedule_id) if schedule_id else weekly_key(user.id)
    bills = await _bills(tx, key, tick)
    upcoming = await _upcoming(tx, user, tick)
    if schedule_id and not (bills or upcoming):
        return False
    period = {"since": period_start(since, tick), "until": tick}
    message = user.message(
        f"{key}:{tick.isoformat()}",
        template,
        figures(bills) | period | {"role": user.role, "upcoming": upcoming},
        priority=Priority.BULK,
        topic=key,
        owed_since=tick,
        unsubscribe_url=unsubscribe.link(tx.settings, user.id, schedule_id),
    )
    if not await tx.outbox.add(tx.connection, message):
        return False
    if bills:
        counted = unreported.c.session_id.in_([bill.id for bill in bills])
        await tx.connection.execute(unreported.delete().where(unreported.c.report_key == key, counted))
    return True


async def _bills(tx: Transaction, key: str, tick: datetime) -> list[Bill]:
    earlier = sessions.alias()
    met_before = sa.exists().where(
        earlier.c.mentee_id == sessions.c.mentee_id,
        earlier.c.mentor_id == sessions.c.mentor_id,
        sa.tuple_(earlier.c.billed_at, earlier.c.id) < sa.tuple_(sessions.c.billed_at, sessions.c.id),
    )
    query = sa.select(sessions, (~met_before).label("first")).where(
        unreported.c.report_key == key,
        unreported.c.session_id == sessions.c.id,
        (sessions.c.billed_at <= tick) | (sessions.c.billed_at > tx.now + CLOCK_STEP),
    )
    return await tx.all(Bill, query)


async def _upcoming(tx: Transaction, user: User, tick: datetime) -> list[dict[str, Any]]:
    other_id = sessions.c.mentee_id if user.role == "mentor" else sessions.c.mentor_id
    query = (
        sa.select(sessions.c.starts_at, sessions.c.minutes, sessions.c.topic, users.c.name.label("other"))
        .where(sessions.c[f"{user.role}_id"] == user.id, users.c.id == other_id, in_week_ahead(tick))
        .order_by(sessions.c.starts_at)
    )
    return [dict(row) for row in (await tx.connection.execute(query)).mappings()]
