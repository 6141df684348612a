"""What a run records on its way, and the children that it gathers."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from ...database.prepared import Prepared, arrays
from ...declaration import Job
from ...errors import InvalidStep
from . import inserts, one_offs

MOST_CHILDREN = 100_000
"""Of one run."""


class StepRow(NamedTuple):
    """With instants as microseconds."""

    run: int
    name: str
    kind: str
    place: int
    started_at: int
    ended_at: int | None = None
    first_child: int | None = None
    last_child: int | None = None
    result: str | None = None


class Child(NamedTuple):
    """Its last attempt."""

    run: int
    id: int
    job: str
    status: str
    ended_at: int | None
    result: str | None
    note: str | None


_FIELDS = ", ".join(StepRow._fields)
_ARRAYS = ", ".join(
    f"CAST(:{name} AS {'text' if name in ('name', 'kind', 'result') else 'bigint'}[])"
    for name in StepRow._fields
)
_INTO = f"INSERT INTO scheduler_steps ({_FIELDS})"
_ONE = f"{_INTO} VALUES (:{', :'.join(StepRow._fields)})"
_ADD = Prepared(_ONE)
_LEASE = "SELECT id FROM scheduler_processes WHERE id = :me FOR KEY SHARE"
_HOLD = Prepared(_LEASE)
# After a commit that may or may not have failed, the same rows are written again.
_ADD_MANY = Prepared(
    f"WITH lease AS ({_LEASE}), added AS ({_INTO} SELECT done.* FROM lease, unnest({_ARRAYS}) AS done ON "
    "CONFLICT DO NOTHING) SELECT id FROM lease",
    sqlite=f"{_ONE} ON CONFLICT DO NOTHING",
)
_OF_RUN = Prepared(f"SELECT {_FIELDS} FROM scheduler_steps WHERE run = :run")
_GOT_FURTHER = Prepared(
    "UPDATE scheduler_runs SET cuts = 0, crashes = 0 WHERE id IN ONCE((SELECT id FROM scheduler_runs "
    "WHERE id "
    "IN :attempts AND cuts + crashes > 0 FOR UPDATE SKIP LOCKED))"
)
_CHILDREN = Prepared(
    "SELECT coalesce(first_id, id), id, job, status, ended_at, result, note FROM scheduler_runs WHERE "
    "parent_id = :run"
)
_HOW_MANY = Prepared("SELECT count(*) FROM scheduler_runs WHERE parent_id = :run AND first_id + 0 IS NULL")


def of_run(connection: sa.Connection, run: int) -> dict[str, StepRow]:
    return {row[1]: StepRow._make(row) for row in _OF_RUN(connection, run=run)}


def add(connection: sa.Connection, row: StepRow) -> None:
    """Raises if the step has been recorded, and so undoes the transaction that would do it twice."""
    _ADD(connection, **row._asdict())


def add_many(connection: sa.Connection, process: str, rows: Sequence[StepRow]) -> bool:
    """Says whether the process holds its lease, and else adds none. It is one statement on PostgreSQL."""
    if connection.dialect.name != "sqlite":
        return bool(_ADD_MANY(connection, me=process, **arrays(StepRow._fields, rows)))
    if held := bool(_HOLD(connection, me=process)):
        _ADD_MANY.many(connection, rows)
    return held


def got_further(connection: sa.Connection, attempts: Sequence[int]) -> None:
    """What has interrupted them before no longer counts."""
    if attempts:
        _GOT_FURTHER(connection, attempts=list(attempts))


def add_children(
    connection: sa.Connection,
    row: StepRow,
    calls: Sequence[tuple[Job, str | None]],
    placing: one_offs.Placing,
) -> StepRow:
    """They are those of the run's children whose ids lie in the row's span. A run adds one lot at a time."""
    if (count := _HOW_MANY(connection, run=row.run)[0][0] + len(calls)) > MOST_CHILDREN:
        raise too_many(row.name, count)
    before = inserts.last_id(connection)
    one_offs.add_many(connection, calls, placing)
    add(connection, row := row._replace(first_child=before + 1, last_child=inserts.last_id(connection)))
    return row


def too_many(step: str, count: int) -> InvalidStep:
    return InvalidStep(
        "calls",
        f"the step {step!r} would give its run {count:,} or more children, over {MOST_CHILDREN:,}: let each "
        "child do a batch",
    )


def children(connection: sa.Connection, run: int) -> list[Child]:
    """In the order in which they were queued."""
    attempts = sorted(map(Child._make, _CHILDREN(connection, run=run)), key=lambda each: (each.run, each.id))
    return [*{each.run: each for each in attempts}.values()]
