"""Reminds mentor and mentee of each session, an hour before, a day before or both, as each has chosen."""

from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from mentoring.context import Context
from mentoring.domain.bookings import parties, tell
from mentoring.domain.sessions import REMINDER_WINDOW, Session
from mentoring.domain.tables import sessions, users
from mentoring.domain.transaction import Transaction
from mentoring.mail import Priority
from mentoring.transactions import sweep
from scheduler import Run, job
from scheduler.builtin import WAITING

DAY_WINDOW = REMINDER_WINDOW + timedelta(hours=23)

_s = sessions.c
_WANTS_A_DAY = sa.exists().where(
    users.c.id.in_([_s.mentor_id, _s.mentee_id]), users.c.reminders.in_(["day", "both"])
)


def needs_reminder(session: Session, now: datetime) -> bool:
    return (
        session.status == "scheduled"
        and not session.reminded_at
        and now < session.starts_at <= now + REMINDER_WINDOW
    )


@job("session-reminders", "0,15,30,45 * * * *", retries=1, retry_delay=60, idempotent=True, critical=True)
async def session_reminders(run: Run[Context]) -> dict[str, object]:
    now = run.context.clock.now()
    if await run.scheduler.date_in_doubt():
        return {"reminded": 0, **WAITING}
    unreminded = sessions.select().where(_s.status == "scheduled", _s.reminded_at.is_(None))
    soon = _s.starts_at <= now + REMINDER_WINDOW
    tomorrow = unreminded.where(
        ~soon, _s.starts_at <= now + DAY_WINDOW, _s.day_reminded_at.is_(None), _WANTS_A_DAY
    )
    return {
        "reminded": await sweep(run, unreminded.where(soon), remind)
        + await sweep(run, tomorrow, remind_early)
    }


async def remind(tx: Transaction, row: sa.Row[Any]) -> bool:
    session = Session.model_validate(row)
    if not needs_reminder(session, tx.now):
        return False
    # After a booking at short notice, this is also the turn of whoever wants only a day's notice.
    mails = await _tell(tx, session, REMINDER_WINDOW, "hour", "both") + await _tell(
        tx, session, DAY_WINDOW, "day"
    )
    await tx.update(Session, sessions, session.id, reminded_at=tx.now)
    return mails > 0


async def remind_early(tx: Transaction, row: sa.Row[Any]) -> bool:
    session = await tx.update(Session, sessions, row.id, day_reminded_at=tx.now)
    return await _tell(tx, session, DAY_WINDOW, "day", "both") > 0


async def _tell(tx: Transaction, session: Session, window: timedelta, *choices: str) -> int:
    to = [user.id for user in (await parties(tx, session)).values() if user.reminders in choices]
    if not to:
        return 0
    urgent = window == REMINDER_WINDOW
    return await tell(
        tx,
        session,
        to,
        "session_reminder" if urgent else "session_day_reminder",
        # The start alone would not do: a session can be moved away and back.
        key=f"{session.id}:{session.starts_at.isoformat()}:{session.revision}",
        topic=session.mail_topic,
        priority=Priority.URGENT if urgent else Priority.NORMAL,
        expires_at=session.starts_at,
        owed_since=max(session.starts_at - window, session.moved_at or session.created_at),
        critical=urgent,
    )
