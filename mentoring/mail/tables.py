"""The outbox, which is also the mail log. Its indexes are in the migrations."""

from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from scheduler.database import Id, Instant


class Status(StrEnum):
    QUEUED = "queued"
    SENDING = "sending"
    SENT = "sent"
    FAILED = "failed"
    BOUNCED = "bounced"
    UNCONFIRMED = "unconfirmed"
    DROPPED = "dropped"
    CAPTURED = "captured"
    HELD = "held"


Row = sa.Row[*tuple[Any, ...]]

WAITING = (Status.QUEUED, Status.HELD)

metadata = sa.MetaData()

messages = sa.Table(
    "mail_messages",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("key", sa.Text, nullable=False, unique=True),
    sa.Column("recipient", sa.Text, nullable=False),
    sa.Column("template", sa.Text, nullable=False),
    sa.Column("message_id", sa.Text, nullable=False),
    sa.Column("topic", sa.Text),
    sa.Column("priority", sa.Integer, nullable=False),
    sa.Column("critical", sa.Boolean, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("reason", sa.Text),
    # Nobody needs to look at it: an operator said so, or it was dropped on purpose.
    sa.Column("dismissed", sa.Boolean, nullable=False, default=False),
    sa.Column("attempts", sa.Integer, nullable=False, default=0),
    sa.Column("queued_at", Instant, nullable=False),
    sa.Column("retry_at", Instant),
    sa.Column("expires_at", Instant),
    sa.Column("sent_at", Instant),
    sa.Column("has_secrets", sa.Boolean, nullable=False),
    sa.Column("secrets", sa.JSON(none_as_null=True)),
    sa.Column("body", sa.Text),
    # Why it is no longer true, once its topic has been dropped.
    sa.Column("outdated", sa.Text),
    # The recipient's present address, if that is another by now.
    sa.Column("forward_to", sa.Text),
    sa.Column("pinned", sa.Boolean, nullable=False, default=False),
    # An operator was told that it is out of date, and queued it all the same.
    sa.Column("overruled", sa.Boolean, nullable=False, default=False),
    # An operator asked for its next attempt, which therefore does not wait for a hold.
    sa.Column("urged", sa.Boolean, nullable=False, default=False),
)

attempts = sa.Table(
    "mail_attempts",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("message", Id, sa.ForeignKey(messages.c.id), nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("at", Instant, nullable=False),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("reply", sa.Text, nullable=False),
    sa.Column("recipient", sa.Text),
    # This recipient has had the same refusal before, and other mail was accepted in between.
    sa.Column("theirs", sa.Boolean, nullable=False, default=False),
    sa.UniqueConstraint("message", "number"),
)

flags = sa.Table(
    "mail_flags",
    metadata,
    sa.Column("address", sa.Text, primary_key=True),
    # None once lifted. The row stays, so that the bounces before `since` never count again.
    sa.Column("reason", sa.Text),
    sa.Column("since", Instant, nullable=False),
)

moves = sa.Table(
    "mail_moves",
    metadata,
    sa.Column("earlier", sa.Text, primary_key=True),
    sa.Column("present", sa.Text, primary_key=True),
)

restores = sa.Table("mail_restores", metadata, sa.Column("at", Instant, primary_key=True))

intact = messages.c.body.is_not(None) & (~messages.c.has_secrets | messages.c.secrets.is_not(None))
"""The message still has all that it takes to send it."""


def dropped(reason: str) -> dict[str, object]:
    """The values of a message that is dropped on purpose."""
    return {"status": Status.DROPPED, "reason": reason, "dismissed": True, "secrets": None}
