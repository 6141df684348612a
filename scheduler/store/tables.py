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
ORIGINS = ("tick", "manual", "enqueued", "backfill")

# The queues that no job names. A job's own cannot have brackets.
DECLARED, BACKFILL, DEFAULT = "(declared)", "(backfill)", "default"

# A partial index serves only a query that repeats its condition.
READY = sa.text("process IS NULL AND ended_at IS NULL AND blocked_by IS NULL")
"""It is queued, and waits for nothing but its time and a slot."""
IN_LINE = sa.text("lock IS NOT NULL AND ended_at IS NULL")
UNRESOLVED = sa.text("owed AND ended_at IS NOT NULL")
READABLE = sa.text("unreadable IS NULL")
UNREADABLE = sa.text("unreadable IS NOT NULL")

schedules = sa.Table(
    "scheduler_schedules",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("job", sa.Text, nullable=False),
    sa.Column("args", sa.Text),
    sa.Column("declared", sa.Boolean, nullable=False),  # in code, as opposed to stored at run time
    sa.Column("rescheduled", sa.Boolean, nullable=False),  # a declared one's timing was set at run time
    # Its timing, as `Timing.columns` gives it.
    sa.Column("cron", sa.Text),
    sa.Column("every", sa.Float),
    sa.Column("timezone", sa.Text, nullable=False),
    sa.Column("starts_at", sa.BigInteger),
    sa.Column("ends_at", sa.BigInteger),
    sa.Column("jitter", sa.Float, nullable=False),
    sa.Column("counted_from", sa.BigInteger),
    sa.Column("paused_at", Instant),
    sa.Column("next_tick", Instant),  # NULL after its last
    sa.Column("computed_at", Instant, nullable=False),  # far in the future once the clock has stepped back
    sa.Column("replay_until", Instant),  # after a step back, the ticks before this may have run
    sa.Column("unreadable", sa.Text),
    # The gap in the ledger that the next tick extends, if that does not run either for the same reason.
    sa.Column("gap_status", sa.Text),
    sa.Column("gap_start", Instant),
    # Runs up to this id were made for an earlier job or arguments, or by a deleted schedule of this key.
    sa.Column("since_run", sa.BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

# The ledger: a row for each attempt at a run, and one for each gap of ticks in a row that did not run.
runs = sa.Table(
    "scheduler_runs",
    metadata,
    # What it is.
    sa.Column("id", Id, primary_key=True),
    sa.Column("first_id", sa.BigInteger),  # of the first attempt, and NULL in that
    sa.Column("parent_id", sa.BigInteger),  # the first attempt of the run that made it
    sa.Column("attempt", sa.Integer, nullable=False, server_default="1"),  # 0 for a gap
    sa.Column("job", sa.Text, nullable=False),
    sa.Column("args", sa.Text),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("schedule", sa.Text),
    sa.Column("key", sa.Text),
    sa.Column("tick", Instant, nullable=False),
    sa.Column("last_tick", Instant),  # of a gap
    sa.Column("created_at", Instant, nullable=False),
    sa.Column("trace", sa.Text),  # the `traceparent` of whatever queued it
    # How it waits.
    sa.Column("queue", sa.Text, nullable=False),
    sa.Column("priority", sa.Integer, nullable=False, server_default="0"),
    sa.Column("part", sa.Text, nullable=False, server_default=sa.text("''")),  # parts take turns
    sa.Column("ready_at", Instant),
    sa.Column("lock", sa.Text),  # the runs of one lock go one at a time, in order of tick
    sa.Column("blocked_by", sa.Text),
    sa.Column("requested", sa.Boolean, nullable=False, server_default=sa.false()),  # by a person
    sa.Column("failures", sa.Integer, nullable=False, server_default="0"),  # of its earlier attempts
    # How often in a row, with no step finished between, a shutdown has cut it short or its process has died.
    sa.Column("cuts", sa.Integer, nullable=False, server_default="0"),
    sa.Column("crashes", sa.Integer, nullable=False, server_default="0"),
    # How it goes.
    sa.Column("status", sa.Text, nullable=False, server_default="queued"),
    sa.Column("process", sa.Text),
    sa.Column("started_at", Instant),
    sa.Column("resumed_at", Instant),  # when it last went on, after a time back in the queue
    sa.Column("used_ms", sa.BigInteger),  # of its timeout, when it last went back to the queue
    sa.Column("progress", sa.Text),
    sa.Column("cancel_at", Instant),  # when that was asked for
    sa.Column("stuck", sa.Boolean, nullable=False, server_default=sa.false()),  # told to stop, and goes on
    # How it ended.
    sa.Column("ended_at", Instant),
    sa.Column("duration_ms", sa.BigInteger),
    sa.Column("result", sa.Text),
    sa.Column("error", sa.Text),
    sa.Column("stack", sa.Text),
    sa.Column("bad_rows", sa.Integer, nullable=False, server_default="0"),
    sa.Column("note", sa.Text),  # the scheduler's own words, such as why it did not run
    # No later tick will make up for its work. Still true at its end, it waits for a person.
    sa.Column("owed", sa.Boolean, nullable=False, server_default=sa.false()),
    sqlite_autoincrement=True,
)

# What a run has done and need not do again, whichever of its attempts did it.
steps = sa.Table(
    "scheduler_steps",
    metadata,
    sa.Column("run", sa.BigInteger, primary_key=True),  # its first attempt
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),  # step, transaction, sleep or gather
    sa.Column("place", sa.Integer, nullable=False),  # in the order in which they were recorded
    sa.Column("started_at", Instant, nullable=False),
    sa.Column("ended_at", Instant),  # a sleep's lies ahead, and a gather ends with its children
    sa.Column("first_child", sa.BigInteger),
    sa.Column("last_child", sa.BigInteger),
    sa.Column("result", sa.Text),
    sqlite_with_rowid=False,
)

# What runs hold: a lock or a place within a limit until their work ends, a start within a rate for a time.
permits = sa.Table(
    "scheduler_permits",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("slot", sa.BigInteger, primary_key=True),
    sa.Column("run", sa.BigInteger, nullable=False),
    sa.Column("expires_at", Instant),
    sqlite_with_rowid=False,
)

pauses = sa.Table(
    "scheduler_pauses",
    metadata,
    sa.Column("job", sa.Text, primary_key=True),
    sa.Column("paused_at", Instant, nullable=False),
)

# All of a timing's ticks from the first to the last have run, and their rows have been pruned.
pruned = sa.Table(
    "scheduler_pruned",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("schedule", sa.Text, nullable=False),
    sa.Column("timing", sa.JSON, nullable=False),
    sa.Column("first_tick", Instant, nullable=False),
    sa.Column("last_tick", Instant, nullable=False),
    sa.Column("succeeded", sa.Boolean, nullable=False),
)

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
    sa.Column("queues", sa.JSON),  # name: slots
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

# The dashboard's forms that were sent lately, so that one which comes twice acts once.
forms = sa.Table(
    "scheduler_forms",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),  # a digest of all that was sent
    sa.Column("sent_at", Instant, nullable=False),
    sa.Column("notice", sa.Text),  # NULL while its action is at work
    sa.Column("leads_to", sa.Text),
    sqlite_with_rowid=False,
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
    sa.Column("page", sa.Text),
)
