"""Whether all mail is held by a fault of ours. It follows from the attempts since the last success."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby, takewhile

import sqlalchemy as sa

from mentoring.mail.delivery import Outcome
from mentoring.mail.tables import attempts, messages

FIRST_DELAY = timedelta(seconds=60)
MAX_DELAY = timedelta(minutes=15)
_LATEST = (
    sa.select(attempts.c.message, messages.c.recipient, attempts.c.outcome, attempts.c.reply)
    .join(messages)
    .order_by(attempts.c.id.desc())
    .limit(30)
)


@dataclass(frozen=True)
class Try:
    message: int
    recipient: str
    outcome: str
    reply: str


@dataclass(frozen=True)
class Hold:
    reason: str
    tries: Sequence[Try]
    """From the one that started the hold."""
    blocked: Sequence[int] = ()
    """The messages that were taken for failed before it was clear that the fault is ours."""

    @property
    def delay(self) -> timedelta:
        return back_off(len(self.tries))


def back_off(failures: int) -> timedelta:
    return min(FIRST_DELAY * (1 << min(failures - 1, 10)), MAX_DELAY)


def find_hold(tries: Sequence[Try]) -> Hold | None:
    """The hold that these unsuccessful tries, oldest first, amount to."""
    for outcome, group in groupby(enumerate(tries), lambda pair: pair[1].outcome):
        row: list[Try] = []
        for position, each in group:
            row.append(each)
            if outcome == Outcome.OUR_FAULT:
                return Hold(tries[-1].reply, tries[position:])
            if outcome == Outcome.UNCONFIRMED and len(row) == 2:
                return Hold("two messages in a row went unconfirmed", tries[position:])
            if outcome == Outcome.BLOCKED and len({each.recipient for each in row}) == 3:
                reason = f"three recipients in a row were refused with {each.reply}"
                return Hold(reason, tries[position:], [each.message for each in row])
    return None


def current_hold(connection: sa.Connection) -> Hold | None:
    latest = connection.execute(_LATEST).all()
    unsuccessful = takewhile(lambda row: row.outcome not in (Outcome.SENT, Outcome.CAPTURED), latest)
    return find_hold([Try(*row) for row in unsuccessful][::-1])
