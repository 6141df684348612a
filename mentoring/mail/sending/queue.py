"""What the sender does next, and how it claims a message."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from mentoring.mail import moves
from mentoring.mail.outbox import BATCH
from mentoring.mail.sending.hold import MAX_DELAY, Try, find_hold, unsuccessful
from mentoring.mail.sending.outdated import Review, why_outdated
from mentoring.mail.sending.results import IF_UNCHANGED, Attempt, as_read, record
from mentoring.mail.tables import Row, Status, dropped, flags, messages
from mentoring.mail.transports.delivery import Outcome, Reply
from scheduler.database import Id, Instant, from_micros
from scheduler.database.prepared import Prepared

Doubt = Callable[[sa.Connection], bool]
"""Whether the clock has leapt so far that its date is not yet believed."""
RECENT = timedelta(days=7)
"""Doubt lasts a day, and follows a leap of over 30. So older mail than this is from before the leap."""

_m = messages.c
_queued, _abandoned = _m.status == Status.QUEUED, _m.status == Status.SENDING
_flag = sa.select(flags.c.reason).where(flags.c.address == _m.recipient).scalar_subquery()
_now, _horizon = (sa.bindparam(name, type_=Instant) for name in ("now", "horizon"))

# An idle server runs it each second.
_SURVEY = Prepared(
    "SELECT EXISTS (SELECT 1 FROM mail_messages WHERE status = 'queued'), "
    "EXISTS (SELECT 1 FROM mail_messages WHERE status = 'sending'), "
    "(SELECT min(expires_at) FROM mail_messages WHERE status = 'queued')"
)
# Built once: building a statement takes longer than running it, and these run for every mail.
_QUEUED = sa.select(messages, _flag.label("flag"), moves.follows.label("follows")).where(_queued)
_MOST_URGENT = (
    _QUEUED.where(_m.retry_at.is_(None) | (_m.retry_at <= _now) | (_m.retry_at > _horizon))
    .order_by(_m.priority, _m.id)
    .limit(1)
)
_LOCK = _QUEUED.where(_m.id == sa.bindparam("message", type_=Id)).with_for_update(of=messages)


@dataclass(frozen=True)
class Outlook:
    untidy: bool = False
    due: Row | None = None
    unfit: bool = False
    """The due message cannot go as it is, and needs `set_aside`."""
    next_change: float | None = None
    """Seconds until a retry falls due or a message expires."""


def look(connection: sa.Connection, now: datetime, review: Review | None, in_doubt: Doubt) -> Outlook:
    any_queued, any_abandoned, expires_at = _SURVEY(connection)[0]
    if not (any_queued or any_abandoned):
        return Outlook()
    expiry = None if expires_at is None else from_micros(expires_at)
    if any_abandoned or (
        expiry and expiry <= now and connection.scalar(_expired(connection, now, in_doubt).limit(1))
    ):
        return Outlook(untidy=True)
    turn = _tried_longest_ago(tries) if find_hold(tries := unsuccessful(connection)) else _MOST_URGENT
    # A retry further off than any delay was dated by a clock that has since been set back.
    times = {"now": now, "horizon": now + 2 * MAX_DELAY}
    due = connection.execute(turn, times).first()
    if due and due.queued_at < now - RECENT:
        due = connection.execute(turn.where(_datable(connection, now, in_doubt)), times).first()
    if due:
        return Outlook(due=due, unfit=bool(due.follows or _objection(connection, due, now, review)))
    retry = connection.scalar(sa.select(sa.func.min(_m.retry_at)).where(_queued))
    waits = [(instant - now).total_seconds() for instant in (retry, expiry) if instant and instant > now]
    return Outlook(next_change=min(waits, default=None))


def tidy(connection: sa.Connection, now: datetime, in_doubt: Doubt) -> list[Attempt]:
    """Drop expired mail, and give up on what an earlier sender left in flight. Returns the latter."""
    expired = _expired(connection, now, in_doubt).limit(BATCH)
    reason = sa.func.coalesce(_m.outdated, "It expired before it could be sent.")
    connection.execute(
        messages.update()
        .where(_m.id.in_(connection.scalars(expired.with_for_update()).all()))
        .values(status=Status.DROPPED, reason=reason, secrets=None)
    )
    reply = Reply(Outcome.UNCONFIRMED, "The sending process stopped before it recorded the server's answer.")
    before = sa.select(*_m["id", "recipient", "template", "retry_at"], (_m.attempts - 1).label("attempts"))
    rows = connection.execute(before.where(_abandoned).with_for_update())
    abandoned = [Attempt(row, reply, now, claimed=True) for row in rows.all()]
    for attempt in abandoned:
        record(connection, attempt)
    return abandoned


def set_aside(connection: sa.Connection, id: int, now: datetime, review: Review | None) -> None:
    """Turn a message to its recipient's present address, or drop it."""
    if (row := connection.execute(_LOCK, {"message": id}).first()) is None:
        return
    if row.follows:
        moves.forward(connection, _m.id == id)
    elif objection := _objection(connection, row, now, review):
        connection.execute(IF_UNCHANGED, as_read(row) | dropped(objection))


def claim(connection: sa.Connection, row: Row, now: datetime, review: Review | None) -> bool:
    """Whoever commits this is the only one who may transmit the message."""
    fresh = connection.execute(_LOCK, {"message": row.id}).first()
    if fresh is None or fresh.follows or fresh.body != row.body or _objection(connection, fresh, now, review):
        return False
    sending = {"status": Status.SENDING, "attempts": row.attempts + 1}
    return bool(connection.execute(IF_UNCHANGED, as_read(row) | sending).rowcount)


def _expired(connection: sa.Connection, now: datetime, in_doubt: Doubt) -> sa.Select[int]:
    return sa.select(_m.id).where(_queued, _m.expires_at <= now, _datable(connection, now, in_doubt))


def _datable(connection: sa.Connection, now: datetime, in_doubt: Doubt) -> sa.ColumnElement[bool]:
    """While a leap of the clock is in doubt, mail from before it can be neither sent nor given up."""
    return _m.queued_at >= now - RECENT if in_doubt(connection) else sa.true()


def _objection(connection: sa.Connection, row: Row, now: datetime, review: Review | None) -> str | None:
    if row.flag is not None:
        return f"The address is flagged: {row.flag}"
    return None if row.overruled else why_outdated(connection, row, now, review)


def _tried_longest_ago(tries: list[Try]) -> sa.Select[*tuple[object, ...]]:
    """The test of a hold. No one message or recipient can then keep it from lifting."""
    addresses = {each.recipient: position for position, each in enumerate(tries, 1)}
    ids = {each.message: position for position, each in enumerate(tries, 1)}
    turns = sa.case(addresses, value=_m.recipient, else_=0), sa.case(ids, value=_m.id, else_=0)
    return _QUEUED.order_by(_m.urged.desc(), *turns, _m.attempts, _m.priority, _m.id).limit(1)
