"""A leader for each duty in place of one for all, and what a process says of a blocked event loop."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

COLUMNS = (
    ("processes", "blocked_for", sa.Float),
    ("processes", "blocking_job", sa.Text),
    ("processes", "blocking_run", sa.BigInteger),
    ("processes", "unblocked_at", sa.BigInteger),
    ("identity", "first_served_at", sa.BigInteger),
)
STANDING = "ended_at IS NULL AND key <> 'database' AND key <> 'database-unwritable'"


def upgrade() -> None:
    op.drop_index("scheduler_processes_duty")
    op.execute("ALTER TABLE scheduler_processes DROP COLUMN on_duty")
    op.execute("ALTER TABLE scheduler_processes RENAME COLUMN still TO silent_for")
    op.execute("ALTER TABLE scheduler_processes RENAME COLUMN still_at_renewal TO silent_after")
    for table, name, kind in COLUMNS:
        op.add_column(f"scheduler_{table}", sa.Column(name, kind))
    duties = op.create_table(
        "scheduler_duties",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("process", sa.Text),
        sa.Column("left_at", sa.BigInteger),
        sa.Column("state", sa.JSON),
    )
    if told := _told():
        op.bulk_insert(duties, [{"name": "new channels", "state": told}])
    _reshape_alerts()
    # A run whose process has no row gets one whose lease has run out, so the first server interrupts it.
    op.execute(
        "INSERT INTO scheduler_processes (id, host, pid, role, jobs, lease, renewals, started_at, "
        "renewed_at) SELECT process, 'unknown', 0, 'command', '{}', 0, 0, 0, 0 FROM scheduler_runs WHERE "
        "lock_name IS NOT NULL AND process NOT IN (SELECT id FROM scheduler_processes) GROUP BY process"
    )


def _told() -> dict[str, str]:
    """The rows do not say which address a channel had, so what one is still owed goes to all."""
    query = sa.text("SELECT id, critical, ended_at, owed FROM scheduler_alerts").columns(owed=sa.JSON)
    told = {}
    for incident, critical, ended_at, owed in op.get_bind().execute(query):
        events = {event for each in owed.values() for event in each}
        if events or ended_at is None:
            told[incident] = "nothing" if "started" in events else "critical" if critical else "started"
    return told


def _reshape_alerts() -> None:
    op.execute("ALTER TABLE scheduler_alerts DROP COLUMN owed")
    op.add_column("scheduler_alerts", sa.Column("duty", sa.Text, nullable=False, server_default="alerts"))
    alerts = sa.table("scheduler_alerts", *map(sa.column, ("key", "job")))
    for key in op.get_bind().scalars(sa.select(alerts.c.key).where(alerts.c.job.is_(None)).distinct()).all():
        if key.startswith(("job-", "runs-")) and (job := key.partition(":")[2]):
            op.execute(alerts.update().where(alerts.c.key == key, alerts.c.job.is_(None)).values(job=job))
    op.execute(
        f"UPDATE scheduler_alerts SET ended_at = started_at WHERE {STANDING} AND id NOT IN "
        f"(SELECT max(id) FROM scheduler_alerts WHERE {STANDING} GROUP BY key)"
    )
    op.execute(f"CREATE UNIQUE INDEX scheduler_alerts_standing ON scheduler_alerts (key) WHERE {STANDING}")
