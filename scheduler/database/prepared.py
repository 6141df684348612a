"""SQL that goes to the driver as it is, for what runs once for each run or each cycle.

SQLAlchemy takes longer over a statement than SQLite does. Rows come back raw, with instants as microseconds.
"""

import json
import re
import sqlite3
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from .columns import micros

_SPELLINGS = {
    "sqlite": {
        r" FOR (UPDATE|NO KEY UPDATE|KEY SHARE)( SKIP LOCKED)?": "",
        r"IN ONCE\(\(": "IN (SELECT * FROM (",
        r"IN (:\w+)": r"IN (SELECT value FROM json_each(\1))",
        r"EACH (:\w+) AS (\w+)": r"(SELECT value FROM json_each(\1)) AS \2",
    },
    "postgresql": {
        r" INDEXED BY \w+| OR FAIL": "",
        r"IN ONCE\(\(": "= ANY(ARRAY(",
        r"NOT IN (:\w+)": r"<> ALL(\1)",
        r"IN (:\w+)": r"= ANY(\1)",
        r"EACH (:\w+) AS (\w+)": r"unnest(CAST(\1 AS text[])) AS \2(value)",
    },
}
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Brief(str):
    """SQL that only ever touches a few rows, and so needs no thread once the write lock is held."""


class Prepared:
    """One statement for both databases. Give `sqlite` if more differs than what follows.

    `:name` is a parameter and `IN :name` a list. `EACH :name AS alias` is a table of texts, with the column
    `value`. `IN ONCE((SELECT …))` chooses once, where PostgreSQL may repeat a subquery and exceed its LIMIT.
    SQLite has no row locks, and PostgreSQL no `INDEXED BY`. `OR FAIL` spares SQLite a journal for the
    statement, and is for those whose failure rolls the whole transaction back.
    """

    def __init__(self, sql: str, *, sqlite: str | None = None, brief: bool = False) -> None:
        self._brief = brief
        self._sql = {"sqlite": sqlite or sql, "postgresql": sql}
        self._compiled: dict[tuple[str, str], tuple[str, Sequence[str] | None]] = {}

    def __call__(self, connection: sa.Connection, **values: Any) -> Sequence[Any]:
        sql, names = self._for(connection)
        on_sqlite = connection.dialect.name == "sqlite"
        for name, value in values.items():
            if isinstance(value, datetime):
                values[name] = micros(value)
            elif on_sqlite and isinstance(value, list):
                values[name] = _to_json(value)
        parameters: Any = values if names is None else tuple([values[name] for name in names])
        if on_sqlite:
            rows: Sequence[Any] = _on_sqlite(connection, sql, parameters)
            return rows
        result = connection.exec_driver_sql(sql, parameters)
        return result.fetchall() if result.returns_rows else ()

    def many(self, connection: sa.Connection, rows: Sequence[tuple[Any, ...]]) -> None:
        """Each row has the parameters in order. PostgreSQL's statement gets an array for each."""
        if not rows:
            return
        sql, names = self._for(connection)
        if connection.dialect.name == "sqlite":
            _on_sqlite(connection, sql, rows, many=True)
        else:
            self(connection, **arrays(names or re.findall(r"%\((\w+)\)s", sql), rows))

    def _for(self, connection: sa.Connection) -> tuple[str, Sequence[str] | None]:
        dialect = connection.dialect
        if (kind := (dialect.name, dialect.paramstyle)) not in self._compiled:
            sql = self._sql[dialect.name]
            for pattern, spelling in _SPELLINGS[dialect.name].items():
                sql = re.sub(pattern, spelling, sql)
            compiled = sa.text(sql).compile(dialect=dialect)
            self._compiled[kind] = (
                Brief(compiled.string) if self._brief and dialect.name == "sqlite" else compiled.string,
                (compiled.positiontup or ()) if dialect.positional else None,
            )
        return self._compiled[kind]


def arrays(columns: Sequence[str], rows: Sequence[tuple[Any, ...]]) -> dict[str, list[Any]]:
    """A parameter for each column, for PostgreSQL's `unnest`."""
    return dict(zip(columns, map(list, zip(*rows, strict=True)), strict=True))


def for_each(source: str, table: str, fields: str, choice: str, sqlite_choice: str = "") -> Prepared:
    """For each row of `source`, the rows of a table that `choice`, from WHERE to LIMIT, picks by an index."""
    return Prepared(
        f"SELECT found.* FROM {source}, LATERAL (SELECT {fields} FROM {table} {choice}) AS found",
        sqlite=f"SELECT {fields} FROM {source} CROSS JOIN {table} WHERE id IN (SELECT id FROM {table} "
        f"{sqlite_choice or choice})",
    )


def _on_sqlite(connection: sa.Connection, sql: str, parameters: Sequence[Any], *, many: bool = False) -> Any:
    if not connection.in_transaction():
        connection.begin()
    driver: Any = connection.connection.dbapi_connection
    try:
        if not hasattr(driver, "run_async"):
            return (driver.executemany if many else driver.execute)(sql, parameters).fetchall()
        # SQLAlchemy's cursor would add four calls to aiosqlite.
        return driver.run_async(
            lambda own: (own.executemany if many else own.execute_fetchall)(sql, parameters)
        )
    except sqlite3.Error as error:
        raise sa.exc.DBAPIError.instance(sql, None, error, sqlite3.Error) from error
