"""Work that one process at a time does. Each duty is led by one of the processes that have it."""

from collections.abc import Set
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from ...database import insert
from ...records import Row
from ..tables import duties

d = duties.c

_LED = sa.select(d.name, d.process).where(d.process.is_not(None))
_ALL = duties.select()


def lead(connection: sa.Connection, me: str, wanted: Set[str]) -> frozenset[str]:
    """Take those that nobody leads. Returns all that this process leads."""
    leaders = dict(connection.execute(_LED).all())
    if vacant := sorted(wanted - leaders.keys()):
        taken = {"process": me, "left_at": None}
        take = insert(connection, duties).on_conflict_do_update(
            index_elements=["name"], set_=taken, where=d.process.is_(None)
        )
        connection.execute(take, [{"name": name} | taken for name in vacant])
        leaders = dict(connection.execute(_LED).all())
    return frozenset(name for name, leader in leaders.items() if leader == me)


def vacate(connection: sa.Connection, process: str, now: datetime) -> None:
    connection.execute(duties.update().where(d.process == process).values(process=None, left_at=now))


def load(connection: sa.Connection) -> dict[str, Row]:
    return {row.name: row for row in connection.execute(_ALL)}


def state_of(connection: sa.Connection, name: str) -> Any:
    return connection.scalar(sa.select(d.state).where(d.name == name))


def keep_state(connection: sa.Connection, name: str, state: object) -> None:
    statement = insert(connection, duties).values(name=name, state=state)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["name"], set_={"state": statement.excluded.state})
    )
