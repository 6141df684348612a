"""Ends the sessions that were left running, and sets aside those that were never started."""

from datetime import datetime
from typing import Any

from sqlalchemy import Row

from mentoring.context import Context
from mentoring.domain.bookings import LONGEST
from mentoring.domain.sessions import Session, complete, set_aside
from mentoring.domain.tables import sessions
from mentoring.domain.transaction import Transaction
from mentoring.transactions import sweep
from scheduler import Run, job
from scheduler.builtin import WAITING


def is_forgotten(session: Session, now: datetime) -> bool:
    return (
        session.status in ("running", "scheduled")
        and now - (session.started_at or session.starts_at) > LONGEST
    )


@job("auto-end-sessions", "20,50 * * * *", idempotent=True)
async def auto_end_sessions(run: Run[Context]) -> dict[str, object]:
    cutoff = run.context.clock.now() - LONGEST
    if await run.scheduler.date_in_doubt():
        return {"ended": 0, "unattended": 0, **WAITING}
    running = sessions.select().where(sessions.c.status == "running", sessions.c.started_at < cutoff)
    waiting = sessions.select().where(sessions.c.status == "scheduled", sessions.c.starts_at < cutoff)
    return {"ended": await sweep(run, running, settle), "unattended": await sweep(run, waiting, settle)}


async def settle(tx: Transaction, row: Row[Any]) -> bool:
    session = Session.model_validate(row)
    if not is_forgotten(session, tx.now):
        return False
    deadline = (session.started_at or session.starts_at) + LONGEST
    if session.status == "running":
        await complete(tx, session, session.minutes, "session_auto_ended", deadline)
    else:
        await set_aside(tx, session, deadline)
    return True
