"""Where mail is queued, in the transaction of the change that it announces."""

import asyncio
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from uuid import uuid4

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from mentoring.mail import erasure, moves
from mentoring.mail.address import Mailbox, normalize
from mentoring.mail.content.templates import Templates
from mentoring.mail.message import Message, pack
from mentoring.mail.restore import MAY_HAVE_GONE, last_restore
from mentoring.mail.sending.outdated import Review
from mentoring.mail.tables import WAITING, Status, attempts, dropped, messages
from mentoring.mail.transports.maildir import discard
from scheduler import Clock, Database
from scheduler.database import after_commit, insert
from scheduler.database.sql import once_per_dialect

BATCH = 200


@once_per_dialect
def _insert(connection: sa.Connection) -> sa.Executable:
    return insert(connection, messages).on_conflict_do_nothing().returning(messages.c.id)


class Outbox:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        templates: Templates,
        mail_from: str,
        *,
        review: Review | None = None,
        maildir: Path | None = None,
    ) -> None:
        """`maildir` is where mail is or once was captured."""
        self.review = review
        self._maildir = maildir
        self.database = database
        self.clock = clock
        self.templates = templates
        self.mail_from = Mailbox.parse(mail_from)
        self.news = asyncio.Event()
        """Wakes this process's sender. One in another process finds new mail by polling."""

    async def add(self, connection: AsyncConnection, *batch: Message) -> int:
        """Queue messages, and say how many were new. A key that is known already changes nothing."""
        after_commit(connection, self.news.set)
        return await connection.run_sync(self.put, *batch)

    def put(self, connection: sa.Connection, *batch: Message) -> int:
        """`add`, for work in `Database.transact`. Set `news` once that has committed."""
        batch = tuple(message for message in batch if not erasure.was_forgotten(connection, message.key))
        if not batch:
            return 0
        for template in {message.template for message in batch}:
            self.templates.require(template)
        now = self.clock.now()
        restored_at = last_restore(connection, now) if any(m.owed_since for m in batch) else None
        rows = [self._row(message, now, restored_at) for message in batch]
        return len(connection.execute(_insert(connection), rows).all())

    async def drop(self, connection: AsyncConnection, topic: str, reason: str) -> int:
        """Make a topic's mail so far out of date, and say how much of it was waiting."""
        about = messages.update().where(messages.c.topic == topic)
        current = messages.c.outdated.is_(None) | messages.c.overruled
        await connection.execute(about.where(current).values(outdated=reason, overruled=False))
        waiting = await connection.execute(
            about.where(messages.c.status.in_(WAITING)).values(dropped(reason))
        )
        unsettled = messages.c.status.in_((Status.SENDING, Status.CAPTURED))
        await connection.execute(about.where(unsettled).values(dismissed=True))
        return waiting.rowcount

    async def readdress(self, connection: AsyncConnection, old: str, new: str) -> None:
        """Send someone's waiting mail, and any that is resent, to their new address."""
        if normalize(old) != normalize(new):
            await connection.run_sync(moves.readdress, normalize(old), normalize(new))
            after_commit(connection, self.news.set)

    async def known_as(self, connection: AsyncConnection, address: str) -> tuple[set[str], set[str]]:
        """The addresses and the names that mail has used for whoever has this address."""
        return await connection.run_sync(erasure.known_as, normalize(address))

    async def forget(self, connection: AsyncConnection, address: str) -> None:
        """Erase all mail to whoever has this address, at their earlier addresses too."""
        await self._discard(await connection.run_sync(erasure.forget, normalize(address)), normalize(address))

    async def rewrite(
        self, connection: AsyncConnection, changes: Mapping[str, Callable[[Message], Message]]
    ) -> None:
        """Edit the stored mail of the people at these addresses. What changes leaves the Maildir."""
        changed: set[str] = set()
        for address, change in changes.items():
            changed |= await connection.run_sync(erasure.rewrite, normalize(address), change)
        if changed:
            await self._discard(changed)

    async def prune(self, before: datetime) -> int:
        """Delete the bodies and replies of finished mail queued before an instant. Keys stay for ever."""
        old = sa.select(messages.c.id).where(
            messages.c.body.is_not(None),
            messages.c.queued_at < before,
            messages.c.status.not_in((*WAITING, Status.SENDING)),
        )
        pruned = 0
        while True:
            async with self.database.write() as connection:
                ids = (await connection.scalars(old.limit(BATCH).with_for_update())).all()
                await connection.execute(messages.update().where(messages.c.id.in_(ids)).values(body=None))
                await connection.execute(attempts.delete().where(attempts.c.message.in_(ids)))
            pruned += len(ids)
            if len(ids) < BATCH:
                return pruned

    def new_message_id(self) -> str:
        return f"<{uuid4().hex}@{self.mail_from.domain}>"

    async def _discard(self, message_ids: set[str], address: str | None = None) -> None:
        # Before the commit: if this fails, the log must still say whose the files are.
        if self._maildir:
            await asyncio.to_thread(discard, self._maildir, message_ids, address)

    def _row(self, message: Message, now: datetime, restored_at: datetime | None) -> dict[str, object]:
        held = restored_at and message.owed_since and message.owed_since <= restored_at
        return {
            "key": message.key,
            "recipient": normalize(message.recipient),
            "template": message.template,
            "message_id": self.new_message_id(),
            "topic": message.topic,
            "priority": message.priority,
            "critical": message.critical,
            "pinned": message.pinned,
            "status": Status.HELD if held else Status.QUEUED,
            "reason": MAY_HAVE_GONE if held else None,
            "queued_at": now,
            "expires_at": message.expires_at,
            "has_secrets": bool(message.secrets),
            "secrets": dict(message.secrets) if message.secrets else None,
            "body": pack(message),
        }
