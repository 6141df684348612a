"""Where the platform's revisions are."""

from pathlib import Path

import sqlalchemy as sa

from mentoring.domain import tables as domain
from mentoring.mail import tables as mail
from scheduler.migrations import keep_private, upgrade

MIGRATIONS = Path(__file__).parents[1] / "migrations"
VERSION_TABLE = "mentoring_version"


def migrate(connection: sa.Connection) -> None:
    """Update both sets of tables in the caller's transaction, on a database that nobody else has open."""
    upgrade(connection)
    upgrade(connection, MIGRATIONS, VERSION_TABLE)


def hide_tables(connection: sa.Connection) -> None:
    keep_private(
        connection, [*domain.metadata.tables, *mail.metadata.tables, VERSION_TABLE, "mentoring_secrets"]
    )
