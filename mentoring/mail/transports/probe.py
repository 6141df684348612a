"""Tries the mail settings, past the outbox."""

from mentoring.mail.content.compose import compose
from mentoring.mail.message import Message
from mentoring.mail.outbox import Outbox
from mentoring.mail.transports.delivery import Delivery, Outcome, Reply, leave


async def probe(delivery: Delivery, *, outbox: Outbox | None = None, send_to: str | None = None) -> Reply:
    """Go as far as the sender's address is accepted or, given a recipient, send a test mail."""
    try:
        if not (outbox and send_to):
            return await delivery.offer(None) or Reply(Outcome.SENT, "connected, and the sender is accepted")
        message = Message("probe", send_to, "test", {})
        parts = outbox.templates.render(message)
        content = compose(message, parts, outbox.mail_from, outbox.new_message_id(), outbox.clock.now())
        return await delivery.offer(send_to) or await delivery.transmit(content)
    finally:
        await leave(delivery)
