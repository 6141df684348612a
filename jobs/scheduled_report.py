"""Mails one report that a member has scheduled. Thousands fall due together, and most are empty."""

from functools import partial

import sqlalchemy as sa

from mentoring.context import Context
from mentoring.domain.accounts.users import User
from mentoring.domain.reports.contents import HAS_NEWS, Edition, no_news, window
from mentoring.domain.reports.schedules import JOB
from mentoring.domain.tables import report_schedules, users
from mentoring.domain.transaction import locked
from scheduler import Run, Unrecoverable, job

PAUSED, DELETED = "Paused: the report is switched off", "The report was deleted"

_this = report_schedules.c.id == sa.bindparam("one")
_OWNER = sa.select(users, HAS_NEWS.label("news"), report_schedules.c.reported_until.label("since")).where(
    _this, users.c.id == report_schedules.c.user_id
)
_LOCK = locked(report_schedules.select().where(_this))
_ADVANCE = report_schedules.update().where(_this)


@job(JOB, retries=1, retry_delay=5, backoff=2, idempotent=True)
async def scheduled_report(run: Run[Context]) -> dict[str, object]:
    if "id" not in run.args:
        raise Unrecoverable("this job runs members' schedules: name one, as in `mentoring run report-7`")
    asked = window(run.schedule, run.latest_tick) | {"one": run.args["id"]}
    async with run.context.database.read() as connection:
        owner = (await connection.execute(_OWNER, asked)).first()
        why_not: str | None = None
        if owner is None:
            why_not = DELETED
        elif not owner.active:
            raise Unrecoverable(f"user {owner.id} is deactivated")
        elif run.manual and await connection.run_sync(partial(_is_paused, run)):
            why_not = PAUSED
        elif not owner.news:
            why_not = await connection.run_sync(no_news, run.schedule, owner.id, owner.since, run.latest_tick)
    why_not = why_not or await run.context.database.transact(partial(report, run, User.model_validate(owner)))
    if why_not:
        return {"reports": 0, "reason": why_not}
    run.context.outbox.news.set()
    return {"reports": 1}


def report(run: Run[Context], user: User, connection: sa.Connection) -> str | None:
    """Queue the report, or say why not."""
    context, tick, id = run.context, run.latest_tick, run.args["id"]
    # Deleting and switching off take this lock too: either they drop our mail, or we see what they did.
    row = connection.execute(_LOCK, {"one": id}).first()
    if row is None:
        return DELETED
    if _is_paused(run, connection):
        return PAUSED
    edition = Edition(context.outbox, context.settings, tick, context.clock.now())
    if not (why_not := edition.send(connection, user, row.report, row.reported_until, id)):
        connection.execute(_ADVANCE, {"one": id, "reported_until": tick})
    return why_not


def _is_paused(run: Run[Context], connection: sa.Connection) -> bool:
    schedule = run.scheduler.sync.schedule(run.schedule, connection=connection)
    return schedule is None or schedule.paused
