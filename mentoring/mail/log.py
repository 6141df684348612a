"""Reads the mail log."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from mentoring.mail.address import normalize
from mentoring.mail.delay import Delay, stoppage, why_not_gone
from mentoring.mail.moves import found_by
from mentoring.mail.sending.hold import unsuccessful
from mentoring.mail.tables import Status, attempts, flags, messages
from mentoring.mail.transports.smtp_replies import provider_id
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
    outdated: str | None
    urged: bool
    why: str | None
    """Why it has not gone."""
    next_try: datetime | None

    @property
    def provider_id(self) -> str | None:
        """From the reply that accepted it. Some providers know a message by nothing else."""
        return provider_id(self.reason or "")


@dataclass(frozen=True)
class AttemptEntry:
    number: int
    at: datetime
    outcome: str
    reply: str
    recipient: str | None = None


@dataclass(frozen=True)
class Flag:
    address: str
    reason: str
    since: datetime


def _select(table: sa.Table, shape: type[Entry | AttemptEntry | Flag]) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*(table.c[field.name] for field in fields(shape) if field.name in table.c))


ENTRIES = _select(messages, Entry)


def read_entries(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> list[Entry]:
    """`query` narrows `ENTRIES`."""
    rows = connection.execute(query).all()
    tries = unsuccessful(connection) if any(row.status == Status.QUEUED for row in rows) else []
    return [Entry(**row._asdict(), **vars(why_not_gone(row, tries))) for row in rows]


class MailLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def entries(
        self,
        recipient: str | None = None,
        status: str | None = None,
        limit: int = 50,
        before: int | None = None,
        *,
        undecided: bool = False,
    ) -> list[Entry]:
        """Newest first, with the recipient's other addresses. `before` is the last id of the page before."""
        query = ENTRIES.order_by(messages.c.id.desc()).limit(limit)
        if status:
            # `|| ''` keeps SQLite on the recipient's index, which has fewer rows to offer.
            query = query.where((messages.c.status + "" if recipient else messages.c.status) == status)
        if undecided:
            query = query.where(~messages.c.dismissed)
        if before is not None:
            query = query.where(messages.c.id < sa.literal(before, sa.BigInteger))
        async with self._database.read() as connection:
            if recipient:
                query = query.where(await connection.run_sync(found_by, storable(normalize(recipient), 600)))
            return await connection.run_sync(read_entries, query)

    async def entry(self, id: int) -> Entry | None:
        async with self._database.read() as connection:
            found = await connection.run_sync(read_entries, ENTRIES.where(messages.c.id == id))
        return found[0] if found else None

    async def trouble(self) -> Delay | None:
        """What keeps all mail back, or else the last try, if that failed and its message still waits."""
        async with self._database.read() as connection:
            tries = await connection.run_sync(unsuccessful)
        if everyones := stoppage(tries):
            return everyones
        last = await self.entry(tries[-1].message) if tries else None
        return (
            Delay(last.why, last.next_try) if last and last.status == Status.QUEUED and last.reason else None
        )

    async def attempts(self, id: int) -> list[AttemptEntry]:
        query = _select(attempts, AttemptEntry).where(attempts.c.message == id).order_by(attempts.c.number)
        async with self._database.read() as connection:
            return [AttemptEntry(*row) for row in await connection.execute(query)]

    async def flags(self, address: str | None = None, limit: int = 50) -> list[Flag]:
        """Newest first."""
        query = _select(flags, Flag).where(flags.c.reason.is_not(None)).order_by(flags.c.since.desc())
        if address:
            query = query.where(flags.c.address == storable(normalize(address), 600))
        async with self._database.read() as connection:
            return [Flag(*row) for row in await connection.execute(query.limit(limit))]
