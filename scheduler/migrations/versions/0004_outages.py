"""Outages, how servers ended, leaps of the clock, and sign-ins that were ended."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"
oldest = "0003"

COLUMNS: dict[str, dict[str, Any]] = {
    "processes": {"life_lock": sa.Text, "still": sa.Float, "still_at_renewal": sa.BigInteger},
    "identity": dict.fromkeys(("leap_from", "leap_to", "leap_confirmed_at"), sa.BigInteger),
    "alerts": {"job": sa.Text, "run": sa.BigInteger},
}


def upgrade() -> None:
    for table, columns in COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(f"scheduler_{table}", sa.Column(name, kind))
    op.create_table(
        "scheduler_exits",
        sa.Column("process", sa.Text, primary_key=True),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("started_at", sa.BigInteger, nullable=False),
        sa.Column("ended_at", sa.BigInteger, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
    )
    op.create_index("scheduler_exits_ended", "scheduler_exits", ["ended_at"])
    op.create_table(
        "scheduler_outages",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("started_at", sa.BigInteger, nullable=False, unique=True),
        sa.Column("ended_at", sa.BigInteger, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("notice_owed", sa.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "scheduler_sign_outs",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("expires_at", sa.BigInteger, nullable=False),
    )
