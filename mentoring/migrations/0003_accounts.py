"""Passwords, tokens for addresses that have no user yet, and rate limits."""

import sqlalchemy as sa
from alembic import op

from scheduler.database import Id

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("users", sa.Column("password_hash", sa.Text))
    # SQLite cannot make a column optional, and no earlier code issues tokens.
    op.drop_table("tokens")
    op.create_table(
        "tokens",
        sa.Column("id", Id, primary_key=True),
        sa.Column("hash", sa.Text, nullable=False, unique=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("user_id", Id, sa.ForeignKey("users.id"), index=True),
        sa.Column("email", sa.Text),
        sa.Column("expires_at", sa.BigInteger, nullable=False, index=True),
    )
    op.create_table(
        "throttles",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("hits", sa.Integer, nullable=False),
        sa.Column("expires_at", sa.BigInteger, nullable=False, index=True),
    )
