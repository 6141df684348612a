"""The scheduler's tables, as queries see them. The indexes are in the migrations.

Their metadata, prefix and version table keep them apart from the host's.
"""

import sqlalchemy as sa

from scheduler.database import Id, Instant

metadata = sa.MetaData()

FAILURES = ("failed", "timed_out", "interrupted")
NOT_RUN = ("skipped", "missed", "paused")
STATUSES = ("queued", "running", "succeeded", *FAILURES, *NOT_RUN)

# A partial index serves only a query that repeats its condition with the same literals.
READABLE = sa.text("unreadable IS NULL")
UNREADABLE = sa.text("unreadable IS NOT NULL")
QUEUED = sa.text("status = 'queued'")
NOTABLE = sa.text("status <> 'queued' AND status <> 'running' AND status <> 'succeeded'")
DECLARED_SUCCESS = sa.text("status = 'succeeded' AND NOT pooled")
LOCKED = sa.text("flag IS NOT NULL")
"""The run holds its schedule's overlap lock, from being queued until its work has stopped."""

schedules = sa.Table(
    "scheduler_schedules",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("job", sa.Text, nullable=False),
    sa.Column("cron", sa.Text, nullable=False),
    sa.Column("timezone", sa.Text, nullable=False),
    sa.Column("args", sa.Text),
    sa.Column("pooled", sa.Boolean, nullable=False),  # stored at run time, as opposed to declared
    sa.Column("paused_at", Instant),
    sa.Column("next_tick", Instant, nullable=False),
    sa.Column("computed_at", Instant, nullable=False),  # far in the future once the clock has stepped back
    sa.Column("unreadable", sa.Text),
    # The gap in the ledger that the next tick extends, if that does not run either for the same reason.
    sa.Column("stretch_status", sa.Text),
    sa.Column("stretch_start", Instant),
    # After a step back, ticks before `replay_until` may have run: the ledger or the pruned range tells.
    sa.Column("replay_until", Instant),
    sa.Column("pruned_from", Instant),
    sa.Column("pruned_through", Instant),
    sqlite_with_rowid=False,
)

runs = sa.Table(
    "scheduler_runs",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("schedule", sa.Text, nullable=False),
    sa.Column("job", sa.Text, nullable=False),
    sa.Column("tick", Instant, nullable=False),
    sa.Column("last_tick", Instant),  # of a gap of ticks that did not run
    sa.Column("attempt", sa.Integer, nullable=False),  # 0 for such a gap
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("flag", sa.Boolean),  # the overlap lock: true or NULL
    sa.Column("pooled", sa.Boolean, nullable=False),  # its queue: the pool, or that of the declared jobs
    sa.Column("manual", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("announced", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("args", sa.Text),
    sa.Column("start_at", Instant),
    sa.Column("process", sa.Text),
    sa.Column("started_at", Instant),
    sa.Column("duration_ms", sa.BigInteger),
    sa.Column("metrics", sa.Text),
    sa.Column("error", sa.Text),
    sa.Column("stack", sa.Text),
    sa.Column("bad_rows", sa.Integer, nullable=False, server_default="0"),
    sqlite_autoincrement=True,
)

STORED = schedules.c.pooled == sa.true()
WAITING = sa.and_(LOCKED, runs.c.process.is_(None))
STUCK = sa.and_(NOTABLE, runs.c.status == "timed_out", runs.c.flag)
FINISHED = runs.c.flag.is_(None)

# Ended attempts summed by five minutes of ticks, so that no page has to read a million runs. Each process
# adds to rows of its own, and so never waits for another.
tallies = sa.Table(
    "scheduler_tallies",
    metadata,
    sa.Column("job", sa.Text, primary_key=True),
    sa.Column("bucket", Instant, primary_key=True),
    sa.Column("status", sa.Text, primary_key=True),
    sa.Column("process", sa.Text, primary_key=True),
    sa.Column("runs", sa.BigInteger, nullable=False),
    sa.Column("duration_ms", sa.BigInteger, nullable=False),
    sa.Column("lateness_ms", sa.BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

processes = sa.Table(
    "scheduler_processes",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("host", sa.Text, nullable=False),
    sa.Column("pid", sa.Integer, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("jobs", sa.JSON, nullable=False),  # name: {"declared": bool, "idempotent": bool}
    sa.Column("lease", sa.Float, nullable=False),
    sa.Column("renewals", sa.BigInteger, nullable=False),
    sa.Column("started_at", Instant, nullable=False),
    sa.Column("renewed_at", Instant, nullable=False),
    sa.Column("on_duty", sa.Boolean),  # the leader, which runs the services: true or NULL
)

heartbeats = sa.Table(
    "scheduler_heartbeats",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("written_at", Instant, nullable=False),
)

identity = sa.Table(
    "scheduler_identity",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("database_id", sa.Text, nullable=False),
    sa.Column("created_at", Instant, nullable=False),
    sa.Column("watchdog_seen_at", Instant),
)

incidents = sa.Table(
    "scheduler_alerts",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("advice", sa.Text, nullable=False),
    sa.Column("critical", sa.Boolean, nullable=False),
    sa.Column("started_at", Instant, nullable=False),
    sa.Column("ended_at", Instant),
    sa.Column("owed", sa.JSON, nullable=False),
)
