"""The problems of mail, derived from the log."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from mentoring.mail.hold import current_hold
from mentoring.mail.message import Priority
from mentoring.mail.tables import Status, attempts, messages
from scheduler import Database, Problem

LATE = timedelta(minutes=15)

_RESEND = "Open the mail log, read the reason, and resend or dismiss each."
_UNTIL_RESOLVED = {
    Status.UNCONFIRMED: (
        "mail-unconfirmed",
        "may or may not have arrived",
        "Look for each one's Message-ID in your provider's log, then resend or dismiss it in the mail log.",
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
        "Set MENTORING_SMTP_URL and restart, then release or dismiss captured mail in the mail log.",
    ),
}


class MailCheck:
    """`local` says that the site is somebody's own machine, where captured mail is as it should be."""

    def __init__(self, database: Database, *, local: bool) -> None:
        self._database = database
        self._watched = [status for status in _UNTIL_RESOLVED if not (local and status is Status.CAPTURED)]

    async def __call__(self, now: datetime) -> list[Problem]:
        async with self._database.read() as connection:
            return await connection.run_sync(_stuck, now) + await connection.run_sync(self._unresolved)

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


def _stuck(connection: sa.Connection, now: datetime) -> list[Problem]:
    problems = []
    if hold := current_hold(connection):
        advice = (
            "Try MENTORING_SMTP_URL and MENTORING_MAIL_FROM with `mentoring check`. "
            "Mail waits, and goes by itself once one message gets through."
        )
        problems.append(Problem("mail-held", f"All mail is held: {hold.reason}", advice, critical=True))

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
    if failing:
        summary = f"{_messages(failing)} that cannot wait, such as a reminder, failed twice or more."
        problems.append(Problem("mail-critical", summary, advice, critical=True))
    if overdue:
        problems.append(
            Problem("mail-late", f"{_messages(overdue)} waited over 15 minutes to be sent.", advice)
        )
    return problems


def _messages(count: int) -> str:
    return "1 message" if count == 1 else f"{count:,} messages"
