"""The seam between the sender and the world: SMTP, a Maildir, or a simulation."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, runtime_checkable


class Outcome(StrEnum):
    SENT = "sent"
    CAPTURED = "captured"
    DEFERRED = "deferred"
    """Certainly not delivered, and worth another try."""
    BOUNCED = "bounced"
    """The address does not exist."""
    FAILED = "failed"
    """This message will never be taken."""
    BLOCKED = "blocked"
    """Refused for good, and only other mail can show whether for this recipient's sake or for ours."""
    OUR_FAULT = "our_fault"
    """No message will be taken until our side is put right."""
    UNCONFIRMED = "unconfirmed"
    """It may or may not have arrived."""


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    text: str
    """One that starts with an SMTP code is compared with what other recipients get."""

    @property
    def ok(self) -> bool:
        return self.outcome in (Outcome.SENT, Outcome.CAPTURED)


class Delivery(Protocol):
    """Delivers in two steps, because the sender commits `sending` between them."""

    async def offer(self, recipient: str | None) -> Reply | None:
        """Do all that is safe to repeat. Return a refusal, or None when only the content is missing.

        With no recipient it only tries the way there.
        """

    async def transmit(self, content: bytes) -> Reply:
        """Hand over the content of the mail just offered."""

    def close(self) -> None:
        """Hang up, abandoning any offer. The next offer starts afresh."""


@runtime_checkable
class Courteous(Protocol):
    """What a `Delivery` may also have."""

    async def quit(self) -> None:
        """`close`, after saying goodbye."""


async def leave(delivery: Delivery) -> None:
    if isinstance(delivery, Courteous):
        await delivery.quit()
    else:
        delivery.close()
