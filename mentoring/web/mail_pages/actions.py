"""What the mail pages' buttons do. The dashboard checks and logs each."""

from mentoring.mail import MailLog, Refused, Status
from mentoring.mail.tables import WAITING
from mentoring.web.mail_pages.pages import UNDECIDED, desk_of
from mentoring.web.mail_pages.recipient import address_in
from mentoring.wiring import Platform
from scheduler.dashboard import Visit
from scheduler.dashboard.words import counted


class Actions:
    def __init__(self, platform: Platform) -> None:
        self._mail, self._settings = desk_of(platform), platform.context.settings
        self._log = MailLog(platform.context.database)

    async def resend(self, visit: Visit) -> str:
        id = visit.number("id") or 0
        await self._mail.resend(id, visit.number("attempts") or 0, told=visit.text("told"))
        return f"Message {id} is queued.{self._caveat}"

    async def dismiss(self, visit: Visit) -> str:
        id = visit.number("id") or 0
        before = await self._log.entry(id)
        if not await self._mail.dismiss(id):
            raise Refused(f"Message {id} is dismissed already, or is being sent.")
        waited = before and before.status in WAITING
        return f"Message {id} is {'discarded, and will not be sent' if waited else 'dismissed'}."

    async def record_bounce(self, visit: Visit) -> str:
        id = visit.number("id") or 0
        await self._mail.record_bounce(id)
        return f"Message {id} is recorded as bounced."

    async def release_all(self, visit: Visit) -> str:
        status = _status(visit, [Status.CAPTURED, Status.HELD, Status.FAILED])
        released = counted(await self._mail.release(status), f"{status} message")
        return f"Queued {released}. Any that were out of date are dismissed.{self._caveat}"

    async def dismiss_all(self, visit: Visit) -> str:
        status = _status(visit, list(UNDECIDED))
        done = "Discarded" if status is Status.HELD else "Dismissed"
        return f"{done} {counted(await self._mail.dismiss_all(status), f'{status} message')}."

    async def flag(self, visit: Visit) -> str:
        address = address_in(visit.text("address"))
        await self._mail.flag(address, visit.text("reason"))
        return f"{address} is flagged, and gets no mail."

    async def unflag(self, visit: Visit) -> str:
        address = address_in(visit.text("address"))
        if address and not await self._log.flags(address):
            raise Refused(f"{address} is not flagged.")
        await self._mail.unflag(address)
        return f"{address} gets mail again. What was dropped meanwhile can be resent."

    @property
    def _caveat(self) -> str:
        return "" if self._settings.smtp_server else " No SMTP server is set, so it will only be captured."


def _status(visit: Visit, choices: list[Status]) -> Status:
    if status := visit.choice("status", choices):
        return Status(status)
    raise Refused(f"status is missing: choose from {', '.join(choices)}.")
