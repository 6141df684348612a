"""What an operator can do about mail."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial

import sqlalchemy as sa

from mentoring.mail.address import Mailbox, normalize
from mentoring.mail.content.filters import one_line
from mentoring.mail.content.templates import Rendered
from mentoring.mail.erasure import ERASED
from mentoring.mail.flags import flag_if_bouncing, set_flag
from mentoring.mail.message import HIDDEN, unpack
from mentoring.mail.moves import follows, forward
from mentoring.mail.outbox import BATCH, Outbox
from mentoring.mail.sending.outdated import EXPIRED, why_outdated
from mentoring.mail.tables import WAITING, Row, Status, dropped, flags, intact, messages
from scheduler.errors import describe_error

_m = messages.c
_address = sa.case((follows, _m.forward_to), else_=_m.recipient)
_flagged = sa.exists().where(flags.c.address == _address, flags.c.reason.is_not(None))
_STATE = sa.select(messages, intact.label("intact"), _flagged.label("flagged"), _address.label("address"))
_NO_SERVER = (
    "No SMTP server is set, so it would only be captured again. "
    "Set MENTORING_SMTP_URL or MENTORING_SMTP_HOST, and restart first."
)


class Refused(ValueError):
    """The action does not fit the message or the address as it is now."""


@dataclass(frozen=True)
class Prospect:
    """What resending a message would come to."""

    address: str
    obstacle: str | None
    """Why it cannot be sent."""
    outdated: str | None
    """Why it should not be."""


class Desk:
    def __init__(self, outbox: Outbox, *, captures: bool = False) -> None:
        """`captures` says that no SMTP server is set."""
        self._captures = captures
        self._outbox, self._database, self._clock = outbox, outbox.database, outbox.clock

    async def preview(self, id: int) -> Rendered:
        """The mail as today's template renders it, without the links that act in its recipient's name."""
        async with self._database.read() as connection:
            row = (await connection.execute(messages.select().where(_m.id == id))).first()
        if row is None or row.body is None:
            raise Refused(
                ERASED if row and row.outdated == ERASED else "This message's body has been pruned."
            )
        message = unpack(row)
        message = replace(message, secrets=None, unsubscribe_url=message.unsubscribe_url and HIDDEN)
        try:
            return await asyncio.to_thread(self._outbox.templates.render, message)
        except Exception as error:
            raise Refused(f"The template cannot be rendered: {describe_error(error)}") from None

    async def prospect(self, id: int) -> Prospect | None:
        async with self._database.read() as connection:
            row = (await connection.execute(_STATE.where(_m.id == id))).first()
            return None if row is None else await connection.run_sync(self._prospect, row)

    async def resend(self, id: int, attempts: int, *, told: str | None = EXPIRED) -> None:
        """Queue a message again, to its recipient's present address.

        `attempts` is the count that the operator saw. It keeps a double click from sending twice. Mail that
        is out of date goes only if `told` is the reason, so by default whatever its expiry.
        """

        def queue(connection: sa.Connection) -> None:
            row = connection.execute(_STATE.where(_m.id == id).with_for_update(of=messages)).first()
            if row is None or row.attempts != attempts or row.status == Status.SENDING:
                raise Refused("This message has changed since the page was loaded. Look at it again.")
            prospect = self._prospect(connection, row)
            if prospect.obstacle:
                raise Refused(prospect.obstacle)
            again = self._queued() | {"urged": True}
            if prospect.outdated:
                if prospect.outdated != told:
                    raise Refused(
                        f"This message is out of date. {prospect.outdated} Its page can send it anyway."
                    )
                again |= {"overruled": True, "expires_at": None}
                if row.expires_at and row.expires_at <= self._clock.now():
                    again["outdated"] = row.outdated or EXPIRED
            connection.execute(messages.update().where(_m.id == id).values(again))
            forward(connection, _m.id == id)

        await self._database.transact(queue)
        self._outbox.news.set()

    async def release(self, status: Status) -> int:
        """Queue all captured, held or failed mail. What is out of date or no longer whole is dismissed."""
        if status == Status.CAPTURED and self._captures:
            raise Refused(_NO_SERVER)
        among = _STATE.where(_m.status == status, ~_m.dismissed).order_by(_m.id).limit(BATCH)

        def batch(connection: sa.Connection, after: int) -> tuple[int, int]:
            rows = connection.execute(among.where(_m.id > after).with_for_update(of=messages)).all()
            fit = []
            for row in rows:
                prospect = self._prospect(connection, row)
                if reason := prospect.outdated or (None if row.intact else prospect.obstacle):
                    unfit = {"dismissed": True, "reason": f"It was not released. {reason}"}
                    values = (dropped(reason) if row.status in WAITING else {}) | unfit
                    connection.execute(messages.update().where(_m.id == row.id).values(values))
                else:
                    fit.append(row.id)
            connection.execute(messages.update().where(_m.id.in_(fit)).values(self._queued()))
            forward(connection, _m.id.in_(fit))
            return len(fit), rows[-1].id if rows else 0

        released, last = await self._database.transact(partial(batch, after=0))
        while last:
            more, last = await self._database.transact(partial(batch, after=last))
            released += more
        self._outbox.news.set()
        return released

    async def dismiss(self, id: int) -> int:
        """Stop a message from being a problem. If it is waiting, it is dropped."""
        return await self._dismiss(_m.id == id)

    async def dismiss_all(self, status: Status) -> int:
        return await self._dismiss(_m.status == status)

    async def record_bounce(self, id: int) -> None:
        """Enter a bounce that the provider reported after it had accepted the message."""

        def bounce(connection: sa.Connection) -> None:
            recipient = connection.scalar(
                messages.update()
                .where(_m.id == id, _m.status.in_((Status.SENT, Status.UNCONFIRMED)))
                .values(status=Status.BOUNCED, reason="An operator recorded a bounce.")
                .returning(_m.recipient)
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

    def _prospect(self, connection: sa.Connection, row: Row) -> Prospect:
        obstacle = None
        if row.outdated == ERASED:
            obstacle = ERASED
        elif row.body is None:
            obstacle = "This message's body has been pruned, so it cannot be sent again."
        elif not row.intact:
            obstacle = "This message's link has been wiped. Its recipient must ask for a new one."
        elif row.flagged:
            obstacle = f"{row.address} is flagged. Lift the flag first."
        elif row.status == Status.CAPTURED and self._captures:
            obstacle = _NO_SERVER
        outdated = why_outdated(connection, row, self._clock.now(), self._outbox.review)
        return Prospect(row.address, obstacle, outdated)

    def _queued(self) -> dict[str, object]:
        cleared = dict.fromkeys(("reason", "retry_at", "sent_at")) | {"overruled": False}
        return cleared | {"status": Status.QUEUED, "dismissed": False, "queued_at": self._clock.now()}

    async def _dismiss(self, among: sa.ColumnElement[bool]) -> int:
        waiting = _m.status.in_(WAITING)
        finished = sa.and_(~waiting, _m.status != Status.SENDING, ~_m.dismissed)
        discarded = await self._update(among & waiting, dropped("An operator discarded it."))
        return discarded + await self._update(among & finished, {"dismissed": True})

    async def _update(self, among: sa.ColumnElement[bool], values: dict[str, object]) -> int:
        """In batches, each row once."""
        changed = last = 0
        while True:
            batch = sa.select(_m.id).where(among, _m.id > last).order_by(_m.id)
            async with self._database.write() as connection:
                ids = (await connection.scalars(batch.limit(BATCH).with_for_update())).all()
                if not ids:
                    return changed
                await connection.execute(messages.update().where(_m.id.in_(ids)).values(values))
            changed, last = changed + len(ids), ids[-1]
