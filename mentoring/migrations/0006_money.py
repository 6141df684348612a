"""The ledger of bills and corrections, closed months, sent reports, and the price of a request."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from scheduler.database import Id

revision = "0006"
down_revision = "0005"
oldest = "0003"

MONTH_OF = {
    "sqlite": "strftime('%Y-%m', ({}) / 1000000, 'unixepoch')",
    "postgresql": "to_char(to_timestamp(({}) / 1000000) AT TIME ZONE 'UTC', 'YYYY-MM')",
}
ENTER = """
INSERT INTO entries (
    session_id, kind, made_at, month, minutes, amount, currency, starts_at, topic,
    mentor_id, mentor, mentor_email, mentee_id, mentee, mentee_email
)
SELECT
    s.id, {kind}, {made_at}, {month}, {minutes}, {amount}, s.currency, s.starts_at, s.topic,
    s.mentor_id, mentor.name, mentor.email, s.mentee_id, mentee.name, mentee.email
FROM sessions AS s
JOIN users AS mentor ON mentor.id = s.mentor_id
JOIN users AS mentee ON mentee.id = s.mentee_id
WHERE {which}
"""
FIRST_OPEN = """
CASE WHEN {0} IN (SELECT month FROM closed_months) THEN (
    SELECT min(next_month) FROM closed_months
    WHERE month >= {0} AND next_month NOT IN (SELECT month FROM closed_months)
) ELSE {0} END
"""


def required(name: str, *details: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, *details, nullable=False, **options)


def upgrade() -> None:
    # First, since on PostgreSQL it keeps running code from billing between the copy and the trigger.
    op.add_column("sessions", sa.Column("corrected_at", sa.BigInteger))
    op.add_column("sessions", sa.Column("imported_start", sa.BigInteger))
    imported = sa.text("imported_start IS NOT NULL")
    op.create_index(
        "sessions_by_import",
        "sessions",
        ["mentor_id", "imported_start"],
        sqlite_where=imported,
        postgresql_where=imported,
    )
    price_requests()
    create_ledger()
    create_reports()
    month_of = MONTH_OF[op.get_bind().dialect.name].format
    op.execute(
        ENTER.format(
            kind="'bill'",
            made_at="s.billed_at",
            month=month_of("s.billed_at"),
            minutes="s.billed_minutes",
            amount="s.billed_amount",
            which="s.billed_at IS NOT NULL ORDER BY s.billed_at, s.id",
        )
    )
    made_at = (
        "CASE WHEN OLD.billed_amount IS NULL THEN NEW.billed_at "
        "ELSE coalesce(NEW.corrected_at, OLD.billed_at) END"
    )
    on_each_change_of_a_bill(
        ENTER.format(
            kind=(
                "CASE WHEN OLD.billed_amount IS NULL THEN 'bill' "
                "WHEN NEW.billed_amount IS NULL THEN 'reversal' ELSE 'correction' END"
            ),
            made_at=made_at,
            month=FIRST_OPEN.format(month_of(made_at)),
            minutes="coalesce(NEW.billed_minutes, 0) - coalesce(OLD.billed_minutes, 0)",
            amount="coalesce(NEW.billed_amount, 0) - coalesce(OLD.billed_amount, 0)",
            which="s.id = NEW.id",
        )
    )


def on_each_change_of_a_bill(statement: str) -> None:
    """A trigger, so that a bill made by code that knows no ledger is entered all the same."""
    trigger = """
        CREATE TRIGGER enter_bill AFTER UPDATE OF billed_minutes, billed_amount ON sessions FOR EACH ROW
        WHEN (
            coalesce(OLD.billed_amount, -1) <> coalesce(NEW.billed_amount, -1)
            OR OLD.billed_minutes <> NEW.billed_minutes
        )
    """
    if op.get_bind().dialect.name == "sqlite":
        op.execute(f"{trigger} BEGIN {statement}; END")
        return
    # The lock is a statement of its own, so that the next one sees a month that was closed meanwhile.
    op.execute(
        "CREATE OR REPLACE FUNCTION mentoring_enter_bill() RETURNS trigger LANGUAGE plpgsql AS $$ "
        f"BEGIN LOCK TABLE entries IN ROW EXCLUSIVE MODE; {statement}; RETURN NULL; END $$"
    )
    op.execute(f"{trigger} EXECUTE FUNCTION mentoring_enter_bill()")


def price_requests() -> None:
    op.add_column("requests", sa.Column("hourly_rate", sa.BigInteger))
    op.add_column("requests", sa.Column("currency", sa.Text))
    op.add_column("requests", required("revision", sa.Integer, server_default="0"))
    for source, key, status in (("users", "mentor_id", "pending"), ("sessions", "session_id", "accepted")):
        op.execute(
            "UPDATE requests SET (hourly_rate, currency) = "
            f"(SELECT hourly_rate, currency FROM {source} WHERE id = requests.{key}) "
            f"WHERE status = '{status}'"
        )


def create_ledger() -> None:
    op.create_table(
        "entries",
        sa.Column("id", Id, primary_key=True),
        required("session_id", Id, sa.ForeignKey("sessions.id")),
        *(required(name, sa.Text) for name in ("kind", "month", "currency", "topic")),
        *(required(name, sa.BigInteger) for name in ("made_at", "starts_at", "amount")),
        required("minutes", sa.Integer),
        required("reason", sa.Text, server_default=""),
        *(required(name, Id) for name in ("mentor_id", "mentee_id")),
        *(required(name, sa.Text) for name in ("mentor", "mentor_email", "mentee", "mentee_email")),
        sa.Index("entries_by_session", "session_id", "id"),
        sa.Index("entries_by_month", "month", "id"),
        sa.Index("entries_by_mentor", "month", "mentor_id", "currency", "kind", "minutes", "amount"),
        sa.Index("entries_by_mentee", "month", "mentee_id", "currency", "kind", "minutes", "amount"),
        sa.Index("entries_by_currency", "month", "currency", "kind", "minutes", "amount"),
    )
    op.create_table(
        "closed_months",
        sa.Column("month", sa.Text, primary_key=True),
        required("next_month", sa.Text),
        required("closed_at", sa.BigInteger),
    )


def create_reports() -> None:
    op.create_table(
        "unreported_corrections",
        sa.Column("report_key", sa.Text, primary_key=True),
        sa.Column("entry_id", Id, sa.ForeignKey("entries.id"), primary_key=True),
    )
    op.create_table(
        "reports",
        sa.Column("id", Id, primary_key=True),
        required("user_id", Id, sa.ForeignKey("users.id"), index=True),
        sa.Column("schedule_id", Id),
        required("since", sa.BigInteger),
        required("until", sa.BigInteger),
        required("figures", sa.JSON),
        required("revision", sa.Integer, server_default="0"),
    )
    op.create_table(
        "reported",
        sa.Column("report_key", sa.Text, primary_key=True),
        sa.Column("session_id", Id, sa.ForeignKey("sessions.id"), primary_key=True, index=True),
        required("report_id", Id, sa.ForeignKey("reports.id"), index=True),
    )
