"""What one SMTP reply says. Whose fault it is may show only across recipients: see `hold` and `results`."""

import re
from typing import Literal

from mentoring.mail.transports.delivery import Outcome

Stage = Literal["connect", "MAIL", "RCPT", "DATA"]

_NO_SUCH_MAILBOX = re.compile(
    r"^\d+ 5\.(1\.(1|2|3|6|10)|2\.1)\b"
    r"|(no such|unknown|invalid|nonexistent) (local )?(user|mailbox|recipient|address)|unrout\w+ address"
    r"|(user|mailbox|recipient|address) (is |was )?(unknown|not found|does(n't| not) exist)"
)
_THIS_MESSAGE = re.compile(r"^\d+ 5\.(2\.[23]|3\.4|6\.\d+)\b|mailbox (is )?(full|over)|too (large|big)")
_OUR_QUOTA = re.compile(
    r"^\d+ 5\.4\.5\b|daily|hourly|monthly|per (day|hour|month)|submissionquota|credits"
    r"|(sending|sender|message|relay) (limit|quota)"
)
_OUR_SIDE = re.compile(
    r"^(530|534|535|538)\b|^\d+ 5\.1\.[78]\b|sender|\bfrom (address|header|domain)|\b(helo|ehlo)\b"
    r"|relay\w* (access |is )?(denied|not|prohibited|rejected|disallowed)|(to|not|n't|no) relay"
    r"|authenticat|\bauth\b|starttls|not verified|unverified (domain|identity)|verify your|sandbox"
    r"|client host|your (ip|account|domain)|account (is |has been )?(suspended|paused)|b(lack|lock) ?list"
    r"|\b(spf|dkim|dmarc)\b|send ?as ?denied|outboundspam"
)
# Microsoft 365 saves a copy in the sender's mailbox. A recipient's is named by STOREDRV.Deliver.
_OUR_MAILBOX_IS_FULL = re.compile(r"(?is)(?=.*storedrv\.submission).*(mailbox (is )?full|quotaexceeded)")
_THEY_GET_TOO_MUCH = re.compile(
    r"^\d+ 5\.2\.12[12]\b|receiving (e?mail|messages) (at a rate|too)|receive limit"
)
_THROTTLING = re.compile(
    r"^\d+ 4\.7\.28\b|throttl|rate.?limit|rate exceeded|sending rate|too (fast|quickly)|slow down"
    r"|too many (messages|e?mails|requests|connections|concurrent)|concurrent connections"
)
_THEIR_PACE = re.compile(r"^\d+ 4\.2\.\d|receiving|(this|the|per) (recipient|user|mailbox)")
_NAMED_ID = re.compile(r"(?:queued as|\bid=|internalid=|\bid:)\s*<?([\w.@=+/-]+)", re.IGNORECASE)


def judge(stage: Stage, code: int, text: str) -> Outcome:
    if not 400 <= code < 600:
        return judge_silence(stage)
    reply = f"{code} {text}"
    if code < 500:
        # There, 454 is how a server refuses TLS or a login for now.
        refused = stage == "connect" and code == 454 and not is_throttling(reply)
        return Outcome.OUR_FAULT if refused else Outcome.DEFERRED
    if stage in ("connect", "MAIL"):
        return Outcome.OUR_FAULT
    # It passes, although Gmail gives it the code of a closed mailbox.
    if _THEY_GET_TOO_MUCH.search(_wording(reply)):
        return Outcome.DEFERRED
    # Many servers keep their objection to the sender, the greeting or the login until RCPT or DATA.
    if names_our_side(reply):
        return Outcome.BLOCKED
    if _OUR_MAILBOX_IS_FULL.match(reply):
        return Outcome.OUR_FAULT
    if _NO_SUCH_MAILBOX.search(_wording(reply)):
        return Outcome.BOUNCED
    return Outcome.FAILED if _THIS_MESSAGE.search(_wording(reply)) else Outcome.BLOCKED


def judge_silence(stage: Stage) -> Outcome:
    """The server stalled, hung up or talked nonsense."""
    return Outcome.UNCONFIRMED if stage == "DATA" else Outcome.DEFERRED


def judge_theirs(reply: str) -> Outcome:
    """A permanent refusal that has turned out to be this recipient's alone."""
    about_address = re.fullmatch(r"55[013] (?!5\.7\.).*\(at RCPT\)", reply, re.DOTALL)
    return Outcome.BOUNCED if about_address and not names_our_side(reply) else Outcome.FAILED


def gist(reply: str) -> str | None:
    """What two refusals of one kind share, whatever addresses and ids they quote. Silence has none."""
    if not (codes := re.match(r"[45]\d\d\b( [45]\.\d+\.\d+)?", wording := _wording(reply))):
        return None
    words = [word for word in wording.partition(" (at ")[0].split() if word.strip(".,:;").isalpha()]
    return " ".join([codes[0], *words[:4]])


def names_our_side(reply: str) -> bool:
    return is_our_quota(reply) or bool(_OUR_SIDE.search(_wording(reply)))


def is_our_quota(reply: str) -> bool:
    wording = _wording(reply)
    return bool(_OUR_QUOTA.search(wording)) and not _THEY_GET_TOO_MUCH.search(wording)


def is_throttling(reply: str) -> bool:
    """The server asks us to send more slowly, to anyone."""
    wording = _wording(reply)
    slower = re.match(r"4\d\d\b", wording) and _THROTTLING.search(wording)
    return bool(slower) and not (_THEIR_PACE.search(wording) or is_our_quota(reply))


def provider_id(reply: str) -> str | None:
    """The server's own name for a message that it has accepted."""
    if not reply.startswith("250"):
        return None
    if named := _NAMED_ID.search(reply):
        return named[1].rstrip(".")
    words = (word.strip("<>[](),;:.") for word in reply.split()[1:])
    ids = [word for word in words if len(word) >= 6 and re.search(r"\d", word) and re.search(r"[^\d.]", word)]
    return max(ids, key=len, default=None)


def _wording(reply: str) -> str:
    """Without addresses, links and host names, which may hold any word."""
    words = reply.lower().replace("#", "").split()
    return " ".join(word for word in words if not re.search(r"@|://|^\W*([\w-]+\.)+[a-z]{2,}\W*$", word))
