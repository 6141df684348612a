"""Mails each mentor the figures of their week."""

from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from mentoring.context import Context
from mentoring.domain.accounts.users import User
from mentoring.domain.reports import contents as reports
from mentoring.domain.tables import users
from mentoring.transactions import sweep_plainly
from scheduler import Run, job
from scheduler.builtin import WAITING

PUT_OFF = "weekly-reports-put-off"
"""The key of the one-off run that stands in for a tick while the date is in doubt."""
LOOK_AGAIN = timedelta(minutes=15)

_ADVANCE = users.update().where(users.c.id == sa.bindparam("one"))


def is_owed(reported_until: datetime | None, tick: datetime, now: datetime) -> bool:
    """Whether no report has reached this tick. One dated far ahead by a wrong clock does not count."""
    return reported_until is None or not tick <= reported_until <= now + reports.CLOCK_STEP


@job("weekly-reports", "1 6 * * 5", timeout=3600, idempotent=True)
async def weekly_reports(run: Run[Context], tick: datetime | None = None) -> dict[str, object]:
    """`tick` is given only to the run that stands in for one."""
    context, stands_in, tick = run.context, tick is not None, tick or run.latest_tick
    if await run.scheduler.date_in_doubt():
        # The other jobs soon tick again. This one's next tick is a week away.
        await run.scheduler.enqueue(weekly_reports.with_args(tick), delay=LOOK_AGAIN, key=PUT_OFF)
        return {"reports": 0, **WAITING}
    if not stands_in:
        # If the clock was wrong and has been put right, that run would wait for years.
        await run.scheduler.cancel(PUT_OFF)
    edition = reports.Edition(context.outbox, context.settings, tick, context.clock.now())

    def report(connection: sa.Connection, row: sa.Row[Any]) -> bool:
        if not is_owed(row.reported_until, tick, edition.now):
            return False
        connection.execute(_ADVANCE, {"one": row.id, "reported_until": tick})
        since = row.reported_until or min(row.created_at, tick - reports.WEEK)
        return edition.send(connection, User.model_validate(row), "weekly_report", since) is None

    mentors = users.select().where(users.c.role == "mentor", users.c.active, users.c.weekly_report)
    if (sent := await sweep_plainly(run, mentors, report)) or run.bad_rows:
        return {"reports": sent}
    async with context.database.read() as connection:
        anyone = await connection.scalar(sa.select(mentors.exists()))
    return {
        "reports": 0,
        "reason": reports.already_sent(tick) if anyone else "No active mentor has it switched on",
    }
