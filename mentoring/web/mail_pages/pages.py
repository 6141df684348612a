"""The log, one message, and the flagged addresses."""

from functools import partial

import sqlalchemy as sa
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response

from mentoring.mail import Desk, MailLog, Refused, Status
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

_INERT = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
"""A mail's HTML runs no script, loads nothing, and is a stranger to the dashboard, even outside its frame."""

m = messages.c


def desk_of(platform: Platform) -> Desk:
    return Desk(platform.context.outbox, captures=not platform.context.settings.smtp_server)


class Pages:
    def __init__(self, platform: Platform) -> None:
        self._platform, self._database = platform, platform.context.database
        self._log, self._mail = MailLog(self._database), desk_of(platform)

    async def log(self, visit: Visit) -> Response:
        to, status = address_in(visit.text("to")), visit.choice("status", list(Status))
        undecided, before = visit.text("undecided"), visit.number("before")
        entries = await self._log.entries(to, status, PAGE + 1, before, undecided=bool(status and undecided))
        counts = sa.select(m.status, sa.func.count()).where(m.status.in_(UNDECIDED), ~m.dismissed)
        async with self._database.read() as connection:
            waiting = [] if to else (await connection.execute(counts.group_by(m.status))).all()
        filters = {"to": to, "status": status, "undecided": undecided}
        return visit.page(
            "mail_log.html",
            entries=entries[:PAGE],
            trouble=await self._log.trouble(),
            filters=filters,
            statuses=list(Status),
            waiting=[(status, count, UNDECIDED[status]) for status, count in waiting],
            recipient=to and await explain(self._platform, to, partial(visit.time, seconds=False)),
            first=before is not None and visit.url("/mail", **filters),
            more=entries[PAGE:] and visit.url("/mail", **filters, before=entries[PAGE - 1].id),
        )

    async def message(self, visit: Visit) -> Response:
        id = visit.number("id") or 0
        entry, prospect = await self._log.entry(id), await self._mail.prospect(id)
        if entry is None or prospect is None:
            raise HTTPException(404, f"There is no message {id}.")
        try:
            preview, why_not = await self._mail.preview(id), None
        except Refused as error:
            preview, why_not = None, str(error)
        return visit.page(
            "mail_message.html",
            entry=entry,
            attempts=await self._log.attempts(id),
            prospect=prospect,
            flags=await self._log.flags(prospect.address),
            undecided=entry.status in (*UNDECIDED, Status.BOUNCED) and not entry.dismissed,
            preview=preview,
            why_not=why_not,
        )

    async def html(self, visit: Visit) -> Response:
        try:
            preview = await self._mail.preview(visit.number("id") or 0)
        except Refused as error:
            raise HTTPException(404, str(error)) from None
        # The sandbox opens no new window, so the links lead nowhere.
        page = f'{preview.html}<base target="_blank">'.encode(errors="backslashreplace")
        return HTMLResponse(page, headers=visit.look.headers | {"Content-Security-Policy": _INERT})

    async def flags(self, visit: Visit) -> Response:
        flags = await self._log.flags(limit=MOST_FLAGS)
        return visit.page("mail_flags.html", flags=flags, cut=len(flags) == MOST_FLAGS)
