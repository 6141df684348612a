"""Mails each mentor the figures of their week."""

from datetime import datetime
from typing import Any

from sqlalchemy import Row

from mentoring.context import Context
from mentoring.domain import reports
from mentoring.domain.tables import users
from mentoring.domain.transaction import Transaction
from mentoring.domain.users import User
from mentoring.transactions import sweep
from scheduler import Run, job


def is_owed(reported_until: datetime | None, tick: datetime, now: datetime) -> bool:
    """Whether no report has reached this tick. One dated far ahead by a wrong clock does not count."""
    return reported_until is None or not tick <= reported_until <= now + reports.CLOCK_STEP


@job("weekly-reports", "1 6 * * 5", timeout=3600, idempotent=True)
async def weekly_reports(run: Run[Context]) -> dict[str, int]:
    tick = run.latest_tick

    async def report(tx: Transaction, row: Row[Any]) -> bool:
        if not is_owed(row.reported_until, tick, tx.now):
            return False
        await tx.connection.execute(users.update().where(users.c.id == row.id).values(reported_until=tick))
        since = row.reported_until or min(row.created_at, tick - reports.WEEK)
        return await reports.send(tx, User.model_validate(row), "weekly_report", since, tick)

    mentors = users.select().where(users.c.role == "mentor", users.c.active, users.c.weekly_report)
    return {"reports": await sweep(run, mentors, report)}
