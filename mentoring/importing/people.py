"""Finds the members that a file names."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from mentoring.domain.tables import users
from mentoring.mail.tables import moves
from scheduler import Database
from scheduler.database.sql import among

DETAILS = ("name", "role", "timezone", "hourly_rate", "currency", "meeting_url")

_columns = users.c[("id", "email", *DETAILS)]
_PRESENT = sa.select(*_columns).where(among(users.c.email, "emails"))
_EARLIER = sa.select(moves.c.earlier, *_columns).where(
    among(moves.c.earlier, "emails"), moves.c.present == users.c.email
)


async def by_address(database: Database, emails: Iterable[str | None]) -> dict[str, Any]:
    """An address that is nobody's now finds the member who had it: a file may be older than a change."""
    asked = {"emails": set(emails) - {None}}
    async with database.read() as connection:
        earlier = {user.earlier: user for user in await connection.execute(_EARLIER, asked)}
        return earlier | {user.email: user for user in await connection.execute(_PRESENT, asked)}
