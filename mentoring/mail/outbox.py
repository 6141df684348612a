"""Where mail is queued, in the transaction of the change that it announces."""

import asyncio
from datetime import datetime
from uuid import uuid4

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from mentoring.mail.address import Mailbox, normalize
from mentoring.mail.message import Message, pack
from mentoring.mail.restore import MAY_HAVE_GONE, last_restore
from mentoring.mail.tables import WAITING, Status, attempts, dropped, messages
from mentoring.mail.templates import Templates
from scheduler import Clock, Database
from scheduler.database import after_commit, insert
from scheduler.store.sql import once_per_dialect

BATCH = 200


@once_per_dialect
def _insert(connection: sa.Connection) -> sa.Executable:
    return insert(connection, messages).on_conflict_do_nothing().returning(messages.c.id)


class Outbox:
    def __init__(self, database: Database, clock: Clock, templates: Templates, mail_from: str) -> None:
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
        if not batch:
            return 0
        for template in {message.template for message in batch}:
            self.templates.require(template)
        now = self.clock.now()
        restored_at = last_restore(connection, now) if any(m.owed_since for m in batch) else None
        rows = [self._row(message, now, restored_at) for message in batch]
        return len(connection.execute(_insert(connection), rows).all())

    async def drop(self, connection: AsyncConnection, topic: str, reason: str) -> int:
        """Call off a topic's waiting mail, and say how much there was."""
        about = messages.update().where(messages.c.topic == topic)
        waiting = await connection.execute(
            about.where(messages.c.status.in_(WAITING)).values(dropped(reason))
        )
        # A refusal would put the mail in flight back in the queue, and so would a release of captured mail.
        await connection.execute(
            about.where(
                messages.c.status.in_((Status.SENDING, Status.CAPTURED)), ~messages.c.dismissed
            ).values(expires_at=self.clock.now(), dismissed=True)
        )
        return waiting.rowcount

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
            "status": Status.HELD if held else Status.QUEUED,
            "reason": MAY_HAVE_GONE if held else None,
            "queued_at": now,
            "expires_at": message.expires_at,
            "has_secrets": bool(message.secrets),
            "secrets": dict(message.secrets) if message.secrets else None,
            "body": pack(message),
        }
