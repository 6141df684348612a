"""The scheduler's tables: made once, by whoever comes first, beside the host's."""

import asyncio
import re
import sys
from contextlib import nullcontext

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from scheduler import Scheduler, SchedulerError
from scheduler.migrations import compatibility, upgrade
from scheduler.store import tables
from tests.support.ledger import Probe, execute
from tests.support.schema import indexes

pytestmark = [pytest.mark.stages("sqlite", "postgres"), pytest.mark.empty_database]

INDEXES = """
runs_children (parent_id, ended_at) WHERE parent_id IS NOT NULL
exits_ended (ended_at)
alerts_ended (ended_at)
UNIQUE alerts_standing (key) WHERE ended_at IS NULL AND key <> 'database' AND key <> 'database-unwritable'
UNIQUE runs_once (schedule, tick, attempt) WHERE schedule IS NOT NULL
UNIQUE runs_key_waits (job, key) \
WHERE key IS NOT NULL AND attempt = 1 AND started_at IS NULL AND ended_at IS NULL
runs_state (status, job, origin, id)
runs_ready (job, queue, priority, part, ready_at, id) \
WHERE process IS NULL AND ended_at IS NULL AND blocked_by IS NULL
runs_blocked (blocked_by, priority DESC, ready_at, id) WHERE blocked_by IS NOT NULL
runs_line (lock, tick, id) WHERE lock IS NOT NULL AND ended_at IS NULL
runs_unresolved (job, status, id) WHERE owed AND ended_at IS NOT NULL
runs_attempts (first_id) WHERE first_id IS NOT NULL
runs_key (key) WHERE key IS NOT NULL
schedules_due (declared, next_tick) WHERE unreadable IS NULL
schedules_computed (computed_at) WHERE unreadable IS NULL
schedules_unreadable (key) WHERE unreadable IS NOT NULL
permits_expiry (expires_at) WHERE expires_at IS NOT NULL
pruned_schedule (schedule, last_tick)
"""
BOOT = """
import asyncio, sys
from scheduler import Scheduler

async def main():
    scheduler = Scheduler(sys.argv[1])
    print("ready", flush=True)
    sys.stdin.read()
    async with scheduler:
        print((await scheduler.health()).database_id, file=sys.stderr)

asyncio.run(main())
"""


async def inspect(database, look):
    async with database.read() as connection:
        return await connection.run_sync(look)


@pytest.mark.slow
async def test_processes_that_start_together_on_an_empty_database_agree(database_url):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    processes = [
        await asyncio.create_subprocess_exec(sys.executable, "-c", BOOT, database_url, **pipes)
        for _ in range(3)
    ]
    for process in processes:
        await process.stdout.readline()
    for process in processes:
        process.stdin.close()
    said = {(await process.communicate())[1].decode() for process in processes}
    assert [process.returncode for process in processes] == [0, 0, 0], said
    assert [len(text.strip()) for text in said] == [36]


async def test_a_database_newer_than_the_code_is_refused_and_left_alone(make_scheduler):
    await (first := make_scheduler()).migrate()
    await execute(first, sa.text("UPDATE scheduler_version SET version_num = '9999'"))
    for _ in range(2):
        with pytest.raises(SchedulerError, match=r"newer than this code \(scheduler_version is 9999"):
            await make_scheduler(Probe()).start()
    assert await first.schedule("tidy") is None


async def test_the_tables_in_the_code_are_those_that_the_migrations_make(make_scheduler, database):
    def differences(connection):
        options = {"version_table": "scheduler_version", "compare_server_default": True}
        options["include_name"] = lambda name, kind, parents: kind != "index" and name != compatibility.name
        return compare_metadata(MigrationContext.configure(connection, opts=options), tables.metadata)

    await make_scheduler().migrate()
    assert await inspect(database, differences) == []


@pytest.mark.stages("sqlite")
async def test_the_indexes_are_those_that_the_guarantees_and_the_queries_rest_on(make_scheduler, database):
    await make_scheduler().migrate()
    found = {
        re.sub(r"CREATE |INDEX |scheduler_|ON \w+ ", "", sql)
        for sql in (await inspect(database, indexes)).values()
    }
    assert found == set(INDEXES.strip().splitlines())


@pytest.mark.stages("sqlite")
async def test_each_condition_in_the_code_is_that_of_a_partial_index(make_scheduler):
    await (scheduler := make_scheduler()).migrate()
    indexes = await execute(scheduler, sa.text("SELECT sql FROM sqlite_master WHERE sql LIKE '%WHERE%'"))
    conditions = {value.text for value in vars(tables).values() if isinstance(value, sa.TextClause)}
    assert conditions and conditions <= {sql.partition(" WHERE ")[2] for (sql,) in indexes}


async def test_the_hosts_tables_and_migrations_are_left_alone(make_scheduler, database):
    async with database.write() as connection:
        await connection.exec_driver_sql("CREATE TABLE alembic_version AS SELECT 'host-7' AS version_num")
        await connection.exec_driver_sql("CREATE TABLE runs (id INTEGER)")
    await (scheduler := make_scheduler()).migrate()
    names = await inspect(database, lambda connection: sa.inspect(connection).get_table_names())
    assert {name for name in names if not name.startswith("scheduler_")} == {"alembic_version", "runs"}
    assert await execute(scheduler, sa.text("SELECT * FROM alembic_version")) == [("host-7",)]


@pytest.mark.stages("sqlite")
async def test_sqlite_is_in_wal_mode_and_fully_synced(database_url):
    def pragmas(connection):
        return [
            connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("journal_mode", "synchronous")
        ]

    async with Scheduler(database_url) as scheduler:
        assert (
            await scheduler.database.transact(pragmas)
            == await inspect(scheduler.database, pragmas)
            == ["wal", 2]
        )


@pytest.mark.parametrize(("says", "usable"), [('oldest = "0001"', True), ("", False)])
async def test_older_code_starts_only_on_a_revision_that_says_it_can(database, tmp_path, says, usable):
    old, new = tmp_path / "old", tmp_path / "new"
    for folder in (old, new):
        folder.mkdir()
        (folder / "0001_a.py").write_text('revision, down_revision = "0001", None\ndef upgrade(): pass')
    (new / "0002_b.py").write_text(f'revision, down_revision = "0002", "0001"\n{says}\ndef upgrade(): pass')
    await database.migrate(new, "host_version")
    with nullcontext() if usable else pytest.raises(SchedulerError, match="newer than this code"):
        await database.migrate(old, "host_version")
    assert await inspect(database, lambda on: on.scalar(sa.text("SELECT * FROM host_version"))) == "0002"


@pytest.mark.stages("sqlite")
def test_a_migration_on_a_hosts_connection_that_rolls_back_leaves_nothing(tmp_path):
    engine = sa.create_engine(f"sqlite:///{tmp_path}/host.db", poolclass=sa.NullPool)
    with engine.connect() as connection:
        upgrade(connection)
    assert sa.inspect(engine).get_table_names() == []
