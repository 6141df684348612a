"""The problems of mail, derived from the log."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from mentoring.mail.message import Priority
from mentoring.mail.sending.hold import doubtful_bounces, find_hold, unsuccessful
from mentoring.mail.tables import Status, attempts, messages
from mentoring.mail.transports.delivery import Outcome
from mentoring.mail.transports.smtp_replies import names_our_side
from scheduler import Database, Problem

LATE = timedelta(minutes=15)

_RESEND = "Open the mail log, read the reason, and resend or dismiss each."
_UNTIL_RESOLVED = {
    Status.UNCONFIRMED: (
        "mail-unconfirmed",
        "may or may not have arrived",
        "Look for each in your provider's log by recipient and time, since some replace our Message-ID. "
        "Then resend or dismiss it in the mail log.",
    ),
    Status.FAILED: ("mail-failed", "could not be delivered", _RESEND),
    Status.DROPPED: ("mail-expired", "expired unsent", _RESEND),
    Status.HELD: (
        "mail-restored",
        "held after a restore may have been sent already",
        "Compare with your provider's log, then release or discard held mail in the mail log.",
    ),
    Status.CAPTURED: (
        "mail-captured",
        "went to the Maildir and reached nobody",
        "Set MENTORING_SMTP_URL or MENTORING_SMTP_HOST and restart. "
        "Then release or dismiss captured mail in the mail log.",
    ),
}


class MailCheck:
    """`local` says that the site is somebody's own machine, where captured mail is as it should be."""

    def __init__(self, database: Database, *, local: bool) -> None:
        self._database = database
        self._watched = [status for status in _UNTIL_RESOLVED if not (local and status is Status.CAPTURED)]

    async def __call__(self, now: datetime) -> list[Problem]:
        async with self._database.read() as connection:
            return await connection.run_sync(
                lambda plain: [*_refused(plain), *_stuck(plain, now), *self._unresolved(plain)]
            )

    def _unresolved(self, connection: sa.Connection) -> list[Problem]:
        counts = connection.execute(
            sa.select(messages.c.status, sa.func.count())
            .where(messages.c.status.in_(self._watched), ~messages.c.dismissed)
            .group_by(messages.c.status)
        )
        problems = []
        for status, count in counts:
            key, what, advice = _UNTIL_RESOLVED[status]
            problems.append(Problem(key, f"{_messages(count)} {what}.", advice))
        return problems


def _refused(connection: sa.Connection) -> list[Problem]:
    advice = (
        "Try the SMTP settings and MENTORING_MAIL_FROM with `mentoring check --send-to ADDRESS`. "
        "Mail waits, and goes by itself once one message gets through."
    )
    if hold := find_hold(tries := unsuccessful(connection)):
        return [Problem("mail-held", f"All mail is held: {hold.reason}", advice, critical=True)]
    if not tries:
        return []
    queued = messages.c.status == Status.QUEUED
    # Mail that has yet to be tried is about to show whose fault it is.
    if connection.scalar(sa.exists().where(queued, messages.c.attempts == 0).select()):
        return []
    tried = sa.select(messages.c.id, messages.c.status, messages.c.recipient).where(
        messages.c.id.in_({each.message for each in tries}), ~messages.c.dismissed
    )
    unsettled = {(row.id, row.recipient): row.status for row in connection.execute(tried)}
    tries = [each for each in tries if (each.message, each.recipient) in unsettled]
    latest = {each.message: each for each in tries}.values()
    blocked = [
        each
        for each in latest
        if each.outcome == Outcome.BLOCKED and unsettled[each.message, each.recipient] == Status.QUEUED
    ]
    if ours := [each for each in blocked if names_our_side(each.reply)]:
        summary = f"Mail is held by a refusal that names our side, and none has gone since: {ours[-1].quoted}"
        return [Problem("mail-held", summary, advice, critical=True)]
    if doubtful := blocked or doubtful_bounces(tries):
        count = _messages(len({each.message for each in doubtful}))
        summary = f"The server refused {count} and has accepted none since: {doubtful[-1].quoted}"
        advice = (
            "It may be refusing everyone: try a good address with `mentoring check --send-to ADDRESS`. "
            "If that arrives, the fault is the recipients': discard or dismiss their mail in the mail log."
        )
        return [Problem("mail-refused", summary, advice)]
    return []


def _stuck(connection: sa.Connection, now: datetime) -> list[Problem]:
    problems = []
    last_attempt = connection.scalar(sa.select(attempts.c.at).order_by(attempts.c.id.desc()).limit(1))
    late = messages.c.queued_at < now - LATE
    if last_attempt and abs(now - last_attempt) < LATE:
        # Ten thousand reports take over half an hour at the usual pace, and that is nobody's problem.
        late &= (messages.c.priority != Priority.BULK) | (messages.c.attempts > 0)
    failing, overdue = connection.execute(
        sa.select(
            sa.func.count().filter(
                messages.c.critical, messages.c.attempts >= 2, messages.c.reason.is_not(None)
            ),
            sa.func.count().filter(late),
        ).where(messages.c.status == Status.QUEUED)
    ).one()
    advice = (
        "Read the replies to queued mail in the mail log, and try the SMTP server with `mentoring check`."
    )
    tries = unsuccessful(connection) if failing or overdue else []
    cause = f" The last try got: {tries[-1].quoted}" if tries else ""
    if failing:
        summary = f"{_messages(failing)} that cannot wait, such as a reminder, failed twice or more.{cause}"
        problems.append(Problem("mail-critical", summary, advice, critical=True))
    if overdue:
        summary = f"{_messages(overdue)} waited over 15 minutes to be sent.{cause}"
        problems.append(Problem("mail-late", summary, advice))
    return problems


def _messages(count: int) -> str:
    return "1 message" if count == 1 else f"{count:,} messages"
