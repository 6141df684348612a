"""Reminds mentor and mentee of each session that is about to start."""

from datetime import datetime
from typing import Any

from sqlalchemy import Row

from mentoring.context import Context
from mentoring.domain.bookings import tell
from mentoring.domain.sessions import REMINDER_WINDOW, Session
from mentoring.domain.tables import sessions
from mentoring.domain.transaction import Transaction
from mentoring.mail import Priority
from mentoring.transactions import sweep
from scheduler import Run, job


def needs_reminder(session: Session, now: datetime) -> bool:
    return (
        session.status == "scheduled"
        and not session.reminded_at
        and now < session.starts_at <= now + REMINDER_WINDOW
    )


@job("session-reminders", "0,15,30,45 * * * *", retries=1, retry_delay=60, idempotent=True, critical=True)
async def session_reminders(run: Run[Context]) -> dict[str, int]:
    soon = sessions.c.starts_at <= run.context.clock.now() + REMINDER_WINDOW
    query = sessions.select().where(sessions.c.status == "scheduled", sessions.c.reminded_at.is_(None), soon)
    return {"reminded": await sweep(run, query, remind)}


async def remind(tx: Transaction, row: Row[Any]) -> bool:
    session = Session.model_validate(row)
    if not needs_reminder(session, tx.now):
        return False
    await tell(
        tx,
        session,
        session.both,
        "session_reminder",
        # The start alone would not do: a session can be moved away and back.
        key=f"{session.id}:{session.starts_at.isoformat()}:{session.revision}",
        topic=session.mail_topic,
        priority=Priority.URGENT,
        expires_at=session.starts_at,
        owed_since=max(session.starts_at - REMINDER_WINDOW, session.moved_at or session.created_at),
        critical=True,
    )
    await tx.update(Session, sessions, session.id, reminded_at=tx.now)
    return True
