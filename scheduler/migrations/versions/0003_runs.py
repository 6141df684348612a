"""One-off runs, intervals, backfills, cancelling and progress. Code of revision 0002 may go on running."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

COLUMNS = {
    "schedules": {
        "extras": sa.Text,
        "upcoming": sa.BigInteger,
        "rescheduled": sa.Boolean,
        "since_run": sa.BigInteger,
    },
    "runs": {
        **dict.fromkeys(("ready_at", "first_id", "cancel_at", "called_off_at"), sa.BigInteger),
        **dict.fromkeys(("key", "lock_name", "progress"), sa.Text),
        **dict.fromkeys(("requested", "unresolved"), sa.Boolean),
        "failures": sa.Integer,
    },
}


def index(table: str, name: str, columns: str, where: str, unique: bool = False) -> None:
    kind = "UNIQUE INDEX" if unique else "INDEX"
    op.execute(f"CREATE {kind} scheduler_{table}_{name} ON scheduler_{table} ({columns}) WHERE {where}")


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        # In the order in which running code takes them.
        op.execute("LOCK TABLE scheduler_processes, scheduler_schedules, scheduler_runs")
    for table, columns in COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(f"scheduler_{table}", sa.Column(name, kind))
    op.add_column("scheduler_runs", sa.Column("origin", sa.Text, nullable=False, server_default="schedule"))
    same = (
        "FROM scheduler_runs AS other WHERE other.schedule = scheduler_runs.schedule AND other.tick = "
        "scheduler_runs.tick"
    )
    op.execute(
        f"UPDATE scheduler_runs SET first_id = (SELECT other.id {same} AND other.attempt = 1), failures = "
        f"(SELECT count(*) {same} AND other.attempt < scheduler_runs.attempt AND other.status IN ('failed', "
        "'timed_out')) WHERE attempt > 1"
    )

    index(
        "schedules",
        "upcoming",
        "pooled, upcoming",
        "unreadable IS NULL AND upcoming IS NOT NULL AND next_tick = 253370764800000000",
    )
    index("schedules", "six_fields", "key", "since_run IS NULL AND cron LIKE '_% _% _% _% _% *'")
    index(
        "runs",
        "ready",
        "job, pooled, announced, coalesce(start_at, ready_at), id",
        "status = 'queued' AND (flag IS NOT NULL OR origin = 'enqueued')",
    )
    index(
        "runs",
        "line",
        "origin, schedule, tick",
        "status = 'queued' AND flag IS NULL AND origin <> 'enqueued'",
    )
    index("runs", "key", "key, id", "key IS NOT NULL")
    index("runs", "key_waits", "key", "status = 'queued' AND key IS NOT NULL", unique=True)
    index("runs", "lock", "lock_name", "lock_name IS NOT NULL", unique=True)
    index("runs", "cancelling", "process", "status = 'running' AND cancel_at IS NOT NULL")
    index("runs", "ended", "job, origin, id", "duration_ms IS NOT NULL")
    index("runs", "unresolved", "job, id", "unresolved IS NOT NULL")
