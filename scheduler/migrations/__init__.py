"""Runs Alembic revisions, for the scheduler and for a host that keeps its own folder and version table.

A revision's file is named `<revision>_<words>.py`, and revisions sort in the order they apply. One that
older code can live with says so, as in `oldest = "0003"`: the first revision whose code can use the result.
"""

import threading
from contextlib import nullcontext
from pathlib import Path

import sqlalchemy as sa

from scheduler.errors import UnusableDatabase

VERSIONS = Path(__file__).parent / "versions"
VERSION_TABLE = "scheduler_version"

_ADVISORY_LOCK = 0x5C4ED
_alembic_in_use = threading.Lock()
"""Alembic's `op` and `context` are module globals, and each SQLite database migrates in its own thread."""

compatibility = sa.Table(
    "scheduler_compatibility",
    sa.MetaData(),
    sa.Column("version_table", sa.Text, primary_key=True),
    sa.Column("revision", sa.Text, nullable=False),
    sa.Column("oldest", sa.Text, nullable=False),
)


def upgrade(connection: sa.Connection, versions: Path = VERSIONS, version_table: str = VERSION_TABLE) -> None:
    on_postgres = connection.dialect.name == "postgresql"
    if on_postgres:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
    known = sorted(path.name.partition("_")[0] for path in versions.glob("[0-9]*.py"))
    current = None
    if sa.inspect(connection).has_table(version_table):
        current = connection.scalar(sa.select(sa.table(version_table, sa.column("version_num"))))
    if current == known[-1]:
        return
    if current is not None and current not in known:
        if _oldest_for(connection, version_table, current) in known:
            return
        raise UnusableDatabase(
            f"the database is newer than this code ({version_table} is {current}, and this code knows up to "
            f"{known[-1]}): deploy the newer release, or restore a backup made by this one"
        )

    # Imported here because a start with nothing to migrate is faster and smaller without it.
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    # Outside a transaction, Python's SQLite driver would commit each table by itself.
    if not on_postgres and not getattr(connection.connection.driver_connection, "in_transaction", True):
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    config = Config(attributes={"connection": connection, "version_table": version_table})
    config.set_main_option("path_separator", "newline")
    for option, folder in (("script_location", Path(__file__).parent), ("version_locations", versions)):
        config.set_main_option(option, str(folder).replace("%", "%%"))
    with nullcontext() if on_postgres else _alembic_in_use:
        command.upgrade(config, "head")
        scripts = ScriptDirectory.from_config(config).walk_revisions()
        oldest = max(getattr(script.module, "oldest", script.revision) for script in scripts)
    compatibility.create(connection, checkfirst=True)
    connection.execute(compatibility.delete().where(compatibility.c.version_table == version_table))
    connection.execute(compatibility.insert().values((version_table, known[-1], oldest)))


def _oldest_for(connection: sa.Connection, version_table: str, revision: str) -> str | None:
    if not sa.inspect(connection).has_table(compatibility.name):
        return None
    query = sa.select(compatibility.c.oldest).filter_by(version_table=version_table, revision=revision)
    oldest: str | None = connection.scalar(query)
    return oldest
