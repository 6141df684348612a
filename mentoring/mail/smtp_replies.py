"""What an SMTP refusal means, and whose fault it is."""

import re
from typing import Literal

from mentoring.mail.delivery import Outcome

Stage = Literal["connect", "MAIL", "RCPT", "DATA"]

_NO_SUCH_MAILBOX = {"5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10", "5.2.1"}
_BAD_SENDER = {"5.1.7", "5.1.8"}
_LOGIN_OR_TLS = {454, 530, 534, 535, 538}


def judge(stage: Stage, code: int, text: str) -> Outcome:
    if not 400 <= code < 600:
        return judge_silence(stage)
    enhanced = match[0] if (match := re.match(r"[45]\.\d{1,3}\.\d{1,3}", text.lstrip("#"))) else ""
    # Many servers keep their objection to the sender or the login until RCPT.
    if code in _LOGIN_OR_TLS or enhanced in _BAD_SENDER:
        return Outcome.OUR_FAULT
    if code < 500:
        return Outcome.DEFERRED
    if stage in ("connect", "MAIL"):
        return Outcome.OUR_FAULT
    if enhanced.startswith("5.7."):
        return Outcome.BLOCKED
    if stage == "RCPT" and (enhanced in _NO_SUCH_MAILBOX or (code == 550 and not enhanced)):
        return Outcome.BOUNCED
    return Outcome.FAILED


def judge_silence(stage: Stage) -> Outcome:
    """The server stalled, hung up or talked nonsense."""
    return Outcome.UNCONFIRMED if stage == "DATA" else Outcome.DEFERRED
