"""Why a mail has not gone. Every page and command shows this answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from mentoring.mail.sending.hold import Try, find_hold, slow_down
from mentoring.mail.sending.outdated import sentence
from mentoring.mail.tables import Row, Status


@dataclass(frozen=True)
class Delay:
    why: str | None = None
    next_try: datetime | None = None
    """None if it waits for no set time. A time that has passed means as soon as a server gets to it."""


def why_not_gone(message: Row, tries: Sequence[Try]) -> Delay:
    """`tries` are all messages' unsuccessful ones since the server last accepted any."""
    match message.status:
        case Status.SENT:
            return Delay()
        case Status.SENDING:
            return Delay("It is being sent.")
        case Status.CAPTURED:
            return Delay("No SMTP server was set, so it went to the Maildir and reached nobody.")
        case Status.QUEUED if message.urged:
            return Delay("An operator asked for a try, so it is next.")
        case Status.QUEUED:
            return _queued(message, tries)
        case _:
            return Delay(message.reason and sentence(message.reason))


def stoppage(tries: Sequence[Try]) -> Delay | None:
    """What keeps all mail back."""
    if hold := find_hold(tries):
        return Delay(sentence(f"All mail is held: {hold.reason}"), tries[-1].at + hold.delay)
    if pause := slow_down(tries):
        return Delay(sentence(f"The server asks for a slower pace: {tries[-1].quoted}"), tries[-1].at + pause)
    return None


def _queued(message: Row, tries: Sequence[Try]) -> Delay:
    everyones = stoppage(tries)
    # A hold is tested whatever the message's own time, but a slower pace only adds to that.
    if everyones and (find_hold(tries) or not message.retry_at):
        return everyones
    if message.reason:
        return Delay(sentence(f"The last try got: {message.reason}"), message.retry_at)
    return Delay("It is waiting for its turn with a running server.")
