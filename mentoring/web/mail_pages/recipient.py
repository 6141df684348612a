"""Answers "I didn't get the email" where the log has no row to show: why nothing was queued."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime
from email.utils import parseaddr

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from mentoring.domain.reports import schedule_key
from mentoring.domain.sessions import REMINDER_WINDOW
from mentoring.domain.tables import report_schedules, sessions, users
from mentoring.mail import MailLog
from mentoring.mail.address import normalize
from mentoring.wiring import Platform
from scheduler import Schedule, Scheduler
from scheduler.records import Row
from scheduler.store.history import timing_now

SHOWN = 5
_UNLESS_EMPTY = "An empty report is not mailed."

Finding = tuple[str, str, str]
"""A tone, a label and a sentence."""


@dataclass(frozen=True)
class Recipient:
    address: str
    name: str | None
    flagged: bool
    findings: list[Finding]
    similar: list[str]
    """Members whom the operator may have meant."""


def address_in(text: str) -> str:
    """Also of `Ada <ada@example.com>` and `mailto:ada@example.com`, as they are copied from a mail."""
    return normalize(parseaddr(text)[1] or text if "<" in text else text).removeprefix("mailto:")


async def explain(platform: Platform, address: str) -> Recipient:
    database, similar = platform.context.database, []
    flags = await MailLog(database).flags(address)
    findings: list[Finding] = [
        ("bad", "Flagged", f"Mail to this address is dropped since {_at(flag.since)}: {flag.reason}.")
        for flag in flags
    ]
    async with database.read() as connection:
        user = (await connection.execute(users.select().where(users.c.email == address))).first()
        if user is None:
            findings.append(("warn", "Unknown", "No member has this address, so nothing is queued for it."))
            like = users.c.email.contains(address.partition("@")[0] or address, autoescape=True)
            similar = sorted(await connection.scalars(sa.select(users.c.email).where(like).limit(SHOWN)))
        elif not user.active:
            findings.append(
                ("warn", "Deactivated", "This member gets no reminders, reports or sign-in links.")
            )
        else:
            scheduler, now = platform.scheduler, platform.context.clock.now()
            findings += [finding async for finding in _reminders(connection, scheduler, user, now)]
            findings += [finding async for finding in _reports(connection, scheduler, user)]
    return Recipient(address, user.name if user else None, bool(flags), findings, similar)


async def _reminders(
    connection: AsyncConnection, scheduler: Scheduler, user: Row, now: datetime
) -> AsyncIterator[Finding]:
    s = sessions.c
    theirs = sa.select(s.starts_at, s.topic, s.reminded_at, s.status)
    theirs = theirs.where((s.mentor_id == user.id) | (s.mentee_id == user.id), s.starts_at > now)
    # `|| ''` keeps SQLite on the member's indexes rather than on that of every scheduled session.
    theirs = theirs.where(s.status + "" == "scheduled").order_by(s.starts_at)
    coming = (await connection.execute(theirs.limit(SHOWN))).all()
    if not coming:
        yield "idle", "No session", "No session is booked ahead, so no reminder is owed."
    job = await scheduler.schedule("session-reminders", connection=connection)
    timing = await connection.run_sync(timing_now, "session-reminders")
    for session in coming:
        what = f"The reminder of “{session.topic}”, which starts at {_at(session.starts_at)},"
        if session.reminded_at:
            yield "good", "Queued", f"{what} was queued at {_at(session.reminded_at)}."
        elif timing is None or job is None or job.next_tick is None:
            yield "warn", "Stopped", f"{what} waits for the job session-reminders, which is not running."
        else:
            opens = session.starts_at - REMINDER_WINDOW
            due = timing.after(max(opens, job.next_tick) - opens.resolution)
            if due and due < session.starts_at:
                yield _due(what, due, now)
            else:
                yield "idle", "Too late", f"{what} will not be sent: the job next runs after the start."


async def _reports(connection: AsyncConnection, scheduler: Scheduler, user: Row) -> AsyncIterator[Finding]:
    now = scheduler.clock.now()
    if user.role == "mentor":
        job = await scheduler.schedule("weekly-reports", connection=connection)
        if not user.weekly_report:
            yield "idle", "Switched off", "The weekly report is switched off."
        elif job and job.next_tick:
            yield _due("The weekly report", job.next_tick, now)
        else:
            yield (
                "warn",
                "Stopped",
                "The weekly report waits for the job weekly-reports, which is not running.",
            )
    rows = await connection.execute(report_schedules.select().where(report_schedules.c.user_id == user.id))
    reports = {schedule_key(row.id): row.report.replace("_", " ") for row in rows}
    for schedule in await scheduler.schedules(reports, connection=connection):
        yield _scheduled(f"The {reports[schedule.key]} report ({schedule.key})", schedule, now)


def _scheduled(what: str, schedule: Schedule, now: datetime) -> Finding:
    if schedule.paused:
        return "idle", "Switched off", f"{what} is switched off."
    if schedule.next_tick is None:
        return "bad", "Unreadable", f"{what} has a schedule that cannot be read."
    tone, label, sentence = _due(what, schedule.next_tick, now)
    return tone, label, f"{sentence} {_UNLESS_EMPTY}"


def _due(what: str, due: datetime, now: datetime) -> Finding:
    if due < now:
        return "warn", "Overdue", f"{what} was due at {_at(due)}, and its job has not run."
    return "info", "Not yet due", f"{what} is due at {_at(due)}."


def _at(instant: datetime) -> str:
    return f"{instant:%Y-%m-%d %H:%M} UTC"
