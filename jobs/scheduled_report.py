"""Mails one report that a member has scheduled. Thousands fall due together, and most are empty."""

from functools import partial

import sqlalchemy as sa

from mentoring.context import Context
from mentoring.domain.reports import HAS_NEWS, Edition, window
from mentoring.domain.schedules import JOB
from mentoring.domain.tables import report_schedules, users
from mentoring.domain.transaction import locked
from mentoring.domain.users import User
from mentoring.transactions import transact
from scheduler import Run, Unrecoverable, job
from scheduler.store.history import list_schedules

_this = report_schedules.c.id == sa.bindparam("one")
_OWNER = sa.select(users, HAS_NEWS.label("news")).where(_this, users.c.id == report_schedules.c.user_id)
_LOCK = locked(report_schedules.select().where(_this))
_ADVANCE = report_schedules.update().where(_this)


@job(JOB, retries=1, retry_delay=5, backoff=2, idempotent=True)
async def scheduled_report(run: Run[Context]) -> dict[str, int]:
    if "id" not in run.args:
        raise Unrecoverable("this job runs members' schedules: name one, as in `mentoring run report-7`")
    asked = window(run.schedule, run.latest_tick) | {"one": run.args["id"]}
    async with run.context.database.read() as connection:
        owner = (await connection.execute(_OWNER, asked)).first()
    if owner and not owner.active:
        raise Unrecoverable(f"user {owner.id} is deactivated")
    if not (owner and owner.news):
        return {"reports": 0}
    return {"reports": await transact(run, partial(report, run, User.model_validate(owner)))}


def report(run: Run[Context], user: User, connection: sa.Connection) -> int:
    context, tick, id = run.context, run.latest_tick, run.args["id"]
    # Deleting and switching off take this lock too: either they drop our mail, or we see what they did.
    row = connection.execute(_LOCK, {"one": id}).first()
    if row is None or all(each.paused for each in list_schedules(connection, [run.schedule], None, None, 1)):
        return 0
    edition = Edition(context.outbox, context.settings, tick, context.clock.now())
    if not edition.send(connection, user, row.report, row.reported_until, id):
        return 0
    connection.execute(_ADVANCE, {"one": id, "reported_until": tick})
    return 1
