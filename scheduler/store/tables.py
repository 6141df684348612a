"""The scheduler's tables, as queries see them. The indexes are in the migrations.

Their metadata, prefix and version table keep them apart from the host's.
"""

import sqlalchemy as sa

from ..database import Id, Instant

metadata = sa.MetaData()

FAILURES = ("failed", "timed_out", "interrupted")
NOT_RUN = ("skipped", "missed", "paused")
ENDINGS = ("succeeded", *FAILURES, "cancelled")
STATUSES = ("queued", "running", *ENDINGS, *NOT_RUN)

# A partial index serves only a query that repeats its condition with the same literals.
READABLE = sa.text("unreadable IS NULL")
UNREADABLE = sa.text("unreadable IS NOT NULL")
QUEUED = sa.text("status = 'queued'")
NOTABLE = sa.text("status <> 'queued' AND status <> 'running' AND status <> 'succeeded'")
DECLARED_SUCCESS = sa.text("status = 'succeeded' AND NOT pooled")
LOCKED = sa.text("flag IS NOT NULL")
"""The run holds its schedule's overlap lock, from being queued until its work has stopped."""
CLAIMABLE = sa.text("status = 'queued' AND (flag IS NOT NULL OR origin = 'enqueued')")
"""It waits for nothing but its time, a slot and its key."""
IN_LINE = sa.text("status = 'queued' AND flag IS NULL AND origin <> 'enqueued'")
"""A tick behind its schedule's overlap lock, or one of a backfill."""
KEY_WAITS = sa.text("status = 'queued' AND key IS NOT NULL")
NAMED_LOCK = sa.text("lock_name IS NOT NULL")
CANCELLING = sa.text("status = 'running' AND cancel_at IS NOT NULL")
ENDED = sa.text("duration_ms IS NOT NULL")
UNRESOLVED = sa.text("unresolved IS NOT NULL")
UPCOMING = sa.text("unreadable IS NULL AND upcoming IS NOT NULL AND next_tick = 253370764800000000")
"""The number is `NEVER`."""
SIX_FIELDS_UNSAVED = sa.text("since_run IS NULL AND cron LIKE '_% _% _% _% _% *'")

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
    # With an interval, bounds or jitter, `next_tick` is NEVER and these two hold the rest.
    sa.Column("extras", sa.Text),
    sa.Column("upcoming", Instant),
    sa.Column("rescheduled", sa.Boolean),
    # Runs up to this id were made for an earlier job or arguments, or by a deleted schedule of this key.
    sa.Column("since_run", sa.BigInteger),
    sqlite_with_rowid=False,
)

runs = sa.Table(
    "scheduler_runs",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("schedule", sa.Text, nullable=False),  # for a one-off run, a name that no other run has
    sa.Column("job", sa.Text, nullable=False),
    sa.Column("tick", Instant, nullable=False),
    # Of a gap. A backfill's runs have when it was asked for, which keeps revision 0002's pruning off them.
    sa.Column("last_tick", Instant),
    sa.Column("attempt", sa.Integer, nullable=False),  # 0 for a gap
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
    sa.Column("origin", sa.Text, nullable=False, server_default="schedule"),  # or enqueued, or backfill
    # In place of `start_at` in a run without the overlap lock, so that revision 0002's code never claims it.
    sa.Column("ready_at", Instant),
    sa.Column("key", sa.Text),
    sa.Column("lock_name", sa.Text),  # what a one-off or backfilled run holds while it is at work
    sa.Column("first_id", sa.BigInteger),  # NULL in the first attempt
    sa.Column("failures", sa.Integer),  # of its earlier attempts; NULL if all of those failed
    sa.Column("requested", sa.Boolean),  # a retry that a person asked for
    sa.Column("cancel_at", Instant),
    sa.Column("progress", sa.Text),
    sa.Column("called_off_at", Instant),
    sa.Column("unresolved", sa.Boolean),
    sqlite_autoincrement=True,
)

_r, _s = runs.c, schedules.c

STORED = _s.pooled == sa.true()
NEXT_TICKS = ((_s.next_tick, READABLE), (_s.upcoming, UPCOMING))
"""The two columns that a schedule's next tick may be in, each with the condition of its index."""
READY_AT = sa.func.coalesce(_r.start_at, _r.ready_at)
WAITING = sa.and_(LOCKED, _r.process.is_(None))
ONE_OFF = _r.origin == "enqueued"
STUCK = sa.and_(NOTABLE, _r.status.in_(["timed_out", "cancelled"]), _r.flag | _r.lock_name.is_not(None))
FINISHED = sa.and_(_r.flag.is_(None), _r.lock_name.is_(None), _r.status != "queued")
AT_WORK = _r.id.in_(
    sa.union_all(
        sa.select(_r.id).where(LOCKED, _r.process.is_not(None)).correlate(None),
        sa.select(_r.id).where(NAMED_LOCK).correlate(None),
    )
)
"""Running or stuck."""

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
    sa.Column("life_lock", sa.Text),  # names the file that it keeps locked while it lives
    # For how many seconds others have watched it renew nothing, and after which renewal.
    sa.Column("silent_for", sa.Float),
    sa.Column("silent_after", sa.BigInteger),
    # The last time that its event loop was blocked for over a lease: for how many seconds, and by what.
    sa.Column("blocked_for", sa.Float),
    sa.Column("blocking_job", sa.Text),
    sa.Column("blocking_run", sa.BigInteger),
    sa.Column("unblocked_at", Instant),
)

duties = sa.Table(
    "scheduler_duties",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("process", sa.Text),  # its leader
    sa.Column("left_at", Instant),  # since when it has had none
    sa.Column("state", sa.JSON),  # what one leader hands on to the next
)

# Servers and workers whose leases have ended.
exits = sa.Table(
    "scheduler_exits",
    metadata,
    sa.Column("process", sa.Text, primary_key=True),
    sa.Column("host", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("started_at", Instant, nullable=False),
    sa.Column("ended_at", Instant, nullable=False),  # unless it was stopped, its last renewal
    sa.Column("cause", sa.Text, nullable=False),  # stop, crash, silence, or unknown in a copy
)

outages = sa.Table(
    "scheduler_outages",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("started_at", Instant, nullable=False, unique=True),
    sa.Column("ended_at", Instant, nullable=False),
    sa.Column("cause", sa.Text, nullable=False),
    sa.Column("notice_owed", sa.Boolean, nullable=False),
    sqlite_autoincrement=True,
)

sign_outs = sa.Table(
    "scheduler_sign_outs",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),  # of a dashboard sign-in that was ended
    sa.Column("expires_at", Instant, nullable=False),
)

heartbeats = sa.Table(
    "scheduler_heartbeats",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("written_at", Instant, nullable=False),
)

LAST_BEAT = sa.select(heartbeats.c.written_at).order_by(heartbeats.c.id.desc()).limit(1).scalar_subquery()

identity = sa.Table(
    "scheduler_identity",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("database_id", sa.Text, nullable=False),
    sa.Column("created_at", Instant, nullable=False),
    sa.Column("first_served_at", Instant),
    sa.Column("watchdog_seen_at", Instant),
    # The clock's latest leap: the last heartbeat before it, and the time at which it was first seen.
    sa.Column("leap_from", Instant),
    sa.Column("leap_to", Instant),
    sa.Column("leap_confirmed_at", Instant),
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
    sa.Column("job", sa.Text),
    sa.Column("run", sa.BigInteger),
    sa.Column("duty", sa.Text, nullable=False, server_default="alerts"),  # whose leader says when it ends
)
