"""The log, one message, and the flagged addresses."""

from dataclasses import fields

import sqlalchemy as sa
from starlette.exceptions import HTTPException
from starlette.responses import Response

from mentoring.mail import Desk, Entry, MailLog, Refused, Status
from mentoring.mail.tables import messages
from mentoring.web.mail_pages.recipient import address_in, explain
from mentoring.wiring import Platform
from scheduler.dashboard import Visit

PAGE = 50
MOST_FLAGS = 200
UNDECIDED = {
    Status.UNCONFIRMED: "may or may not have arrived",
    Status.FAILED: "could not be delivered",
    Status.DROPPED: "expired unsent",
    Status.HELD: "held after a restore, which may have been sent already",
    Status.CAPTURED: "captured in the Maildir",
}

m = messages.c


class Pages:
    def __init__(self, platform: Platform) -> None:
        self._platform, self._database = platform, platform.context.database
        self._log, self._mail = MailLog(self._database), Desk(platform.context.outbox)

    async def log(self, visit: Visit) -> Response:
        to, status = address_in(visit.text("to")), visit.choice("status", list(Status))
        undecided, before = visit.text("undecided"), visit.number("before")
        query = sa.select(*(m[field.name] for field in fields(Entry))).order_by(m.id.desc()).limit(PAGE + 1)
        if to:
            query = query.where(m.recipient == to)
        if status:
            # `|| ''` keeps SQLite on the recipient's index, which has fewer rows to offer.
            query = query.where(
                (m.status + "" if to else m.status) == status, ~m.dismissed if undecided else sa.true()
            )
        if before is not None:
            query = query.where(m.id < sa.literal(before, sa.BigInteger))
        counts = sa.select(m.status, sa.func.count()).where(m.status.in_(UNDECIDED), ~m.dismissed)
        async with self._database.read() as connection:
            entries = [Entry(*row) for row in await connection.execute(query)]
            waiting = [] if to else (await connection.execute(counts.group_by(m.status))).all()
        filters = {"to": to, "status": status, "undecided": undecided}
        return visit.page(
            "mail_log.html",
            entries=entries[:PAGE],
            filters=filters,
            statuses=list(Status),
            waiting=[(status, count, UNDECIDED[status]) for status, count in waiting],
            recipient=to and await explain(self._platform, to),
            first=before is not None and visit.url("/mail", **filters),
            more=entries[PAGE:] and visit.url("/mail", **filters, before=entries[PAGE - 1].id),
        )

    async def message(self, visit: Visit) -> Response:
        id = visit.number("id") or 0
        if (entry := await self._log.entry(id)) is None:
            raise HTTPException(404, f"There is no message {id}.")
        try:
            preview, why_not = await self._mail.preview(id), None
        except Refused as error:
            preview, why_not = None, str(error)
        return visit.page(
            "mail_message.html",
            entry=entry,
            attempts=await self._log.attempts(id),
            flags=await self._log.flags(entry.recipient),
            undecided=entry.status in UNDECIDED and not entry.dismissed,
            preview=preview,
            why_not=why_not,
        )

    async def flags(self, visit: Visit) -> Response:
        flags = await self._log.flags(limit=MOST_FLAGS)
        return visit.page("mail_flags.html", flags=flags, cut=len(flags) == MOST_FLAGS)
