"""For a program that restores a backup of the database, or copies it elsewhere."""

from datetime import UTC, datetime

import sqlalchemy as sa

from .store.cluster import leases


def mark_restored(connection: sa.Connection) -> None:
    """End the leases of the processes that the copy remembers, so that no start has to wait for them.

    Call it in a transaction on the copy, once that is migrated and before any process is started on it.
    """
    leases.end_all(connection, datetime.now(UTC))
