"""Members' choices of mail, and when they were erased."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"
oldest = "0003"


def upgrade() -> None:
    op.add_column("users", sa.Column("monday_mail", sa.Boolean, nullable=False, server_default=sa.true()))
    op.add_column("users", sa.Column("reminders", sa.Text, nullable=False, server_default="hour"))
    op.add_column("users", sa.Column("erased_at", sa.BigInteger))
    op.add_column("sessions", sa.Column("day_reminded_at", sa.BigInteger))
