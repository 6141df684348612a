"""Runs Alembic revisions, for the scheduler and for a host that keeps its own folder and version table.

A revision's file is named `<revision>_<words>.py`, and revisions sort in the order they apply. One that
older code can live with says so, as in `oldest = "0003"`: the first revision whose code can use the result.
Any other of the scheduler's is applied only once the older processes have stopped.
"""

import threading
from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from ..errors import UnusableDatabase
from ..log import log
from ..secrecy import hide
from .older_processes import refuse_beside_them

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


_TABLES = {
    f"scheduler_{name}"
    for name in (
        "schedules",
        "runs",
        "permits",
        "steps",
        "pauses",
        "pruned",
        "tallies",
        "processes",
        "duties",
        "heartbeats",
        "identity",
        "alerts",
        "exits",
        "outages",
        "sign_outs",
        "forms",
        "version",
        "compatibility",
    )
}
_EXPOSED = sa.text(
    "SELECT DISTINCT CAST(CAST(class.oid AS regclass) AS text), rolname FROM pg_class AS class, "
    "aclexplode(relacl) AS access JOIN pg_roles ON pg_roles.oid = access.grantee WHERE rolname IN ('anon', "
    "'authenticated') AND rolname <> current_user AND pg_table_is_visible(class.oid) AND "
    "regexp_replace(relname, '_id_seq$', '') = ANY(CAST(:tables AS text[]))"
)


def include_name(name: str | None, type_: str, parent_names: object = None) -> bool:
    """For `context.configure` in the host's Alembic `env.py`: autogenerate leaves our tables alone."""
    return not (type_ == "table" and name in _TABLES)


def keep_private(connection: sa.Connection, tables: Iterable[str] = _TABLES) -> None:
    """Supabase grants each new table to two roles that its web API serves to anyone."""
    if connection.dialect.name == "postgresql":
        for table, role in connection.execute(_EXPOSED, {"tables": list(tables)}).all():
            connection.exec_driver_sql(f"REVOKE ALL ON {table} FROM {role}")


def is_current(connection: sa.Connection, versions: Path, version_table: str) -> bool:
    """Whether this code can use the database as it is. Raises `UnusableDatabase` if it never will."""
    known = _revisions(versions)
    current = _revision(connection, version_table)
    if current is None or current in known:
        return current == known[-1]
    if _oldest_for(connection, version_table, current) not in known:
        raise UnusableDatabase(
            f"the database is newer than this code ({version_table} is {current}, and this code knows up to "
            f"{known[-1]}): deploy the newer release, or restore a backup made by this one"
        )
    return True


def upgrade(connection: sa.Connection, versions: Path = VERSIONS, version_table: str = VERSION_TABLE) -> None:
    if is_current(connection, versions, version_table):
        return
    if on_postgres := connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        if is_current(connection, versions, version_table):
            return

    # Imported here because a start with nothing to migrate is faster and smaller without it.
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    # Outside a transaction, Python's SQLite driver would commit each table by itself.
    if not on_postgres and not getattr(connection.connection.driver_connection, "in_transaction", True):
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    before, current = set(sa.inspect(connection).get_table_names()), _revision(connection, version_table)
    # A revision's file cannot import from this package, whose name it does not know.
    tools = {"progress": partial(log.warning, "migration.progress"), "hide": hide}
    config = Config(attributes={"connection": connection, "version_table": version_table, **tools})
    config.set_main_option("path_separator", "newline")
    for option, folder in (("script_location", Path(__file__).parent), ("version_locations", versions)):
        config.set_main_option(option, str(folder).replace("%", "%%"))
    with nullcontext() if on_postgres else _alembic_in_use:
        scripts = ScriptDirectory.from_config(config).walk_revisions()
        oldest = max(getattr(script.module, "oldest", script.revision) for script in scripts)
        if current and current < oldest and version_table == VERSION_TABLE:
            refuse_beside_them(connection)
        command.upgrade(config, "head")
    compatibility.create(connection, checkfirst=True)
    connection.execute(compatibility.delete().where(compatibility.c.version_table == version_table))
    connection.execute(compatibility.insert().values((version_table, _revisions(versions)[-1], oldest)))
    keep_private(connection, set(sa.inspect(connection).get_table_names()) - before | _TABLES)


def _revisions(versions: Path) -> list[str]:
    return sorted(path.name.partition("_")[0] for path in versions.glob("[0-9]*.py"))


def _revision(connection: sa.Connection, version_table: str) -> str | None:
    if not sa.inspect(connection).has_table(version_table):
        return None
    revision: str | None = connection.scalar(sa.select(sa.table(version_table, sa.column("version_num"))))
    return revision


def _oldest_for(connection: sa.Connection, version_table: str, revision: str) -> str | None:
    if not sa.inspect(connection).has_table(compatibility.name):
        return None
    query = sa.select(compatibility.c.oldest).filter_by(version_table=version_table, revision=revision)
    oldest: str | None = connection.scalar(query)
    return oldest
