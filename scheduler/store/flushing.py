"""Empties the ledger, for a host that has emptied its own tables."""

import sqlalchemy as sa

from .tables import pauses, permits, pruned, runs, schedules, steps, tallies


def flush(connection: sa.Connection, *, declared: bool) -> None:
    """A process declares its schedules only at its start, so without `declared` those stay."""
    for table in (steps, permits, runs, pauses, pruned, tallies):
        connection.execute(table.delete())
    connection.execute(schedules.delete().where(sa.true() if declared else ~schedules.c.declared))
