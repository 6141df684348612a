"""What the mail pages' buttons do. The dashboard checks and logs each."""

from mentoring.mail import Desk, Refused, Status
from mentoring.web.mail_pages.pages import UNDECIDED
from mentoring.web.mail_pages.recipient import address_in
from mentoring.wiring import Platform
from scheduler.dashboard import Visit
from scheduler.dashboard.words import counted


class Actions:
    def __init__(self, platform: Platform) -> None:
        self._mail, self._settings = Desk(platform.context.outbox), platform.context.settings

    async def resend(self, visit: Visit) -> str:
        id = visit.number("id") or 0
        await self._mail.resend(id, visit.number("attempts") or 0)
        return f"Message {id} is queued."

    async def dismiss(self, visit: Visit) -> str:
        id = visit.number("id") or 0
        if not await self._mail.dismiss(id):
            raise Refused(f"Message {id} is dismissed already, or is being sent.")
        return f"Message {id} is dismissed."

    async def record_bounce(self, visit: Visit) -> str:
        id = visit.number("id") or 0
        await self._mail.record_bounce(id)
        return f"Message {id} is recorded as bounced."

    async def release_all(self, visit: Visit) -> str:
        status = _status(visit, [Status.CAPTURED, Status.HELD])
        if status is Status.CAPTURED and not self._settings.smtp_url:
            raise Refused("It would only be captured again. Set MENTORING_SMTP_URL and restart first.")
        released = counted(await self._mail.release(status), f"{status} message")
        return f"Queued {released}. Any that were out of date are dismissed."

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
        await self._mail.unflag(address)
        return f"{address} gets mail again. What was dropped meanwhile can be resent."


def _status(visit: Visit, choices: list[Status]) -> Status:
    if status := visit.choice("status", choices):
        return Status(status)
    raise Refused(f"status is missing: choose from {', '.join(choices)}.")
