"""All that is stored about one member: handing it over, and erasing it."""

from datetime import datetime

import sqlalchemy as sa

from mentoring.domain import requests, schedules, sessions, tables
from mentoring.domain.fields import Record
from mentoring.domain.transaction import Transaction, owned_by
from mentoring.domain.users import User

NAME = "Erased member"


class Export(Record):
    exported_at: datetime
    user: User
    requests: list[requests.Request]
    sessions: list[sessions.Session]
    report_schedules: list[schedules.ReportSchedule]


async def export(tx: Transaction, id: int) -> Export:
    """Give all that is stored about a member."""
    user = await tx.get(User, tables.users, id)
    return Export(
        exported_at=tx.now,
        user=user,
        requests=await tx.all(requests.Request, _theirs(tables.requests, id)),
        sessions=await tx.all(sessions.Session, _theirs(tables.sessions, id)),
        report_schedules=await schedules.listing(tx, schedules.SchedulePage(user_id=id, limit=200)),
    )


async def erase(tx: Transaction, id: int) -> None:
    """Remove a member's name and address everywhere, for good. Their bills keep their sums."""
    user = await tx.get(User, tables.users, id, lock=True)
    if user.erased_at:
        return
    blank = {"meeting_url": None, "password_hash": None, "email_verified_at": None, "timezone": "UTC"}
    nobody = {"name": NAME, "email": f"erased-{id}@erased.invalid", "active": False, "erased_at": tx.now}
    await tx.update(User, tables.users, id, **nobody, **blank)
    await tx.connection.execute(tables.tokens.delete().where(tables.tokens.c.user_id == id))
    for table in (tables.requests, tables.sessions):
        await tx.connection.execute(table.update().where(owned_by(table, id)).values(topic=""))
    for schedule in await tx.all(schedules.Subscription, _theirs(tables.report_schedules, id)):
        await schedules.delete(tx, schedule.id)


def _theirs(table: sa.Table, id: int) -> sa.Executable:
    return table.select().where(owned_by(table, id)).order_by(table.c.id)
