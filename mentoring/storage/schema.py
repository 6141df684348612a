"""Where the platform's revisions are."""

from pathlib import Path

import sqlalchemy as sa

from scheduler.migrations import upgrade

MIGRATIONS = Path(__file__).parents[1] / "migrations"
VERSION_TABLE = "mentoring_version"


def migrate(connection: sa.Connection) -> None:
    """Update both sets of tables in the caller's transaction, on a database that nobody else has open."""
    upgrade(connection)
    upgrade(connection, MIGRATIONS, VERSION_TABLE)
