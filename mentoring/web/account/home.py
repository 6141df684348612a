"""What the member page shows."""

from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from starlette.responses import Response

from mentoring.currencies import major_units
from mentoring.domain import sessions, slots, tables
from mentoring.domain.accounts import sign_ins as accounts
from mentoring.domain.accounts import users
from mentoring.domain.accounts.passwords import SHORTEST
from mentoring.domain.accounts.users import User
from mentoring.domain.refusals import Invalid, NotFound
from mentoring.domain.reports import schedules
from mentoring.domain.requests import Request
from mentoring.domain.sessions import EARLIEST_START, Session
from mentoring.domain.transaction import Transaction, own_status, owned_by
from mentoring.mail.content.filters import duration, money
from mentoring.mail.flags import is_flagged
from mentoring.transactions import read
from mentoring.web.account import history
from mentoring.web.account.look import local
from mentoring.web.account.typed import AS_IT_IS, FORTNIGHTLY, PRESETS, zone_names, zone_of
from mentoring.web.account.visit import Visit

MOST_OPEN, MOST_MENTORS, MOST_RUNS = 100, 50, 5


async def show_home(visit: Visit) -> Response:
    visit.restore_form()
    async with read(visit.platform, visit.caller.member) as tx:
        user = await accounts.me(tx)
        values = await _bookings(tx, user) | {
            "bills": await history.bills(tx, user, 0, history.AT_HOME),
            "unbilled": await history.unbilled(tx, user, 0, history.AT_HOME),
            "ended_meanwhile": await _ended_meanwhile(tx, visit, user),
            "reports": await _reports(tx),
            "has_password": await accounts.password_hash(tx, user.email) is not None,
            "flagged": await tx.connection.run_sync(is_flagged, user.email),
            "now": tx.now,
        }
        if user.role == "mentee":
            values |= await _mentors(tx, visit)
    return visit.page(
        "home.html",
        **values,
        user=user,
        zone=zone_of(user),
        zones=zone_names(),
        rate="" if user.hourly_rate is None else major_units(user.hourly_rate, user.currency),
        presets=PRESETS,
        as_it_is=AS_IT_IS,
        fortnightly=FORTNIGHTLY,
        earliest_start=EARLIEST_START,
        may_change=may_change,
        shortest=SHORTEST,
    )


def may_change(session: Session, user_id: int, now: datetime) -> bool:
    """Whether to offer this member to move or cancel it."""
    in_time = user_id == session.mentor_id or now < session.starts_at
    return in_time and session.status in ("scheduled", "unattended")


def bill_in_words(session: Session, now: datetime, zone: ZoneInfo) -> str:
    minutes = session.billed_minutes or 0
    bill = f"It is billed as {duration(minutes)}, {money(session.billed_amount or 0, session.currency)}."
    if minutes >= session.minutes or now >= session.ends_at:
        return bill
    until = local(session.ends_at, zone)
    return f"{bill} If it was ended by mistake, the site's admin can reopen it until {until}."


async def _bookings(tx: Transaction, user: User) -> dict[str, Any]:
    def mine(table: sa.Table, *statuses: str) -> sa.Select[Any]:
        query = table.select().where(owned_by(table, user.id), own_status(table).in_(statuses))
        return query.order_by(table.c.status == "unattended", table.c.starts_at).limit(MOST_OPEN)

    # Only the mentor can do anything about an unattended session.
    unattended = ["unattended"] if user.role == "mentor" else []
    pending = await tx.all(Request, mine(tables.requests, "pending"))
    coming = await tx.all(Session, mine(tables.sessions, "running", "scheduled", *unattended))
    to_answer = pending if user.role == "mentor" else []
    return {
        "pending": pending,
        "obstacles": {request.id: await slots.obstacle(tx, request) for request in to_answer},
        "coming": coming,
        "people": await history.people(tx, [*pending, *coming]),
    }


async def _ended_meanwhile(tx: Transaction, visit: Visit, user: User) -> str | None:
    """The bill of a session that the member could not end, because the other person had."""
    if visit.refusal and visit.request.url.path.endswith("/end"):
        with suppress(NotFound):
            if (session := await sessions.get(tx, visit.id)).status == "completed":
                return bill_in_words(session, tx.now, zone_of(user))
    return None


async def _mentors(tx: Transaction, visit: Visit) -> dict[str, Any]:
    search = visit.form.get("search", visit.request.query_params.get("mentor", "")).strip()[:100]
    try:
        found = await users.mentors(
            tx, users.MentorPage.parse({"name": search or None, "limit": MOST_MENTORS + 1})
        )
    except Invalid:
        found = []
    return {"mentors": found[:MOST_MENTORS], "more_mentors": len(found) > MOST_MENTORS, "search": search}


async def _reports(tx: Transaction) -> list[tuple[schedules.ReportSchedule, schedules.ScheduleActivity]]:
    found = await schedules.listing(tx, schedules.SchedulePage(after=None, limit=200))
    return [(schedule, await schedules.activity_of(tx, schedule, MOST_RUNS)) for schedule in found]
