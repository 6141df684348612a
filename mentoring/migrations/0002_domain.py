"""Users, tokens, requests, sessions and report schedules."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from scheduler.database import Id

revision = "0002"
down_revision = "0001"


def required(name: str, *details: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, *details, nullable=False, **options)


def booking() -> list[sa.Column[Any]]:
    return [
        sa.Column("id", Id, primary_key=True),
        required("mentor_id", Id, sa.ForeignKey("users.id")),
        required("mentee_id", Id, sa.ForeignKey("users.id")),
        required("starts_at", sa.BigInteger),
        required("minutes", sa.Integer),
        required("topic", sa.Text),
        required("status", sa.Text),
        required("created_at", sa.BigInteger),
    ]


def upgrade() -> None:
    op.create_table(
        "users",
        sa.Column("id", Id, primary_key=True),
        required("email", sa.Text, unique=True),
        required("name", sa.Text),
        required("role", sa.Text),
        required("timezone", sa.Text),
        required("hourly_rate", sa.BigInteger),
        required("currency", sa.Text),
        sa.Column("meeting_url", sa.Text),
        required("active", sa.Boolean, server_default=sa.true()),
        required("weekly_report", sa.Boolean, server_default=sa.true()),
        sa.Column("reported_until", sa.BigInteger),
        sa.Column("email_verified_at", sa.BigInteger),
        required("created_at", sa.BigInteger),
        sa.Index("users_by_role", "role", "id"),
    )
    op.create_table(
        "tokens",
        sa.Column("id", Id, primary_key=True),
        required("hash", sa.Text, unique=True),
        required("kind", sa.Text),
        required("user_id", Id, sa.ForeignKey("users.id"), index=True),
        required("expires_at", sa.BigInteger, index=True),
        sa.Column("used_at", sa.BigInteger),
    )
    op.create_table(
        "sessions",
        *booking(),
        required("hourly_rate", sa.BigInteger),
        required("currency", sa.Text),
        required("revision", sa.Integer, server_default="0"),
        sa.Column("moved_at", sa.BigInteger),
        sa.Column("reminded_at", sa.BigInteger),
        sa.Column("started_at", sa.BigInteger),
        sa.Column("billed_at", sa.BigInteger),
        sa.Column("billed_minutes", sa.Integer),
        sa.Column("billed_amount", sa.BigInteger),
        sa.CheckConstraint(
            "(status = 'completed') = (billed_amount IS NOT NULL)", name="billed_once_completed"
        ),
        sa.Index("sessions_by_mentor", "mentor_id", "starts_at"),
        sa.Index("sessions_by_mentee", "mentee_id", "starts_at"),
        sa.Index("sessions_by_status", "status", "id"),
    )
    op.create_table(
        "requests",
        *booking(),
        sa.Column("session_id", Id, sa.ForeignKey("sessions.id")),
        sa.Index("requests_by_mentor", "mentor_id"),
        sa.Index("requests_by_mentee", "mentee_id"),
        sa.Index("requests_by_status", "status", "id"),
    )
    op.create_table(
        "report_schedules",
        sa.Column("id", Id, primary_key=True),
        required("user_id", Id, sa.ForeignKey("users.id"), index=True),
        required("report", sa.Text),
        required("reported_until", sa.BigInteger),
        # A reused id would inherit a deleted schedule's runs, mail keys and unsubscribe links.
        sqlite_autoincrement=True,
    )
    op.create_table(
        "unreported",
        sa.Column("report_key", sa.Text, primary_key=True),
        sa.Column("session_id", Id, sa.ForeignKey("sessions.id"), primary_key=True),
    )
