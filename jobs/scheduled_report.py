"""Mails one report that a member has scheduled. Thousands fall due together, and most are empty."""

from functools import partial

import sqlalchemy as sa

from mentoring.context import Context
from mentoring.domain.accounts.users import User
from mentoring.domain.reports.contents import HAS_NEWS, Edition, no_news, schedule_ids, schedule_key, window
from mentoring.domain.reports.schedules import JOB
from mentoring.domain.tables import report_schedules, users
from mentoring.domain.transaction import locked
from scheduler import Run, Unrecoverable, job

PAUSED, DELETED = "Paused: the report is switched off", "The report was deleted"
UNSUBSCRIBED = "The member has unsubscribed"

_this = report_schedules.c.id == sa.bindparam("one")
_OWNER = sa.select(users, HAS_NEWS.label("news"), report_schedules.c.reported_until.label("since")).where(
    _this, users.c.id == report_schedules.c.user_id
)
_LOCK = locked(report_schedules.select().where(_this))
_ADVANCE = report_schedules.update().where(_this)


@job(JOB, retries=1, retry_delay=5, backoff=2, idempotent=True)
async def scheduled_report(run: Run[Context], id: int = 0) -> dict[str, object]:
    if not schedule_ids([schedule_key(id)]):
        raise Unrecoverable("this job runs members' schedules: name one, as in `mentoring run report-7`")
    # A turn at the write lock and a commit cost more than a report does, so several share them.
    if why_not := await run.context.database.transact_shared(partial(report, run, id)):
        return {"reports": 0, "reason": why_not}
    run.context.outbox.news.set()
    return {"reports": 1}


def report(run: Run[Context], id: int, connection: sa.Connection) -> str | None:
    """Queue the report, or say why not."""
    context, tick = run.context, run.latest_tick
    # A run with arguments has no schedule of its own.
    key = schedule_key(id)
    owner = connection.execute(_OWNER, window(key, tick) | {"one": id}).first()
    if owner is None:
        return DELETED
    if not owner.active:
        raise Unrecoverable(f"member {owner.id} is deactivated")
    if not (owner.news or run.manual):
        return no_news(connection, key, owner.id, owner.since, tick)
    # Deleting and switching off take this lock too: either they drop our mail, or we see what they did.
    row = connection.execute(_LOCK, {"one": id}).first()
    if row is None:
        return DELETED
    if not row.subscribed:
        return UNSUBSCRIBED
    schedule = run.scheduler.sync.schedule(key, connection=connection)
    if schedule is None or schedule.paused:
        return PAUSED
    edition = Edition(context.outbox, context.settings, tick, context.clock.now())
    why_not = edition.send(connection, User.model_validate(owner), row.report, row.reported_until, id)
    if not why_not:
        connection.execute(_ADVANCE, {"one": id, "reported_until": tick})
    return why_not
