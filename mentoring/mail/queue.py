"""The sender's reads and writes. Each write names the state it expects, which fences off a former sender."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from mentoring.mail.delivery import Outcome, Reply
from mentoring.mail.flags import flag_if_bouncing
from mentoring.mail.hold import MAX_DELAY, Hold, back_off, current_hold
from mentoring.mail.outbox import BATCH
from mentoring.mail.tables import Status, attempts, dropped, flags, intact, messages
from scheduler.database import Id, Instant, insert

Row = sa.Row[*tuple[Any, ...]]

GIVE_UP_AFTER = timedelta(days=4)
"""For mail that has no expiry of its own and is still being deferred."""

_queued = messages.c.status == Status.QUEUED
_abandoned = messages.c.status == Status.SENDING
_flag = sa.select(flags.c.reason).where(flags.c.address == messages.c.recipient).scalar_subquery()
_now, _horizon = (sa.bindparam(name, type_=Instant) for name in ("now", "horizon"))
_id, _tried = sa.bindparam("message", type_=Id), sa.bindparam("tried", type_=sa.Integer)

# Built once: building a statement takes longer than running it, and these run for every mail.
_SURVEY = sa.select(
    sa.exists().where(_queued),
    sa.exists().where(_abandoned),
    sa.select(sa.func.min(messages.c.expires_at)).where(_queued).scalar_subquery(),
)
_DUE = sa.select(messages, _flag.label("flag")).where(
    _queued, messages.c.retry_at.is_(None) | (messages.c.retry_at <= _now) | (messages.c.retry_at > _horizon)
)
_MOST_URGENT = _DUE.order_by(messages.c.priority, messages.c.id).limit(1)
_LEAST_TRIED = _DUE.order_by(messages.c.attempts, messages.c.priority, messages.c.id).limit(1)
_CHANGE = messages.update().where(messages.c.id == _id)
_IF_UNCHANGED = _CHANGE.where(_queued, messages.c.attempts == _tried)
_IF_IN_FLIGHT = _CHANGE.where(_abandoned, messages.c.attempts == _tried + 1)
_IF_UNSETTLED = _CHANGE.where(
    _abandoned | (messages.c.status == Status.UNCONFIRMED), messages.c.attempts == _tried + 1
)
_CLAIM = _IF_UNCHANGED.where(
    _flag.is_(None), messages.c.expires_at.is_(None) | (messages.c.expires_at > _now)
).values(status=Status.SENDING, attempts=_tried + 1)


@dataclass(frozen=True)
class Attempt:
    row: Row
    """The message as it was read before the attempt."""
    reply: Reply
    at: datetime
    claimed: bool


@dataclass(frozen=True)
class Outlook:
    untidy: bool = False
    due: Row | None = None
    next_change: float | None = None
    """Seconds until a retry falls due or a message expires."""


def look(connection: sa.Connection, now: datetime) -> Outlook:
    any_queued, any_abandoned, expiry = connection.execute(_SURVEY).one()
    if any_abandoned or (expiry and expiry <= now):
        return Outlook(untidy=True)
    if not any_queued:
        return Outlook()
    # A hold tries the least tried message, so that one bad message cannot keep it from lifting.
    turn = _LEAST_TRIED if current_hold(connection) else _MOST_URGENT
    # A retry further off than any delay was dated by a clock that has since been set back.
    if due := connection.execute(turn, {"now": now, "horizon": now + 2 * MAX_DELAY}).first():
        return Outlook(due=due)
    retry = connection.scalar(sa.select(sa.func.min(messages.c.retry_at)).where(_queued))
    waits = [(instant - now).total_seconds() for instant in (retry, expiry) if instant]
    return Outlook(next_change=min(waits, default=None))


def tidy(connection: sa.Connection, now: datetime) -> list[Attempt]:
    """Drop expired mail, and give up on what an earlier sender left in flight. Returns the latter."""
    expired = sa.select(messages.c.id).where(_queued, messages.c.expires_at <= now).limit(BATCH)
    connection.execute(
        messages.update()
        .where(messages.c.id.in_(connection.scalars(expired.with_for_update()).all()))
        .values(status=Status.DROPPED, reason="It expired before it could be sent.", secrets=None)
    )
    reply = Reply(Outcome.UNCONFIRMED, "The sending process stopped before it recorded the server's answer.")
    before = sa.select(
        *messages.c["id", "recipient", "template"], (messages.c.attempts - 1).label("attempts")
    )
    rows = connection.execute(before.where(_abandoned).with_for_update())
    abandoned = [Attempt(row, reply, now, claimed=True) for row in rows.all()]
    for attempt in abandoned:
        record(connection, attempt)
    return abandoned


def drop_flagged(connection: sa.Connection, row: Row) -> None:
    reason = f"The address is flagged: {row.flag}"
    connection.execute(_IF_UNCHANGED, _as_read(row) | dropped(reason))


def claim(connection: sa.Connection, row: Row, now: datetime) -> bool:
    """Whoever commits this is the only one who may transmit the message."""
    return bool(connection.execute(_CLAIM, _as_read(row) | {"now": now}).rowcount)


def record(connection: sa.Connection, attempt: Attempt) -> Hold | None:
    """Write an attempt's result, and return the hold that then stands. It is safe to repeat."""
    row, number = attempt.row, attempt.row.attempts + 1
    # A sender that was taken for dead may yet report that its mail arrived.
    update = (_IF_UNSETTLED if attempt.reply.ok else _IF_IN_FLIGHT) if attempt.claimed else _IF_UNCHANGED
    outcome = _outcome(connection, attempt)
    change = {"attempts": number, "reason": attempt.reply.text, "retry_at": None} | _change(outcome, attempt)
    if not connection.execute(update, _as_read(row) | change).rowcount:
        return current_hold(connection)
    result = {"at": attempt.at, "outcome": outcome, "reply": attempt.reply.text}
    connection.execute(
        insert(connection, attempts)
        .values(message=row.id, number=number, **result)
        .on_conflict_do_update(index_elements=["message", "number"], set_=result)
    )
    if outcome is Outcome.BOUNCED:
        flag_if_bouncing(connection, row.recipient, attempt.at)
    hold = current_hold(connection)
    if outcome is Outcome.BLOCKED:
        if hold:
            _requeue(connection, [row.id, *hold.blocked])
        # Only now is it clear whether the message has left the queue.
        wipe = messages.update().where(messages.c.id == row.id, ~_queued)
        connection.execute(wipe.values(secrets=None))
    return hold


def _as_read(row: Row) -> dict[str, object]:
    return {"message": row.id, "tried": row.attempts}


def _outcome(connection: sa.Connection, attempt: Attempt) -> Outcome:
    row, outcome = attempt.row, attempt.reply.outcome
    if outcome is Outcome.DEFERRED and not row.expires_at and attempt.at - row.queued_at > GIVE_UP_AFTER:
        return Outcome.FAILED if row.retry_at else outcome
    if outcome is Outcome.BLOCKED and not current_hold(connection):
        # Blocked again though other mail has gone since: this one is about the recipient after all.
        before = sa.exists().where(attempts.c.message == row.id, attempts.c.outcome == Outcome.BLOCKED)
        return Outcome.FAILED if connection.scalar(before.select()) else outcome
    return outcome


def _change(outcome: Outcome, attempt: Attempt) -> dict[str, object]:
    match outcome:
        case Outcome.DEFERRED:
            return {"status": Status.QUEUED, "retry_at": attempt.at + back_off(attempt.row.attempts + 1)}
        case Outcome.OUR_FAULT:
            return {"status": Status.QUEUED}
        case Outcome.BLOCKED:
            return {"status": Status.FAILED}
        case Outcome.SENT | Outcome.CAPTURED:
            return {"status": Status(outcome), "sent_at": attempt.at, "secrets": None}
        case _:
            return {"status": Status(outcome), "secrets": None}


def _requeue(connection: sa.Connection, ids: list[int]) -> None:
    connection.execute(
        messages.update()
        .where(messages.c.id.in_(ids), messages.c.status == Status.FAILED, ~messages.c.dismissed, intact)
        .values(status=Status.QUEUED)
    )
