"""Django's defaults for SQLite suit a file with one writer, and the scheduler is a second.

A connection that is reading cannot wait for the write lock. If another has committed meanwhile, its write
fails at once with "database is locked".
"""

from typing import Any

from django.db import connections
from django.db.backends.signals import connection_created

BUSY_TIMEOUT = 20


def share_the_file(alias: str) -> None:
    if alias not in connections or connections[alias].vendor != "sqlite":
        return
    options = connections.settings[alias]["OPTIONS"]
    options["transaction_mode"] = options.get("transaction_mode") or "IMMEDIATE"
    options.setdefault("timeout", BUSY_TIMEOUT)

    def prepare(connection: Any, **_: Any) -> None:
        if connection.alias == alias:
            connection.transaction_mode = options["transaction_mode"].upper()
            # A loop over `iterator()` would still be reading when it saves a row.
            connection.features.can_use_chunked_reads = False

    connection_created.connect(prepare, weak=False)
    prepare(connections[alias])
