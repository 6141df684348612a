"""The outbox, its attempts, flagged addresses and restores."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "mail_messages",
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
        sa.Column("dismissed", sa.Boolean, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("queued_at", sa.BigInteger, nullable=False),
        sa.Column("retry_at", sa.BigInteger),
        sa.Column("expires_at", sa.BigInteger),
        sa.Column("sent_at", sa.BigInteger),
        sa.Column("has_secrets", sa.Boolean, nullable=False),
        sa.Column("secrets", sa.JSON),
        sa.Column("body", sa.Text),
        sa.Index("mail_messages_turn", "status", "priority", "id", "retry_at"),
        sa.Index("mail_messages_expiry", "status", "expires_at"),
        sa.Index("mail_messages_status", "status", "id", "dismissed"),
        sa.Index("mail_messages_recipient", "recipient", "id"),
        sa.Index("mail_messages_topic", "topic", "status"),
        sa.Index(
            "mail_messages_with_body",
            "queued_at",
            sqlite_where=sa.text("body IS NOT NULL"),
            postgresql_where=sa.text("body IS NOT NULL"),
        ),
    )
    op.create_table(
        "mail_attempts",
        sa.Column("id", Id, primary_key=True),
        sa.Column("message", Id, sa.ForeignKey("mail_messages.id"), nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("reply", sa.Text, nullable=False),
        sa.UniqueConstraint("message", "number"),
    )
    op.create_table(
        "mail_flags",
        sa.Column("address", sa.Text, primary_key=True),
        sa.Column("reason", sa.Text),
        sa.Column("since", sa.BigInteger, nullable=False),
    )
    op.create_table("mail_restores", sa.Column("at", sa.BigInteger, primary_key=True, autoincrement=False))
