"""One simulated server process: the real platform, with a database and a mail line that can be cut."""

from contextlib import AsyncExitStack
from dataclasses import replace
from email import message_from_bytes
from email.header import decode_header, make_header
from typing import Any, cast

from mentoring.mail import Outcome, Reply
from mentoring.settings import Settings
from mentoring.simulation.database import ScratchDatabase
from mentoring.simulation.journal import Execution, Fault, Journal, Mail
from mentoring.wiring import open_platform
from scheduler import Clock, Job, Run
from scheduler.testing import crash


class Server:
    """It is its own mail `Delivery`, and what it delivers goes into the journal.

    A fault strikes between two of the steps that outlast a process: commits, and handing over a mail. From
    then on a crashed server reaches neither database nor SMTP, which from outside is all that death is.
    """

    def __init__(self, settings: Settings, clock: Clock, journal: Journal) -> None:
        self._settings, self._clock, self._journal = settings, clock, journal
        self._resources = AsyncExitStack()
        self._fuse: tuple[Fault, str, int] | None = None
        self._recipient = ""
        self.fault: Fault | None = None
        self.struck_at = clock.now()
        self.smtp_refusal = Outcome.DEFERRED

    async def start(self) -> None:
        database = ScratchDatabase(
            self._settings.database_url, lambda: self.fault in ("crash", "database"), self._step
        )
        self._resources.push_async_callback(database.close)
        opening = open_platform(self._settings, self._clock, database, delivery=self)
        self.platform = await self._resources.enter_async_context(opening)
        scheduler = self.platform.scheduler
        scheduler.jobs = {name: self._watched(job) for name, job in scheduler.jobs.items()}
        await scheduler.start()

    async def stop(self) -> None:
        scheduler = self.platform.scheduler
        await (crash(scheduler) if self.fault == "crash" else scheduler.stop())
        await self._resources.aclose()

    def arm(self, fault: Fault, kind: str, steps: int) -> None:
        """Strike at the nth coming step of this kind: `write`, `transact` or `transmit`."""
        self._fuse = (fault, kind, steps)

    def strike(self, fault: Fault) -> None:
        self.fault, self.struck_at, self._fuse = fault, self._clock.now(), None

    async def offer(self, recipient: str | None) -> Reply | None:
        self._recipient = recipient or ""
        return Reply(self.smtp_refusal, "simulated outage") if self._line_is_cut else None

    async def transmit(self, content: bytes) -> Reply:
        self._step("transmit")
        mail = message_from_bytes(content)
        subject = str(make_header(decode_header(mail["Subject"])))
        part = next(part for part in mail.walk() if part.get_content_type() == "text/plain")
        text = cast(bytes, part.get_payload(decode=True)).decode()
        self._journal.mails.append(Mail(self._clock.now(), self._recipient, subject, text, self._line_is_cut))
        self._step("transmit")
        return Reply(Outcome.UNCONFIRMED, "hung up") if self._line_is_cut else Reply(Outcome.SENT, "250 OK")

    def close(self) -> None:
        pass

    @property
    def _line_is_cut(self) -> bool:
        return self.fault in ("crash", "smtp")

    def _step(self, kind: str) -> None:
        if self._fuse and self._fuse[1] == kind:
            fault, _, steps = self._fuse
            self._fuse = (fault, kind, steps - 1)
            if steps == 1:
                self.strike(fault)

    def _watched(self, job: Job) -> Job:
        async def function(run: Run[Any]) -> Any:
            if self.fault != "crash":
                self._journal.executions.append(Execution(run.schedule, run.tick, run.attempt))
            return await job(run)

        return replace(job, function=function)
