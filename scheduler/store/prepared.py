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

from scheduler.database import micros


class Prepared:
    """Write `:name` for a parameter and `IN :name` for a list. Give `sqlite` if more than locks differ."""

    def __init__(self, sql: str, *, sqlite: str | None = None) -> None:
        for_sqlite = re.sub(r" FOR (UPDATE|KEY SHARE)( SKIP LOCKED)?", "", sqlite or sql)
        self._sql = {
            "sqlite": re.sub(r"IN (:\w+)", r"IN (SELECT value FROM json_each(\1))", for_sqlite),
            "postgresql": re.sub(r"IN (:\w+)", r"= ANY(\1)", sql),
        }
        self._compiled: dict[str, tuple[str, Sequence[str]]] = {}

    def __call__(self, connection: sa.Connection, **values: Any) -> Sequence[Any]:
        sql, names = self._for(connection)
        on_sqlite = connection.dialect.name == "sqlite"
        for name, value in values.items():
            if isinstance(value, datetime):
                values[name] = micros(value)
            elif on_sqlite and isinstance(value, list):
                values[name] = json.dumps(value)
        parameters = tuple([values[name] for name in names])
        if on_sqlite:
            return _on_sqlite(connection, sql, parameters)
        result = connection.exec_driver_sql(sql, parameters)
        return result.fetchall() if result.returns_rows else ()

    def many(self, connection: sa.Connection, rows: Sequence[tuple[Any, ...]]) -> None:
        """Each row has the parameters in order. PostgreSQL's statement gets an array for each."""
        sql, _ = self._for(connection)
        if connection.dialect.name == "sqlite":
            _on_sqlite(connection, sql, rows, many=True)
        else:
            connection.exec_driver_sql(sql, tuple(map(list, zip(*rows, strict=True))))

    def _for(self, connection: sa.Connection) -> tuple[str, Sequence[str]]:
        dialect = connection.dialect
        if dialect.name not in self._compiled:
            compiled = sa.text(self._sql[dialect.name]).compile(dialect=dialect)
            self._compiled[dialect.name] = compiled.string, compiled.positiontup or ()
        return self._compiled[dialect.name]


def _on_sqlite(connection: sa.Connection, sql: str, parameters: Sequence[Any], *, many: bool = False) -> Any:
    if not connection.in_transaction():
        connection.begin()
    driver: Any = connection.connection.dbapi_connection
    try:
        if isinstance(driver, sqlite3.Connection):
            return (driver.executemany if many else driver.execute)(sql, parameters).fetchall()
        # One trip to aiosqlite's thread, where a cursor makes four.
        return driver.run_async(
            lambda own: (own.executemany if many else own.execute_fetchall)(sql, parameters)
        )
    except sqlite3.Error as error:
        raise sa.exc.DBAPIError.instance(sql, None, error, sqlite3.Error) from error
