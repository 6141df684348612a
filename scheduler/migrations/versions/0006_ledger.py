"""The ledger and the schedules with one meaning for each column, and permits, steps, pauses, pruned ticks."""

import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

BATCH = 20_000
NEVER = 253370764800000000
"""The old `next_tick` of a schedule whose timing was more than a cron."""
TIMING = ("cron", "every", "timezone", "starts_at", "ends_at", "counted_from", "jitter")


def one_of(column: str, values: str) -> str:
    """SQLite would build a table for an IN list at each write."""
    return "(" + " OR ".join(f"{column} = '{value}'" for value in values.split()) + ")"


CHECKS = {
    "status": one_of(
        "status", "succeeded queued running failed timed_out interrupted cancelled skipped missed paused"
    ),
    "origin": one_of("origin", "enqueued tick manual backfill"),
    "ended": "(ended_at IS NULL) = (status = 'queued' OR status = 'running')",
    "queued": "status <> 'queued' OR (process IS NULL AND ready_at IS NOT NULL)",
    "running": "status <> 'running' OR (process IS NOT NULL AND started_at IS NOT NULL)",
    "blocked": "blocked_by IS NULL OR status = 'queued'",
    "stuck": "NOT stuck OR status = 'running'",
    "gap": "(attempt = 0) = (last_tick IS NOT NULL) AND (attempt > 0 OR started_at IS NULL)",
    "named": "schedule IS NULL OR key IS NULL",
}
_CONSTRAINTS = ", ".join(
    f"CONSTRAINT scheduler_runs_is_{name} CHECK ({rule})" for name, rule in CHECKS.items()
)
TABLES = {
    "runs": f"""id {{id}}, tick BIGINT NOT NULL, created_at BIGINT NOT NULL, ready_at BIGINT,
        started_at BIGINT, ended_at BIGINT, duration_ms BIGINT, attempt INTEGER NOT NULL DEFAULT 1,
        priority INTEGER NOT NULL DEFAULT 0, failures INTEGER NOT NULL DEFAULT 0,
        bad_rows INTEGER NOT NULL DEFAULT 0, owed BOOLEAN NOT NULL DEFAULT {{no}},
        requested BOOLEAN NOT NULL DEFAULT {{no}}, stuck BOOLEAN NOT NULL DEFAULT {{no}},
        status TEXT NOT NULL DEFAULT 'queued', job TEXT NOT NULL, origin TEXT NOT NULL, queue TEXT NOT NULL,
        part TEXT NOT NULL DEFAULT '', process TEXT, blocked_by TEXT, schedule TEXT, key TEXT, lock TEXT,
        first_id BIGINT, parent_id BIGINT, last_tick BIGINT, cancel_at BIGINT, args TEXT, progress TEXT,
        result TEXT, note TEXT, error TEXT, stack TEXT, trace TEXT, resumed_at BIGINT, used_ms BIGINT,
        cuts INTEGER NOT NULL DEFAULT 0, crashes INTEGER NOT NULL DEFAULT 0, {_CONSTRAINTS}""",
    "steps": """run BIGINT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL, place INTEGER NOT NULL,
        started_at BIGINT NOT NULL, ended_at BIGINT, first_child BIGINT, last_child BIGINT, result TEXT,
        PRIMARY KEY (run, name)""",
    "schedules": """key TEXT NOT NULL PRIMARY KEY, job TEXT NOT NULL, declared BOOLEAN NOT NULL,
        rescheduled BOOLEAN NOT NULL, cron TEXT, every FLOAT, timezone TEXT NOT NULL, starts_at BIGINT,
        ends_at BIGINT, counted_from BIGINT, jitter FLOAT NOT NULL, paused_at BIGINT, next_tick BIGINT,
        computed_at BIGINT NOT NULL, replay_until BIGINT, unreadable TEXT, gap_status TEXT, gap_start BIGINT,
        since_run BIGINT NOT NULL, args TEXT""",
    "permits": (
        "name TEXT NOT NULL, slot BIGINT NOT NULL, run BIGINT NOT NULL, expires_at BIGINT, PRIMARY KEY "
        "(name, slot)"
    ),
    "pauses": "job TEXT NOT NULL PRIMARY KEY, paused_at BIGINT NOT NULL",
    "pruned": """id {id}, schedule TEXT NOT NULL, timing JSON NOT NULL, first_tick BIGINT NOT NULL,
        last_tick BIGINT NOT NULL, succeeded BOOLEAN NOT NULL""",
    "forms": "id TEXT NOT NULL PRIMARY KEY, sent_at BIGINT NOT NULL, notice TEXT, leads_to TEXT",
}
INDEXES = {
    "runs_state": "(status, job, origin, id)",
    "runs_ready": (
        "(job, queue, priority, part, ready_at, id) WHERE process IS NULL AND ended_at IS NULL AND "
        "blocked_by IS NULL"
    ),
    "runs_blocked": "(blocked_by, priority DESC, ready_at, id) WHERE blocked_by IS NOT NULL",
    "runs_line": "(lock, tick, id) WHERE lock IS NOT NULL AND ended_at IS NULL",
    "runs_unresolved": "(job, status, id) WHERE owed AND ended_at IS NOT NULL",
    "runs_attempts": "(first_id) WHERE first_id IS NOT NULL",
    "runs_children": "(parent_id, ended_at) WHERE parent_id IS NOT NULL",
    "runs_key": "(key) WHERE key IS NOT NULL",
    "runs_key_waits": (
        "(job, key) WHERE key IS NOT NULL AND attempt = 1 AND started_at IS NULL AND ended_at IS NULL"
    ),
    "runs_once": "(schedule, tick, attempt) WHERE schedule IS NOT NULL",
    "schedules_due": "(declared, next_tick) WHERE unreadable IS NULL",
    "schedules_computed": "(computed_at) WHERE unreadable IS NULL",
    "schedules_unreadable": "(key) WHERE unreadable IS NOT NULL",
    "permits_expiry": "(expires_at) WHERE expires_at IS NOT NULL",
    "pruned_schedule": "(schedule, last_tick)",
}
UNIQUE = ("runs_key_waits", "runs_once")

# A run of a job without a schedule, asked for by hand, had the job's name for its schedule.
_BY_HAND = (
    "(manual AND pooled AND schedule = job AND job NOT IN (SELECT key FROM scheduler_schedules WHERE key = "
    "job))"
)
_AT_WORK = "(status <> 'queued' AND (flag IS NOT NULL OR lock_name IS NOT NULL))"
_READY = "coalesce(start_at, ready_at, tick)"
RUNS = {
    **{
        name: name
        for name in [
            "id",
            "first_id",
            "attempt",
            "job",
            "args",
            "tick",
            "process",
            "started_at",
            "duration_ms",
        ]
    },
    **{name: name for name in ("progress", "cancel_at", "stack", "bad_rows")},
    "origin": "CASE WHEN manual THEN 'manual' WHEN origin = 'schedule' THEN 'tick' ELSE origin END",
    "schedule": f"CASE WHEN origin <> 'enqueued' AND NOT {_BY_HAND} THEN schedule END",
    "key": f"CASE WHEN {_BY_HAND} THEN job ELSE key END",
    "lock": f"CASE WHEN attempt = 0 THEN NULL WHEN origin = 'enqueued' THEN 'key ' || job || ' ' || key WHEN "
    f"{_BY_HAND} THEN 'key ' || job || ' ' || job ELSE origin || ' ' || schedule END",
    "last_tick": "CASE WHEN attempt = 0 THEN coalesce(last_tick, tick) END",
    "created_at": f"CASE WHEN {_READY} < :last_beat THEN {_READY} ELSE :last_beat END",
    "queue": (
        "CASE WHEN origin = 'backfill' THEN '(backfill)' WHEN pooled OR attempt = 0 THEN 'default' ELSE "
        "'(declared)' END"
    ),
    "ready_at": f"CASE WHEN status = 'queued' THEN {_READY} ELSE coalesce(start_at, ready_at) END",
    "requested": (
        "coalesce(requested, false) OR (manual AND attempt = 1) OR (origin = 'backfill' AND first_id IS NULL)"
    ),
    "failures": "CASE WHEN attempt = 0 THEN 0 ELSE coalesce(failures, attempt - 1) END",
    "status": f"CASE WHEN {_AT_WORK} THEN 'running' ELSE status END",
    "stuck": f"{_AT_WORK} AND status <> 'running'",
    "ended_at": f"CASE WHEN status <> 'queued' AND NOT {_AT_WORK} THEN coalesce(called_off_at, started_at + "
    "coalesce(duration_ms, 0) * 1000, last_tick, tick) END",
    "result": "metrics",
    "error": "CASE WHEN started_at IS NOT NULL THEN error END",
    "note": "CASE WHEN started_at IS NULL THEN error END",
    "owed": f"unresolved IS NOT NULL OR (origin <> 'schedule' AND (status = 'queued' OR {_AT_WORK}))",
}
_GRANTS = (
    "SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS text) "
    "END FROM pg_class, aclexplode(relacl) WHERE pg_class.oid = CAST(:name AS regclass) AND grantee <> "
    "relowner"
)


def upgrade() -> None:
    connection = op.get_bind()
    on_postgres = connection.dialect.name == "postgresql"
    _move_aside(connection)
    op.add_column("scheduler_processes", sa.Column("queues", sa.JSON))
    _give_alerts_pages(connection)
    for name, columns in TABLES.items():
        key = "BIGSERIAL PRIMARY KEY" if on_postgres else "INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT"
        clustered = "" if on_postgres or "{id}" in columns else " WITHOUT ROWID"
        op.execute(
            f"CREATE TABLE scheduler_{name} "
            f"({columns.format(id=key, no='false' if on_postgres else 0)}){clustered}"
        )
    # SQLite would sort a whole index in memory, and PostgreSQL is faster when it builds them last.
    if not on_postgres:
        _create_indexes()
    _copy_schedules(connection)
    _copy_runs(connection)
    if on_postgres:
        _create_indexes()
        op.execute(
            "SELECT setval('scheduler_runs_id_seq', last_value, is_called) FROM scheduler_old_runs_id_seq"
        )
        _copy_grants(connection)
    else:
        op.execute("DELETE FROM sqlite_sequence WHERE name = 'scheduler_runs'")
        op.execute("UPDATE sqlite_sequence SET name = 'scheduler_runs' WHERE name = 'scheduler_old_runs'")
    op.execute(
        "INSERT INTO scheduler_permits SELECT lock, 0, id, NULL FROM scheduler_runs WHERE status = "
        "'running' AND lock IS NOT NULL ON CONFLICT DO NOTHING"
    )
    op.execute(
        "UPDATE scheduler_runs SET owed = true WHERE status = 'succeeded' AND bad_rows > 0 AND id IN "
        "(SELECT (SELECT id FROM scheduler_runs WHERE schedule = its.key AND duration_ms IS NOT NULL ORDER "
        "BY tick DESC, attempt DESC LIMIT 1) FROM scheduler_schedules AS its WHERE declared)"
    )
    _leave_failures_out_of_spans()
    for name in ("runs", "schedules"):
        op.drop_table(f"scheduler_old_{name}")


def _move_aside(connection: sa.Connection) -> None:
    for name in ("schedules", "runs"):
        op.rename_table(f"scheduler_{name}", f"scheduler_old_{name}")
        if connection.dialect.name == "postgresql":
            op.execute(f"ALTER INDEX scheduler_{name}_pkey RENAME TO scheduler_old_{name}_pkey")
    if connection.dialect.name == "postgresql":
        op.execute("ALTER SEQUENCE scheduler_runs_id_seq RENAME TO scheduler_old_runs_id_seq")
        _drop_indexes()
    else:
        # To wipe an index's pages SQLite would hold them all in memory. The copy then takes those pages.
        wipes = connection.scalar(sa.text("PRAGMA secure_delete"))
        op.execute("PRAGMA secure_delete = OFF")
        try:
            _drop_indexes()
        finally:
            op.execute(f"PRAGMA secure_delete = {('OFF', 'ON', 'FAST')[wipes]}")


def _drop_indexes() -> None:
    old = "once job flag success queue notable ready line key key_waits lock cancelling ended unresolved"
    for name in (
        *(f"runs_{each}" for each in old.split()),
        "schedules_due",
        "schedules_computed",
        "schedules_unreadable",
    ):
        op.execute(f"DROP INDEX scheduler_{name}")


def _give_alerts_pages(connection: sa.Connection) -> None:
    op.add_column("scheduler_alerts", sa.Column("page", sa.Text))
    op.execute("UPDATE scheduler_alerts SET page = '/outages/' || substr(key, 8) WHERE key LIKE 'outage:%'")
    alerts = sa.table("scheduler_alerts", *map(sa.column, ("key", "job", "page")))
    failed = alerts.c.key.startswith("schedules-failed:")
    for job in connection.scalars(sa.select(alerts.c.job).where(failed).distinct()).all():
        page = f"/schedules?{urlencode({'search': job, 'outcome': 'failed'})}"
        connection.execute(alerts.update().where(failed, alerts.c.job == job).values(page=page))


def _create_indexes() -> None:
    for name, rest in INDEXES.items():
        table = name.partition("_")[0]
        op.execute(f"CREATE {'UNIQUE ' * (name in UNIQUE)}INDEX scheduler_{name} ON scheduler_{table} {rest}")


def _copy_schedules(connection: sa.Connection) -> None:
    page = sa.text(
        f"SELECT * FROM scheduler_old_schedules WHERE key > :after ORDER BY key LIMIT {BATCH // 10}"
    )
    after = ""
    while rows := connection.execute(page, {"after": after}).all():
        after, new = rows[-1].key, [_schedule(row) for row in rows]
        connection.execute(sa.table("scheduler_schedules", *map(sa.column, new[0])).insert(), new)
        # All that was kept of pruned ticks is one range, which counted as succeeded.
        spans = [
            {
                "key": old.key,
                "timing": json.dumps([its[name] for name in TIMING]),
                "first": old.pruned_from,
                "last": old.pruned_through,
            }
            for old, its in zip(rows, new, strict=True)
            if old.pruned_from and not old.unreadable
        ]
        if spans:
            columns = "schedule, timing, first_tick, last_tick, succeeded"
            connection.execute(
                sa.text(
                    f"INSERT INTO scheduler_pruned ({columns}) VALUES (:key, :timing, :first, :last, true)"
                ),
                spans,
            )


def _leave_failures_out_of_spans() -> None:
    """A failure was kept for longer than the successes around it, and so lies in their range."""
    within = (
        "run.schedule = span.schedule AND run.tick BETWEEN span.first_tick AND span.last_tick AND "
        "run.attempt > 0 AND run.status <> 'succeeded'"
    )
    op.execute(
        "INSERT INTO scheduler_pruned (schedule, timing, first_tick, last_tick, succeeded) SELECT "
        "span.schedule, timing, tick + 1, coalesce(lead(tick) OVER (PARTITION BY span.id ORDER BY tick) - 1, "
        f"span.last_tick), true FROM scheduler_pruned AS span JOIN scheduler_runs AS run ON {within}"
    )
    op.execute(
        "UPDATE scheduler_pruned AS span SET last_tick = coalesce((SELECT min(tick) - 1 FROM scheduler_runs "
        f"AS run WHERE {within}), last_tick)"
    )
    op.execute("DELETE FROM scheduler_pruned WHERE first_tick > last_tick")


def _schedule(row: Any) -> dict[str, Any]:
    kept = ("key", "job", "args", "timezone", "paused_at", "computed_at", "replay_until", "unreadable")
    new = {name: getattr(row, name) for name in kept}
    new |= {"declared": not row.pooled, "rescheduled": bool(row.rescheduled), "since_run": row.since_run or 0}
    new |= {
        "gap_status": row.stretch_status,
        "gap_start": row.stretch_start,
        "cron": row.cron or None,
        "jitter": 0.0,
    }
    new |= dict.fromkeys(("every", "starts_at", "ends_at", "counted_from"))
    new["next_tick"] = row.upcoming if row.next_tick == NEVER else row.next_tick
    try:
        extras = dict(json.loads(row.extras)) if row.next_tick == NEVER else {}
        new |= {name: float(extras[name]) for name in ("every", "jitter") if name in extras}
        for old, name in (("start", "starts_at"), ("end", "ends_at"), ("stored_at", "counted_from")):
            if old in extras:
                since = datetime.fromisoformat(extras[old]) - datetime(1970, 1, 1, tzinfo=UTC)
                new[name] = since // timedelta(microseconds=1)
    except (ValueError, TypeError):
        new |= {"cron": None, "every": None, "unreadable": f"Its timing is damaged: {row.cron} {row.extras}"}
    return new


def _copy_runs(connection: sa.Connection) -> None:
    given = op.get_context().config.attributes  # type: ignore[union-attr]
    progress, hide = given["progress"], lru_cache(1_000)(given["hide"])
    total = connection.scalar(sa.text("SELECT count(*) FROM scheduler_old_runs"))
    beat = "SELECT written_at FROM scheduler_heartbeats ORDER BY id DESC LIMIT 1"
    last_beat = connection.scalar(
        sa.text(f"SELECT coalesce(({beat}), min(created_at), 0) FROM scheduler_identity")
    )
    page = (
        "SELECT max(id) FROM (SELECT id FROM scheduler_old_runs WHERE id > :after ORDER BY id LIMIT "
        f"{BATCH}) AS page"
    )
    its = "FROM scheduler_old_runs WHERE id > :after AND id <= :last"
    copy = f"INSERT INTO scheduler_runs ({', '.join(RUNS)}) SELECT {', '.join(RUNS.values())} {its}"
    done = after = 0
    while last := connection.scalar(sa.text(page), {"after": after}):
        done += connection.execute(
            sa.text(copy), {"after": after, "last": last, "last_beat": last_beat}
        ).rowcount
        if connection.dialect.name == "sqlite":
            # The next batch takes the pages that this frees.
            connection.execute(sa.text(f"DELETE {its}"), {"after": after, "last": last})
        _hide_secrets(connection, hide, after, last)
        progress(runs=done, of=total)
        after = last


def _hide_secrets(connection: sa.Connection, hide: Callable[[str], str], after: int, last: int) -> None:
    """Errors were stored as they were raised."""
    page = sa.text(
        "SELECT id, error, stack FROM scheduler_runs WHERE id > :after AND id <= :last AND error IS NOT "
        "NULL ORDER BY id LIMIT 1000"
    )
    update = sa.text("UPDATE scheduler_runs SET error = :error, stack = :stack WHERE id = :id")
    while rows := connection.execute(page, {"after": after, "last": last}).all():
        after = rows[-1].id
        hidden = [(id, hide(error), stack and hide(stack)) for id, error, stack in rows]
        if changed := [
            dict(zip(old._fields, new, strict=True))
            for old, new in zip(rows, hidden, strict=True)
            if old != new
        ]:
            connection.execute(update, changed)


def _copy_grants(connection: sa.Connection) -> None:
    """Whoever could use the old tables can use the new ones."""
    heirs = {
        "runs": "scheduler_runs, scheduler_permits, scheduler_steps",
        "schedules": "scheduler_schedules, scheduler_pauses, scheduler_pruned, scheduler_forms",
        "runs_id_seq": "SEQUENCE scheduler_runs_id_seq, scheduler_pruned_id_seq",
    }
    for old, new in heirs.items():
        for privilege, role in connection.execute(sa.text(_GRANTS), {"name": f"scheduler_old_{old}"}).all():
            connection.exec_driver_sql(f"GRANT {privilege} ON {new} TO {role}")
