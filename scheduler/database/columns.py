"""Types and statements that work alike on SQLite and PostgreSQL."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql
    from sqlalchemy.ext.asyncio import AsyncConnection

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


def micros(instant: datetime) -> int:
    return (instant - EPOCH) // MICROSECOND


@lru_cache(maxsize=256)  # rows that are read together mostly share their instants
def from_micros(value: int) -> datetime:
    return EPOCH + timedelta(0, 0, value)


class Instant(sa.TypeDecorator[datetime]):
    """An aware datetime, stored as microseconds since 1970: it compares alike in every database."""

    impl = sa.BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> int | None:
        return None if value is None else micros(value)

    def process_result_value(self, value: int | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else from_micros(value)


Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
"""A 64-bit key. SQLite numbers rows by itself only when the type is spelled INTEGER."""


def insert(connection: sa.Connection | AsyncConnection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update` on either database."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql  # slow to import

    return postgresql.insert(table)
