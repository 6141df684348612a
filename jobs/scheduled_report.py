"""Mails one report that a member has scheduled. Thousands fall due together, and most are empty."""

import sqlalchemy as sa

from mentoring.context import Context
from mentoring.domain import reports
from mentoring.domain.schedules import JOB
from mentoring.domain.tables import report_schedules, sessions, unreported, users
from mentoring.domain.transaction import locked
from mentoring.domain.users import User
from mentoring.transactions import write
from scheduler import Run, Unrecoverable, job


@job(JOB, retries=1, retry_delay=5, backoff=2, idempotent=True)
async def scheduled_report(run: Run[Context]) -> dict[str, int]:
    id, tick = run.args["id"], run.latest_tick
    owner = (report_schedules.c.id == id, users.c.id == report_schedules.c.user_id)
    booked = (sessions.c.mentor_id == users.c.id) | (sessions.c.mentee_id == users.c.id)
    billed = sa.exists().where(unreported.c.report_key == run.schedule)
    news = billed | sa.exists().where(booked, reports.in_week_ahead(tick))
    async with run.context.database.read() as connection:
        found = (await connection.execute(sa.select(users, news.label("news")).where(*owner))).first()
    if found and not found.active:
        raise Unrecoverable(f"user {found.id} is deactivated")
    if not (found and found.news):
        return {"reports": 0}

    async with write(run) as tx:
        # Deleting and switching off take this lock too: either they drop our mail, or we see what they did.
        row = (await tx.connection.execute(locked(report_schedules.select().filter_by(id=id)))).first()
        timing = await tx.scheduler.schedule(run.schedule, connection=tx.connection)
        if row is None or timing is None or timing.paused:
            return {"reports": 0}
        if sent := await reports.send(
            tx, User.model_validate(found), row.report, row.reported_until, tick, id
        ):
            await tx.connection.execute(
                report_schedules.update().filter_by(id=id).values(reported_until=tick)
            )
    return {"reports": int(sent)}
