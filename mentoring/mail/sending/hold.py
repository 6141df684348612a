"""Whether all mail is held by a fault of ours. It follows from the attempts since the last success."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile

import sqlalchemy as sa

from mentoring.mail.tables import attempts
from mentoring.mail.transports.delivery import Outcome
from mentoring.mail.transports.smtp_replies import gist, is_throttling

FIRST_DELAY = timedelta(seconds=60)
MAX_DELAY = timedelta(minutes=15)
RECIPIENTS_IN_A_ROW = 3
ACCEPTED = (Outcome.SENT, Outcome.CAPTURED)

_a = attempts.c
_LATEST = (
    sa.select(*_a["message", "recipient", "at", "outcome", "reply", "theirs"])
    .order_by(_a.id.desc())
    .limit(30)
)


@dataclass(frozen=True)
class Try:
    message: int
    recipient: str
    at: datetime
    outcome: str
    reply: str
    theirs: bool = False

    @property
    def quoted(self) -> str:
        """For an alert, which goes to other services and outlasts an erasure."""
        return re.sub(re.escape(self.recipient), "…", self.reply, flags=re.IGNORECASE)

    @property
    def throttled(self) -> bool:
        return self.outcome == Outcome.DEFERRED and is_throttling(self.reply)


@dataclass(frozen=True)
class Hold:
    reason: str
    tries: Sequence[Try]
    """From the one that started the hold."""
    blocked: Sequence[int] = ()
    """The messages that got the refusal which has turned out to be ours."""

    @property
    def delay(self) -> timedelta:
        return back_off(len(self.tries))


def back_off(failures: int) -> timedelta:
    return min(FIRST_DELAY * (1 << min(failures - 1, 10)), MAX_DELAY)


def slow_down(tries: Sequence[Try]) -> timedelta:
    """How long the server's requests to send more slowly are heeded: 2 seconds, doubling up to 32."""
    requests = sum(1 for _ in takewhile(lambda each: each.throttled, reversed(tries)))
    return timedelta(seconds=1 << min(requests, 5) if requests else 0)


def find_hold(tries: Sequence[Try]) -> Hold | None:
    """The hold that these unsuccessful tries, oldest first, amount to."""
    refused = defaultdict[str, set[str]](set)
    for position, each in enumerate(tries):
        if each.outcome == Outcome.OUR_FAULT:
            return Hold(tries[-1].quoted, tries[position:])
        if position and each.outcome == tries[position - 1].outcome == Outcome.UNCONFIRMED:
            return Hold("two messages in a row went unconfirmed", tries[position:])
        if each.theirs or each.throttled or each.outcome == Outcome.BOUNCED or not (kind := gist(each.reply)):
            continue
        refused[kind].add(each.recipient)
        if len(refused[kind]) == RECIPIENTS_IN_A_ROW:
            reason = f"three recipients in a row were refused with {each.quoted}"
            if gist(tries[-1].reply) != kind:
                reason = f"the last try got {tries[-1].quoted}. Before that, {reason}"
            return Hold(reason, tries[position:], [one.message for one in tries if gist(one.reply) == kind])
    return None


def doubtful_bounces(tries: Sequence[Try]) -> list[Try]:
    """The bounces among these tries, if there are so many that the server may be bouncing everyone."""
    bounces = [each for each in tries if each.outcome == Outcome.BOUNCED and not each.theirs]
    return bounces if len(bounces) >= 3 and len({each.recipient for each in bounces}) > 1 else []


def unsuccessful(connection: sa.Connection) -> list[Try]:
    """The latest tries since a mail was last accepted, oldest first."""
    latest = connection.execute(_LATEST).all()
    return [Try(*row) for row in takewhile(lambda row: row.outcome not in ACCEPTED, latest)][::-1]
