"""Schedules, the ledger, processes and health."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Instant = sa.BigInteger


def required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def index(table: str, name: str, columns: str, where: str | None = None, unique: bool = False) -> None:
    condition = sa.text(where) if where else None
    op.create_index(
        f"scheduler_{table}_{name}",
        f"scheduler_{table}",
        columns.split(),
        unique=unique,
        sqlite_where=condition,
        postgresql_where=condition,
    )


def upgrade() -> None:
    op.create_table(
        "scheduler_schedules",
        sa.Column("key", sa.Text, primary_key=True),
        *(required(name, sa.Text) for name in ("job", "cron", "timezone")),
        sa.Column("args", sa.Text),
        required("pooled", sa.Boolean),
        sa.Column("paused_at", Instant),
        required("next_tick", Instant),
        required("computed_at", Instant),
        *(sa.Column(name, sa.Text) for name in ("unreadable", "stretch_status")),
        *(
            sa.Column(name, Instant)
            for name in ("stretch_start", "replay_until", "pruned_from", "pruned_through")
        ),
        sqlite_with_rowid=False,
    )
    index("schedules", "due", "pooled next_tick", "unreadable IS NULL")
    index("schedules", "computed", "computed_at", "unreadable IS NULL")
    index("schedules", "unreadable", "key", "unreadable IS NOT NULL")

    op.create_table(
        "scheduler_runs",
        sa.Column("id", Id, primary_key=True),
        *(required(name, sa.Text) for name in ("schedule", "job", "status")),
        required("tick", Instant),
        required("attempt", sa.Integer),
        sa.Column("flag", sa.Boolean),
        required("pooled", sa.Boolean),
        *(required(name, sa.Boolean, server_default=sa.false()) for name in ("manual", "announced")),
        *(sa.Column(name, Instant) for name in ("last_tick", "start_at", "started_at")),
        sa.Column("duration_ms", sa.BigInteger),
        required("bad_rows", sa.Integer, server_default="0"),
        *(sa.Column(name, sa.Text) for name in ("process", "args", "metrics", "error", "stack")),
        sqlite_autoincrement=True,
    )
    index("runs", "once", "schedule tick attempt", unique=True)
    index("runs", "job", "job id")
    index("runs", "flag", "schedule", "flag IS NOT NULL", unique=True)
    index("runs", "success", "job started_at", "status = 'succeeded' AND NOT pooled")
    index("runs", "queue", "announced pooled start_at id", "status = 'queued'")
    index(
        "runs",
        "notable",
        "status id job",
        "status <> 'queued' AND status <> 'running' AND status <> 'succeeded'",
    )

    op.create_table(
        "scheduler_tallies",
        sa.Column("job", sa.Text, primary_key=True),
        sa.Column("bucket", Instant, primary_key=True),
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("status", "process")),
        *(required(name, sa.BigInteger) for name in ("runs", "duration_ms", "lateness_ms")),
        sqlite_with_rowid=False,
    )

    op.create_table(
        "scheduler_processes",
        sa.Column("id", sa.Text, primary_key=True),
        *(required(name, sa.Text) for name in ("host", "role")),
        required("pid", sa.Integer),
        required("jobs", sa.JSON),
        required("lease", sa.Float),
        required("renewals", sa.BigInteger),
        *(required(name, Instant) for name in ("started_at", "renewed_at")),
        sa.Column("on_duty", sa.Boolean),
    )
    index("processes", "duty", "on_duty", "on_duty IS NOT NULL", unique=True)

    op.create_table(
        "scheduler_heartbeats", sa.Column("id", Id, primary_key=True), required("written_at", Instant)
    )
    op.create_table(
        "scheduler_identity",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        required("database_id", sa.Text),
        required("created_at", Instant),
        sa.Column("watchdog_seen_at", Instant),
    )
