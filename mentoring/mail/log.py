"""Reads the mail log."""

from dataclasses import dataclass, fields
from datetime import datetime

import sqlalchemy as sa

from mentoring.mail.address import normalize
from mentoring.mail.tables import messages
from scheduler import Database
from scheduler.errors import storable


@dataclass(frozen=True)
class Entry:
    id: int
    key: str
    recipient: str
    template: str
    status: str
    reason: str | None
    message_id: str
    queued_at: datetime
    sent_at: datetime | None
    attempts: int
    retry_at: datetime | None
    expires_at: datetime | None
    dismissed: bool


@dataclass(frozen=True)
class AttemptEntry:
    number: int
    at: datetime
    outcome: str
    reply: str


@dataclass(frozen=True)
class Flag:
    address: str
    reason: str
    since: datetime


def _select(table: sa.Table, shape: type[Entry | AttemptEntry | Flag]) -> sa.Select[*tuple[object, ...]]:
    return sa.select(*(table.c[field.name] for field in fields(shape)))


class MailLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def entries(
        self,
        recipient: str | None = None,
        status: str | None = None,
        limit: int = 50,
        before: int | None = None,
    ) -> list[Entry]:
        """Newest first. `before` is the last id of the page before."""
        query = _select(messages, Entry).order_by(messages.c.id.desc()).limit(limit)
        if recipient:
            query = query.where(messages.c.recipient == storable(normalize(recipient), 600))
        if status:
            query = query.where(messages.c.status == status)
        if before is not None:
            query = query.where(messages.c.id < before)
        async with self._database.read() as connection:
            return [Entry(*row) for row in await connection.execute(query)]
