"""Tries the mail settings, past the outbox."""

from mentoring.mail.address import Mailbox
from mentoring.mail.compose import compose
from mentoring.mail.delivery import Delivery, Outcome, Reply
from mentoring.mail.message import Message
from mentoring.mail.outbox import Outbox


async def probe(delivery: Delivery, *, outbox: Outbox | None = None, send_to: str | None = None) -> Reply:
    """Go as far as the sender's address is accepted or, given a recipient, send a test mail."""
    try:
        if not (outbox and send_to):
            return await delivery.offer(None) or Reply(Outcome.SENT, "connected, and the sender is accepted")
        try:
            recipient = Mailbox.parse(send_to).address
        except ValueError as error:
            return Reply(Outcome.FAILED, str(error))
        message = Message("probe", recipient, "test", {})
        parts = outbox.templates.render(message)
        content = compose(message, parts, outbox.mail_from, outbox.new_message_id(), outbox.clock.now())
        return await delivery.offer(recipient) or await delivery.transmit(content)
    finally:
        delivery.close()
