"""The operators' log, and the back office's ways through the bookings."""

import sqlalchemy as sa
from alembic import op

from scheduler.database import Id

revision = "0008"
down_revision = "0007"
oldest = "0003"


def upgrade() -> None:
    op.create_table(
        "operations",
        sa.Column("id", Id, primary_key=True),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("via", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("form", sa.Text, unique=True),
        sa.Index("operations_by_subject", "subject", "id"),
        sa.Index("operations_by_via", "via", "id"),
    )
    for table in ("sessions", "requests"):
        op.create_index(f"{table}_by_start", table, ["starts_at", "id", "status"])
