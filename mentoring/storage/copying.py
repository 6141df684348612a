"""Moves the platform from SQLite to PostgreSQL, in one transaction: a failure leaves the target empty."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import sqlalchemy as sa
from rich.progress import Progress

from mentoring.config.secrets import keep_in_table, kept_in_files
from mentoring.errors import Refusal, database_fault
from mentoring.settings import Settings
from mentoring.storage.backups import existing_database
from mentoring.storage.file_lock import lock_file
from mentoring.storage.schema import migrate
from scheduler import Database
from scheduler.restoring import mark_restored

BATCH = 5_000

Rows = Sequence[sa.Row[Any]]


async def copy_to_postgres(settings: Settings, target_url: str, progress: Progress) -> int:
    """Returns how many rows were copied."""
    file, target = existing_database(settings), Database(target_url)
    if target.path:
        raise Refusal("the target must be PostgreSQL, as in postgresql://user:password@host/name")
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(file)), poolclass=sa.NullPool)
    with lock_file(file, alone=True), engine.connect() as source:
        source.exec_driver_sql("BEGIN")
        migrate(source)
        source.commit()
        try:
            return await target.transact(partial(_copy, source, kept_in_files(settings), progress))
        except Exception as error:
            if cause := database_fault(error):
                raise Refusal(f"nothing was copied ({cause}): check the target's URL and rights") from None
            raise
        finally:
            await target.close()


def _copy(source: sa.Connection, secrets: dict[str, str], progress: Progress, target: sa.Connection) -> int:
    if taken := sa.inspect(target).get_table_names():
        raise Refusal(f"the target is not empty (it has the table {min(taken)}): create a new database")
    migrate(target)
    schema = sa.MetaData()
    schema.reflect(target)
    if foreign := set(sa.inspect(source).get_table_names()) - set(schema.tables):
        raise Refusal(
            f"the table {min(foreign)} is not the platform's and would be left behind: move it out first"
        )
    # Migrations seed rows of their own, such as the database's id, and the source's must win.
    target.exec_driver_sql(f"TRUNCATE {', '.join(schema.tables)}")
    total = sum(_copy_table(source, target, table, progress) for table in schema.sorted_tables)
    mark_restored(target)
    if secrets:
        keep_in_table(target, secrets)
    target.exec_driver_sql("ANALYZE")
    return total


def _copy_table(source: sa.Connection, target: sa.Connection, table: sa.Table, progress: Progress) -> int:
    # JSON travels as text, which keeps its null apart from SQL's.
    documents = {column.name for column in table.c if isinstance(column.type, sa.JSON)}
    query = sa.select(*(sa.cast(c, sa.Text).label(c.name) if c.name in documents else c for c in table.c))
    insert = table.insert().values(
        {name: sa.cast(sa.bindparam(name, type_=sa.Text), table.c[name].type) for name in documents}
    )
    count = source.scalar(sa.select(sa.func.count()).select_from(table)) or 0
    task = progress.add_task(table.name, total=count)
    difference = 0
    for rows in _batches(source, query.order_by(*table.primary_key)):
        target.execute(insert, [row._asdict() for row in rows])
        difference += _fingerprint(rows)
        progress.advance(task, len(rows))
    if difference != sum(map(_fingerprint, _batches(target, query))):
        raise Refusal(f"nothing was copied: the table {table.name} read back differently from the target")
    if (key := table.autoincrement_column) is not None:
        _continue_numbering(source, target, key)
    return count


def _batches(connection: sa.Connection, query: sa.Select[Any]) -> Iterator[Rows]:
    return connection.execute(query.execution_options(yield_per=BATCH)).partitions()


def _fingerprint(rows: Rows) -> int:
    """A sum of each row's hash, because the two databases do not sort text alike."""
    return sum(int.from_bytes(hashlib.sha256(repr(row._tuple()).encode()).digest()) for row in rows)


def _continue_numbering(source: sa.Connection, target: sa.Connection, key: sa.Column[int]) -> None:
    """Ids of deleted rows stay used, since mail keys and schedule keys still name them."""
    counter = source.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = ?", (key.table.name,))
    last = max(counter.scalar() or 0, source.scalar(sa.select(sa.func.max(key))) or 0)
    sequence = sa.func.pg_get_serial_sequence(key.table.name, key.name)
    target.execute(sa.select(sa.func.setval(sequence, last + 1, False)))
