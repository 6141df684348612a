"""The platform's tables, as queries see them. Constraints and indexes are in the migrations."""

import sqlalchemy as sa

from mentoring.domain.spelling import folded
from scheduler.database import Id, Instant

metadata = sa.MetaData()

users = sa.Table(
    "users",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("email", sa.Text),
    sa.Column("name", sa.Text),
    # What searches read. An insert fills it in, and whoever changes the name must change it too.
    sa.Column("folded_name", sa.Text, default=lambda row: folded(row.get_current_parameters()["name"])),
    sa.Column("role", sa.Text),
    sa.Column("timezone", sa.Text),
    sa.Column("hourly_rate", sa.BigInteger),
    sa.Column("currency", sa.Text),
    sa.Column("meeting_url", sa.Text),
    sa.Column("active", sa.Boolean),
    sa.Column("weekly_report", sa.Boolean),
    sa.Column("reported_until", Instant),
    sa.Column("email_verified_at", Instant),
    sa.Column("password_hash", sa.Text),
    sa.Column("monday_mail", sa.Boolean),
    sa.Column("reminders", sa.Text),
    sa.Column("erased_at", Instant),
    sa.Column("created_at", Instant),
)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("hash", sa.Text),
    sa.Column("kind", sa.Text),
    sa.Column("user_id", Id),
    sa.Column("email", sa.Text),
    sa.Column("expires_at", Instant),
)

throttles = sa.Table(
    "throttles",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("hits", sa.Integer),
    sa.Column("expires_at", Instant),
)

requests = sa.Table(
    "requests",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("mentor_id", Id),
    sa.Column("mentee_id", Id),
    sa.Column("starts_at", Instant),
    sa.Column("minutes", sa.Integer),
    sa.Column("topic", sa.Text),
    sa.Column("status", sa.Text),
    sa.Column("session_id", Id),
    sa.Column("hourly_rate", sa.BigInteger),
    sa.Column("currency", sa.Text),
    sa.Column("revision", sa.Integer),
    sa.Column("created_at", Instant),
)

sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("mentor_id", Id),
    sa.Column("mentee_id", Id),
    sa.Column("starts_at", Instant),
    sa.Column("minutes", sa.Integer),
    sa.Column("topic", sa.Text),
    sa.Column("status", sa.Text),
    sa.Column("hourly_rate", sa.BigInteger),
    sa.Column("currency", sa.Text),
    sa.Column("revision", sa.Integer),
    sa.Column("moved_at", Instant),
    sa.Column("reminded_at", Instant),
    sa.Column("day_reminded_at", Instant),
    sa.Column("started_at", Instant),
    sa.Column("billed_at", Instant),
    sa.Column("billed_minutes", sa.Integer),
    sa.Column("billed_amount", sa.BigInteger),
    sa.Column("corrected_at", Instant),
    sa.Column("imported_start", Instant),
    sa.Column("created_at", Instant),
)

report_schedules = sa.Table(
    "report_schedules",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("user_id", Id),
    sa.Column("report", sa.Text),
    sa.Column("subscribed", sa.Boolean),
    sa.Column("reported_until", Instant),
)

unreported = sa.Table(
    "unreported",
    metadata,
    sa.Column("report_key", sa.Text, primary_key=True),
    sa.Column("session_id", Id, primary_key=True),
)

operations = sa.Table(
    "operations",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("at", Instant),
    sa.Column("via", sa.Text),
    sa.Column("action", sa.Text),
    sa.Column("subject", sa.Text),
    sa.Column("detail", sa.Text),
    sa.Column("form", sa.Text),
)

entries = sa.Table(
    "entries",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("session_id", Id),
    sa.Column("kind", sa.Text),
    sa.Column("made_at", Instant),
    sa.Column("month", sa.Text),
    sa.Column("minutes", sa.Integer),
    sa.Column("amount", sa.BigInteger),
    sa.Column("currency", sa.Text),
    sa.Column("reason", sa.Text),
    sa.Column("starts_at", Instant),
    sa.Column("topic", sa.Text),
    sa.Column("mentor_id", Id),
    sa.Column("mentor", sa.Text),
    sa.Column("mentor_email", sa.Text),
    sa.Column("mentee_id", Id),
    sa.Column("mentee", sa.Text),
    sa.Column("mentee_email", sa.Text),
)

closed_months = sa.Table(
    "closed_months",
    metadata,
    sa.Column("month", sa.Text, primary_key=True),
    sa.Column("next_month", sa.Text),
    sa.Column("closed_at", Instant),
)

unreported_corrections = sa.Table(
    "unreported_corrections",
    metadata,
    sa.Column("report_key", sa.Text, primary_key=True),
    sa.Column("entry_id", Id, primary_key=True),
)

reports = sa.Table(
    "reports",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("user_id", Id),
    sa.Column("schedule_id", Id),
    sa.Column("since", Instant),
    sa.Column("until", Instant),
    sa.Column("figures", sa.JSON),
    sa.Column("revision", sa.Integer),
)

reported = sa.Table(
    "reported",
    metadata,
    sa.Column("report_key", sa.Text, primary_key=True),
    sa.Column("session_id", Id, primary_key=True),
    sa.Column("report_id", Id),
)

forms = sa.Table(
    "forms",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("outcome", sa.Text),
    sa.Column("notice", sa.Text),
    sa.Column("expires_at", Instant),
)
