"""Runs Alembic revisions, for the scheduler and for a host that keeps its own folder and version table.

A revision's file is named `<revision>_<words>.py`, and revisions sort in the order they apply.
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
        raise UnusableDatabase(
            f"the database is newer than this code ({version_table} is {current}, and this code knows up to "
            f"{known[-1]}): deploy the newer release, or restore a backup made by this one"
        )

    # Imported here because a start with nothing to migrate is faster and smaller without it.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "version_table": version_table})
    config.set_main_option("path_separator", "newline")
    for option, folder in (("script_location", Path(__file__).parent), ("version_locations", versions)):
        config.set_main_option(option, str(folder).replace("%", "%%"))
    with nullcontext() if on_postgres else _alembic_in_use:
        command.upgrade(config, "head")
