"""Ends the sessions that were left running, and sets aside those that were never started."""

from datetime import datetime
from typing import Any

from sqlalchemy import Row

from mentoring.context import Context
from mentoring.domain.bookings import LONGEST, tell
from mentoring.domain.sessions import Session, complete
from mentoring.domain.tables import sessions
from mentoring.domain.transaction import Transaction
from mentoring.transactions import sweep
from scheduler import Run, job


def is_forgotten(session: Session, now: datetime) -> bool:
    return (
        session.status in ("running", "scheduled")
        and now - (session.started_at or session.starts_at) > LONGEST
    )


@job("auto-end-sessions", "20,50 * * * *", idempotent=True)
async def auto_end_sessions(run: Run[Context]) -> dict[str, int]:
    cutoff = run.context.clock.now() - LONGEST
    running = sessions.select().where(sessions.c.status == "running", sessions.c.started_at < cutoff)
    waiting = sessions.select().where(sessions.c.status == "scheduled", sessions.c.starts_at < cutoff)
    return {"ended": await sweep(run, running, settle), "unattended": await sweep(run, waiting, settle)}


async def settle(tx: Transaction, row: Row[Any]) -> bool:
    session = Session.model_validate(row)
    if not is_forgotten(session, tx.now):
        return False
    deadline = (session.started_at or session.starts_at) + LONGEST
    if session.status == "running":
        session = await complete(tx, session, session.minutes)
        await tell(tx, session, session.both, "session_auto_ended", session.id, owed_since=deadline)
    else:
        await tx.update(Session, sessions, session.id, status="unattended")
        await tell(tx, session, {session.mentor_id}, "session_unattended", session.id, owed_since=deadline)
    return True
