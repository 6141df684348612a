"""Mails each member their sessions of the coming week, on Monday at 06:00 in their own zone."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import Any

import sqlalchemy as sa

from mentoring.context import Context
from mentoring.domain.accounts.users import User, monday_key
from mentoring.domain.reports import contents as reports
from mentoring.domain.reports import unsubscribe
from mentoring.domain.tables import report_schedules, sessions, users
from mentoring.domain.transaction import own_status
from mentoring.mail import Priority, Status
from mentoring.mail.tables import messages
from mentoring.transactions import sweep_plainly
from scheduler import InvalidSchedule, Run, Scheduler, job
from scheduler.builtin import WAITING
from scheduler.cron.zones import find_zone

_u, _s, _m = users.c, sessions.c, messages.c
_THEIR_SCHEDULES = sa.select(report_schedules.c.id).where(
    report_schedules.c.user_id == sa.bindparam("user"), report_schedules.c.subscribed
)


@dataclass(frozen=True)
class Monday:
    """One Monday in one zone."""

    day: date
    begins: datetime
    six: datetime
    ends: datetime


def monday_in(zone: str, now: datetime) -> Monday | None:
    """None unless it is Monday there, and 06:00 has passed."""
    local = now.astimezone(find_zone(zone))
    midnight = datetime.combine(local.date(), time(), local.tzinfo)
    begins, six, ends = ((midnight + timedelta(hours=hours)).astimezone(UTC) for hours in (0, 6, 24))
    return Monday(local.date(), begins, six, ends) if local.weekday() == 0 and now >= six else None


# Every zone's 06:00 falls on a quarter of an hour, and every zone's Monday within these three days of UTC.
@job("monday-mail", "3,18,33,48 * * * SUN,MON,TUE", timeout=3600, retries=1, idempotent=True)
async def monday_mail(run: Run[Context]) -> dict[str, object]:
    now = run.context.clock.now()
    if await run.scheduler.date_in_doubt():
        return {"mailed": 0, **WAITING}
    async with run.context.database.read() as connection:
        zones = (await connection.scalars(sa.select(_u.timezone).where(_u.active).distinct())).all()
    due: dict[Monday, list[str]] = {}
    for zone in sorted(zones):
        try:
            if monday := monday_in(zone, now):
                due.setdefault(monday, []).append(zone)
        except InvalidSchedule as error:
            run.pass_over(f"the members in {zone}", error)
    mailed = 0
    for monday, names in due.items():
        mailed += await sweep_plainly(run, _owed(monday, names, now), partial(_send, run, monday))
    return {"mailed": mailed}


def _owed(monday: Monday, zones: list[str], now: datetime) -> sa.Select[Any]:
    has_session = sa.exists().where(
        (_s.mentor_id == _u.id) | (_s.mentee_id == _u.id),
        _s.starts_at > now,
        _s.starts_at <= monday.six + reports.WEEK,
        own_status(sessions) == "scheduled",
        # A booking made later that Monday has its own mail.
        sa.func.coalesce(_s.moved_at, _s.created_at) <= monday.six,
    )
    mailed = sa.exists().where(_m.key == f"monday:{monday.day}:" + sa.cast(_u.id, sa.Text))
    theirs = users.select().where(_u.timezone.in_(zones), _u.active, _u.monday_mail)
    return theirs.where(~mailed, ~_got_own_report(monday, _u.id), has_session)


def _got_own_report(monday: Monday, user_id: sa.ColumnElement[int] | int) -> sa.Exists:
    return sa.exists().where(
        report_schedules.c.user_id == user_id,
        _m.topic == "report-" + sa.cast(report_schedules.c.id, sa.Text),
        _m.queued_at.between(monday.begins, monday.ends),
        _m.status.concat("") != Status.DROPPED,
    )


def _gets_own_report(scheduler: Scheduler, connection: sa.Connection, monday: Monday, user_id: int) -> bool:
    """Either kind lists the week. Asked in the order of a report's way, so that none slips through."""
    keys = [reports.schedule_key(id) for id in connection.scalars(_THEIR_SCHEDULES, {"user": user_id})]
    for schedule in scheduler.sync.schedules(keys, connection=connection) if keys else ():
        if schedule.paused:
            continue
        if schedule.next_tick and schedule.next_tick < monday.ends:
            return True
        recent = scheduler.sync.history(schedule=schedule.key, limit=3, connection=connection)
        if any(run.status in ("queued", "running") for run in recent):
            return True
    return bool(keys and connection.scalar(sa.select(_got_own_report(monday, user_id))))


def _send(run: Run[Context], monday: Monday, connection: sa.Connection, row: sa.Row[Any]) -> int:
    context = run.context
    if _gets_own_report(run.scheduler, connection, monday, row.id):
        return 0
    user = User.model_validate(row)
    week = {"user": user.id, "tick": context.clock.now(), "horizon": monday.six + reports.WEEK}
    upcoming = [dict(each) for each in connection.execute(reports.UPCOMING[user.role], week).mappings()]
    message = user.message(
        f"monday:{monday.day}",
        "monday_mail",
        {"monday": monday.six, "upcoming": upcoming},
        priority=Priority.BULK,
        topic=monday_key(user.id),
        expires_at=monday.ends,
        owed_since=monday.six,
        unsubscribe_url=unsubscribe.link(context.settings, user.id, unsubscribe.MONDAY),
    )
    return context.outbox.put(connection, message) if upcoming else 0
