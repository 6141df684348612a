"""What an operator can do about mail."""

import asyncio
from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from mentoring.mail.address import Mailbox, normalize
from mentoring.mail.filters import one_line
from mentoring.mail.flags import flag_if_bouncing, set_flag
from mentoring.mail.message import HIDDEN, unpack
from mentoring.mail.outbox import BATCH, Outbox
from mentoring.mail.tables import WAITING, Status, dropped, flags, intact, messages
from mentoring.mail.templates import Rendered
from scheduler.errors import describe_error


class Refused(ValueError):
    """The action does not fit the message or the address as it is now."""


class Desk:
    def __init__(self, outbox: Outbox) -> None:
        self._outbox, self._database, self._clock = outbox, outbox.database, outbox.clock

    async def preview(self, id: int) -> Rendered:
        """The mail as today's template renders it, without the links that act in its recipient's name."""
        async with self._database.read() as connection:
            row = (await connection.execute(messages.select().where(messages.c.id == id))).first()
        if row is None or row.body is None:
            raise Refused("This message's body has been pruned.")
        message = unpack(row)
        message = replace(message, secrets=None, unsubscribe_url=message.unsubscribe_url and HIDDEN)
        try:
            return await asyncio.to_thread(self._outbox.templates.render, message)
        except Exception as error:
            raise Refused(f"The template cannot be rendered: {describe_error(error)}") from None

    async def resend(self, id: int, attempts: int) -> None:
        """Queue a message again, whatever its expiry.

        `attempts` is the count that the operator saw. It keeps a double click from sending twice.
        """
        flagged = sa.exists().where(flags.c.address == messages.c.recipient, flags.c.reason.is_not(None))
        async with self._database.write() as connection:
            query = sa.select(messages, intact.label("intact"), flagged.label("flagged"))
            row = (await connection.execute(query.where(messages.c.id == id).with_for_update())).first()
            if row is None or row.attempts != attempts or row.status == Status.SENDING:
                raise Refused("This message has changed since the page was loaded. Look at it again.")
            if row.flagged:
                raise Refused(f"{row.recipient} is flagged. Lift the flag first.")
            if row.body is None:
                raise Refused("This message's body has been pruned, so it cannot be sent again.")
            if not row.intact:
                raise Refused("This message's link has been wiped. Its recipient must ask for a new one.")
            again = self._queued() | ({} if row.status == Status.QUEUED else {"expires_at": None})
            await connection.execute(messages.update().where(messages.c.id == id).values(again))
        self._outbox.news.set()

    async def release(self, status: Status) -> int:
        """Queue all captured or all held mail. What has expired or cannot be sent any more is dismissed."""
        among = sa.and_(messages.c.status == status, ~messages.c.dismissed)
        current = messages.c.expires_at.is_(None) | (messages.c.expires_at > self._clock.now())
        await self._dismiss(among & ~(current & intact), "It was out of date when it was released.")
        released = await self._update(among, self._queued())
        self._outbox.news.set()
        return released

    async def dismiss(self, id: int) -> int:
        """Stop a message from being a problem. If it is waiting, it is dropped."""
        return await self._dismiss(messages.c.id == id)

    async def dismiss_all(self, status: Status) -> int:
        return await self._dismiss(messages.c.status == status)

    async def record_bounce(self, id: int) -> None:
        """Enter a bounce that the provider reported after it had accepted the message."""

        def bounce(connection: sa.Connection) -> None:
            recipient = connection.scalar(
                messages.update()
                .where(messages.c.id == id, messages.c.status.in_((Status.SENT, Status.UNCONFIRMED)))
                .values(status=Status.BOUNCED, reason="An operator recorded a bounce.")
                .returning(messages.c.recipient)
            )
            if recipient is None:
                raise Refused("Only a sent or unconfirmed message can bounce.")
            flag_if_bouncing(connection, recipient, self._clock.now())

        await self._database.transact(bounce)

    async def flag(self, address: str, reason: str = "") -> None:
        await self._set_flag(address, one_line(reason)[:200] or "set by an operator")

    async def unflag(self, address: str) -> None:
        await self._set_flag(address, None)

    async def _set_flag(self, address: str, reason: str | None) -> None:
        try:
            Mailbox.parse(address := normalize(address))
        except ValueError as error:
            raise Refused(str(error)) from None
        await self._database.transact(
            partial(set_flag, address=address, reason=reason, now=self._clock.now())
        )

    def _queued(self) -> dict[str, object]:
        cleared = dict.fromkeys(("reason", "retry_at", "sent_at"))
        return cleared | {"status": Status.QUEUED, "dismissed": False, "queued_at": self._clock.now()}

    async def _dismiss(self, among: sa.ColumnElement[bool], why: str = "An operator discarded it.") -> int:
        waiting = messages.c.status.in_(WAITING)
        finished = sa.and_(~waiting, messages.c.status != Status.SENDING, ~messages.c.dismissed)
        discarded = await self._update(among & waiting, dropped(why))
        return discarded + await self._update(among & finished, {"dismissed": True})

    async def _update(self, among: sa.ColumnElement[bool], values: dict[str, object]) -> int:
        """In batches, each row once."""
        changed = last = 0
        while True:
            batch = sa.select(messages.c.id).where(among, messages.c.id > last).order_by(messages.c.id)
            async with self._database.write() as connection:
                ids = (await connection.scalars(batch.limit(BATCH).with_for_update())).all()
                if not ids:
                    return changed
                await connection.execute(messages.update().where(messages.c.id.in_(ids)).values(values))
            changed, last = changed + len(ids), ids[-1]
