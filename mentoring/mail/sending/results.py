"""Records an attempt, and what it shows about earlier ones.

Each write names the state that it expects, which fences off a former sender.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from mentoring.mail.flags import weigh_bounce
from mentoring.mail.sending.hold import (
    ACCEPTED,
    MAX_DELAY,
    Try,
    back_off,
    find_hold,
    unsuccessful,
)
from mentoring.mail.tables import Row, Status, attempts, intact, messages
from mentoring.mail.transports.delivery import Outcome, Reply
from mentoring.mail.transports.smtp_replies import gist, is_our_quota, is_throttling, judge_theirs
from scheduler.database import Id, insert

GIVE_UP_AFTER = timedelta(days=4)
"""For mail that has no expiry of its own and is still being refused."""

_m, _a = messages.c, attempts.c
_tried = sa.bindparam("tried", type_=sa.Integer)

# Built once: building a statement takes longer than running it, and these run for every mail.
_CHANGE = messages.update().where(
    _m.id == sa.bindparam("message", type_=Id), _m.recipient == sa.bindparam("address")
)
IF_UNCHANGED = _CHANGE.where(_m.status == Status.QUEUED, _m.attempts == _tried)
_IF_IN_FLIGHT = _CHANGE.where(_m.status == Status.SENDING, _m.attempts == _tried + 1)
_IF_UNSETTLED = _CHANGE.where(
    (_m.status == Status.SENDING) | (_m.status == Status.UNCONFIRMED), _m.attempts == _tried + 1
)
_LAST_SUCCESS = sa.select(_a.id).where(_a.outcome.in_(ACCEPTED)).order_by(_a.id.desc()).limit(1)


@dataclass(frozen=True)
class Attempt:
    row: Row
    """The message as it was read before the attempt."""
    reply: Reply
    at: datetime
    claimed: bool


def as_read(row: Row) -> dict[str, object]:
    return {"message": row.id, "tried": row.attempts, "address": row.recipient}


def record(connection: sa.Connection, attempt: Attempt) -> list[Try]:
    """Write an attempt's result, and return the unsuccessful tries that then stand. It is safe to repeat."""
    row, reply, number = attempt.row, attempt.reply, attempt.row.attempts + 1
    before = unsuccessful(connection)
    theirs = _is_theirs(connection, attempt)
    outcome = _outcome(attempt, theirs, held=bool(find_hold(before)))
    # A sender that was taken for dead may yet report that its mail arrived.
    update = (_IF_UNSETTLED if reply.ok else _IF_IN_FLIGHT) if attempt.claimed else IF_UNCHANGED
    change = {"attempts": number, "reason": reply.text, "retry_at": None, "urged": False}
    if not connection.execute(update, as_read(row) | change | _change(outcome, attempt)).rowcount:
        return before
    result = {"at": attempt.at, "outcome": outcome, "reply": reply.text, "theirs": theirs}
    connection.execute(
        insert(connection, attempts)
        .values(message=row.id, number=number, recipient=row.recipient, **result)
        .on_conflict_do_update(index_elements=["message", "number"], set_=result)
    )
    if reply.ok:
        _try_again(connection, before)
        return []
    if outcome is Outcome.BOUNCED:
        weigh_bounce(connection, row.recipient, attempt.at)
    tries = unsuccessful(connection)
    if hold := find_hold(tries):
        ended = _m.status.in_((Status.FAILED, Status.BOUNCED))
        back = messages.update().where(_m.id.in_(hold.blocked), ended, ~_m.dismissed, intact)
        connection.execute(back.values(status=Status.QUEUED))
    return tries


def _is_theirs(connection: sa.Connection, attempt: Attempt) -> bool:
    """Whether the recipient was refused like this before, with other mail accepted in between.

    One success proves nothing: the fault may have been ours, and mended. Nor does it under a quota, which
    lets a few through whenever it has room.
    """
    text = attempt.reply.text
    if not (kind := gist(text)) or is_our_quota(text) or is_throttling(text):
        return False
    address = attempt.row.recipient
    theirs = sa.select(_a.reply).join(messages).where(_m.recipient == address, _a.recipient == address)
    earlier = theirs.where(_a.id <= _LAST_SUCCESS.scalar_subquery().correlate(None))
    # `+ 0` keeps the database on the recipient's few messages, rather than going back through all attempts.
    return gist(connection.scalar(earlier.order_by((_a.id + 0).desc()).limit(1)) or "") == kind


def _outcome(attempt: Attempt, theirs: bool, *, held: bool) -> Outcome:
    row, outcome = attempt.row, attempt.reply.outcome
    if outcome is Outcome.BLOCKED and theirs:
        return judge_theirs(attempt.reply.text)
    overdue = row.retry_at and not row.expires_at and attempt.at - row.queued_at > GIVE_UP_AFTER
    return (
        Outcome.FAILED if overdue and not held and outcome in (Outcome.DEFERRED, Outcome.BLOCKED) else outcome
    )


def _change(outcome: Outcome, attempt: Attempt) -> dict[str, object]:
    failures = attempt.row.attempts + 1
    match outcome:
        case Outcome.DEFERRED if is_throttling(attempt.reply.text):
            # It grows faster than the sender's pause, so one message cannot keep the others waiting.
            delay = min(timedelta(seconds=2 * 4 ** min(failures - 1, 10)), MAX_DELAY)
            return {"status": Status.QUEUED, "retry_at": attempt.at + delay}
        case Outcome.DEFERRED | Outcome.BLOCKED:
            return {"status": Status.QUEUED, "retry_at": attempt.at + back_off(failures)}
        case Outcome.OUR_FAULT:
            return {"status": Status.QUEUED}
        case Outcome.SENT:
            return {"status": Status.SENT, "sent_at": attempt.at, "secrets": None}
        case _:
            return {"status": Status(outcome), "secrets": None}


def _try_again(connection: sa.Connection, tries: list[Try]) -> None:
    """After a success, what a hold kept back can go, and a second refusal will show whose the first was."""
    held = find_hold(tries)
    if ids := {each.message for each in tries if held or each.outcome == Outcome.BLOCKED}:
        waiting = messages.update().where(_m.id.in_(ids), _m.status == Status.QUEUED)
        connection.execute(waiting.values(retry_at=None))
