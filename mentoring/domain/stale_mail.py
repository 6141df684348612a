"""Compares a mail with the rows that it is about.

`Outbox.drop` marks mail at the change. This also knows what no change announces, such as a session's time
passing.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from mentoring.domain.tables import report_schedules, requests, sessions, users
from mentoring.mail.message import unpack
from mentoring.mail.tables import Row
from scheduler import Scheduler

_LINKS = ("magic_link", "password_reset", "email_verification", "invitation")
_INVITES = ("session_confirmed", "session_moved", "session_reopened")
_REMINDERS = ("session_reminder", "session_day_reminder")
_ANSWERS = {
    "request_received": "pending",
    "request_reopened": "pending",
    "request_declined": "declined",
    "request_expired": "expired",
    "request_withdrawn": "withdrawn",
}
"""The status that each mail about a request tells of."""

_MEMBER = sa.select(*users.c["active", "weekly_report", "monday_mail", "reminders"]).where(
    users.c.email == sa.bindparam("address")
)


def review(scheduler: Scheduler, connection: sa.Connection, mail: Row, now: datetime) -> str | None:
    kind, _, number = (mail.topic or "").partition("-")
    if not (number.isdecimal() and kind in ("session", "request", "report", "weekly", "monday")):
        kind = ""
    if not (kind or mail.template.startswith(("session_", "request_", *_LINKS))):
        return None
    # A topic or a template of that name may also be somebody's own, in mail to someone who is no member.
    member = connection.execute(_MEMBER, {"address": mail.forward_to or mail.recipient}).first()
    if member is None:
        return None
    if not member.active:
        return "The member is deactivated."
    if kind == "weekly":
        return None if member.weekly_report else "The report was switched off."
    if kind == "monday":
        return None if member.monday_mail else "The Monday mail was switched off."
    if kind == "report":
        return _report(scheduler, connection, int(number), mail.topic)
    data = unpack(mail).data if mail.body else {}
    if "mentor_id" not in data:
        return None
    if mail.template in _ANSWERS:
        status = connection.scalar(sa.select(requests.c.status).where(requests.c.id == data["id"]))
        return None if status == _ANSWERS[mail.template] else f"The request is {status} by now."
    if mail.template in _REMINDERS and member.reminders == "none":
        return "The member has switched reminders off."
    return _session(connection, mail.template, data, now) if "revision" in data else None


def _report(scheduler: Scheduler, connection: sa.Connection, id: int, key: str) -> str | None:
    subscribed = connection.scalar(sa.select(report_schedules.c.subscribed).filter_by(id=id))
    if subscribed is None:
        return "The report was deleted."
    schedule = scheduler.sync.schedule(key, connection=connection)
    return "The report was switched off." if not subscribed or (schedule and schedule.paused) else None


def _session(connection: sa.Connection, template: str, then: Mapping[str, Any], now: datetime) -> str | None:
    session = connection.execute(sessions.select().where(sessions.c.id == then["id"])).first()
    if session is None:
        return None
    if template == "session_unattended" and session.status != "unattended":
        return f"The session is {session.status} by now."
    if template == "session_cancelled" and session.status != "cancelled":
        return "The session was reopened."
    if template not in (*_INVITES, *_REMINDERS):
        return None
    if session.status == "cancelled":
        return "The session was cancelled."
    if session.starts_at != then["starts_at"]:
        return "The session was moved."
    if template in _INVITES and now >= session.starts_at + timedelta(minutes=session.minutes):
        return "The session's time has passed."
    return None
