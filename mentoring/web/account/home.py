"""What the member page shows."""

from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from starlette.responses import Response

from mentoring.currencies import major_units
from mentoring.domain import accounts, schedules, tables, users
from mentoring.domain.passwords import SHORTEST
from mentoring.domain.refusals import Invalid
from mentoring.domain.requests import Request
from mentoring.domain.sessions import EARLIEST_START, Session
from mentoring.domain.transaction import Transaction, own_status, owned_by
from mentoring.domain.users import User
from mentoring.transactions import read
from mentoring.web.account.typed import FORTNIGHTLY, PRESETS, zone_names
from mentoring.web.account.visit import Visit
from scheduler import InvalidSchedule
from scheduler.cron.zones import find_zone

MOST_OPEN, MOST_PAST, MOST_MENTORS, MOST_RUNS = 100, 10, 50, 5


async def show_home(visit: Visit) -> Response:
    async with read(visit.platform, visit.caller.member) as tx:
        user = await accounts.me(tx)
        values = await _bookings(tx, user) | {
            "reports": await _reports(tx),
            "has_password": await accounts.password_hash(tx, user.email) is not None,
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
        rate=major_units(user.hourly_rate, user.currency),
        presets=PRESETS,
        fortnightly=FORTNIGHTLY,
        earliest_start=EARLIEST_START,
        shortest=SHORTEST,
    )


def zone_of(user: User) -> ZoneInfo:
    """UTC for a zone that is no longer known, since this page is where it is mended."""
    try:
        return find_zone(user.timezone)
    except InvalidSchedule:
        return ZoneInfo("UTC")


async def _bookings(tx: Transaction, user: User) -> dict[str, Any]:
    def mine(table: sa.Table, *statuses: str, past: bool = False) -> sa.Select[Any]:
        query = table.select().where(owned_by(table, user.id), own_status(table).in_(statuses))
        if past:
            return query.order_by(table.c.starts_at.desc()).limit(MOST_PAST)
        return query.order_by(table.c.status == "unattended", table.c.starts_at).limit(MOST_OPEN)

    # Only the mentor can do anything about an unattended session.
    unattended = ["unattended"] if user.role == "mentor" else []
    over = {"completed", "cancelled", "unattended"}.difference(unattended)
    pending = await tx.all(Request, mine(tables.requests, "pending"))
    coming = await tx.all(Session, mine(tables.sessions, "running", "scheduled", *unattended))
    ended = await tx.all(Session, mine(tables.sessions, *over, past=True))
    refused = await tx.all(Request, mine(tables.requests, "declined", "expired", past=True))
    past = sorted([*ended, *refused], key=lambda booking: booking.starts_at, reverse=True)[:MOST_PAST]
    ids = {id for booking in (*pending, *coming, *past) for id in booking.both}
    people = await tx.all(User, tables.users.select().where(tables.users.c.id.in_(ids)))
    return {"pending": pending, "coming": coming, "past": past, "people": {each.id: each for each in people}}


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
