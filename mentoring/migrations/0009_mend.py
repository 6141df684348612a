"""Brings rows that earlier releases wrote to the form in which today's code writes them."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.execute("UPDATE mail_messages SET sent_at = NULL WHERE status = 'captured' AND sent_at IS NOT NULL")
    op.execute(
        "UPDATE mail_attempts SET recipient = "
        "(SELECT recipient FROM mail_messages WHERE id = mail_attempts.message) WHERE recipient IS NULL"
    )
    op.execute("UPDATE users SET active = false WHERE active AND erased_at IS NOT NULL")
