"""One simulated server process: the real platform, with a database and a mail line that can be cut."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import datetime, timedelta
from email import message_from_bytes
from email.header import decode_header, make_header
from functools import wraps
from typing import Any, cast

from mentoring.mail import Outcome, Reply
from mentoring.mail.transports.smtp_replies import Stage, judge
from mentoring.settings import Settings
from mentoring.simulation.database import ScratchDatabase
from mentoring.simulation.journal import Execution, Fault, Journal, Mail
from mentoring.wiring import open_platform
from scheduler import Clock, Job, Run
from scheduler.clock import Timer
from scheduler.testing import crash

REFUSALS: list[tuple[Stage, int, str]] = [
    ("RCPT", 550, "relay not permitted"),
    ("RCPT", 550, "5.1.0 Sender address rejected"),
    ("RCPT", 504, "5.5.2 Helo command rejected"),
    ("DATA", 550, "5.4.5 Daily user sending limit exceeded"),
    ("DATA", 554, "Message rejected: Email address is not verified"),
]
"""What providers answer every message with."""


class _ClockAhead:
    """One server's wrong view of the virtual clock."""

    def __init__(self, clock: Clock, ahead: timedelta) -> None:
        self._clock, self._ahead = clock, ahead

    def __getattr__(self, name: str) -> Any:
        return getattr(self._clock, name)

    def now(self) -> datetime:
        return self._clock.now() + self._ahead

    def timer(self, callback: Callable[[], object]) -> Timer:
        return type(self._clock).timer(cast(Clock, self), callback)


class Server:
    """It is its own mail `Delivery`, and what it delivers goes into the journal.

    A fault strikes between two of the steps that outlast a process: commits, and handing over a mail. From
    then on a crashed server reaches neither database nor SMTP, which from outside is all that death is.
    """

    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        journal: Journal,
        spares: list[ScratchDatabase],
        jobs: list[Job],
    ) -> None:
        """`spares` are the connections of ended servers, whose statements need not be compiled again."""
        self._settings, self._clock, self._journal, self._spares = settings, clock, journal, spares
        self._jobs = jobs
        self._resources = AsyncExitStack()
        self._fuse: tuple[Fault, str, int] | None = None
        self._recipient = ""
        self.fault: Fault | None = None
        self.struck, self.struck_at = asyncio.Event(), clock.now()
        self.smtp_refusal = Outcome.DEFERRED
        self.refusal = REFUSALS[0]

    async def start(self, ahead: timedelta = timedelta()) -> None:
        database = self._spares.pop()
        self._resources.callback(self._spares.append, database)
        database.is_cut, database.step = lambda: self.fault in ("crash", "database"), self._step
        database.is_full = lambda: self.fault == "full"
        clock = cast(Clock, _ClockAhead(self._clock, ahead)) if ahead else self._clock
        opening = open_platform(self._settings, clock, database, delivery=self)
        self.platform = await self._resources.enter_async_context(opening)
        scheduler = self.platform.scheduler
        scheduler.jobs.update({name: self._watched(job) for name, job in scheduler.jobs.items()})
        for job in self._jobs:
            scheduler.jobs.add(job)
        await scheduler.start()

    async def stop(self, *, same_host: bool = False) -> None:
        scheduler = self.platform.scheduler
        await (crash(scheduler, same_host=same_host) if self.fault == "crash" else scheduler.stop())
        await self._resources.aclose()

    def arm(self, fault: Fault, kind: str, steps: int) -> None:
        """Strike at the nth coming step of this kind: `write`, `transact` or `transmit`."""
        self._fuse = (fault, kind, steps)
        self.struck.clear()

    def strike(self, fault: Fault) -> None:
        self.fault, self.struck_at, self._fuse = fault, self._clock.now(), None
        self.struck.set()

    async def offer(self, recipient: str | None) -> Reply | None:
        self._recipient = recipient or ""
        return Reply(self.smtp_refusal, "simulated outage") if self._line_is_cut else self._refuse("RCPT")

    async def transmit(self, content: bytes) -> Reply:
        self._step("transmit")
        if refusal := self._refuse("DATA"):
            return refusal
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

    def _refuse(self, stage: Stage) -> Reply | None:
        at, code, text = self.refusal
        if self.fault == "refusal" and at == stage and self._recipient:
            return Reply(judge(stage, code, text), f"{code} {text} (at {stage})")
        return None

    def _step(self, kind: str) -> None:
        if self._fuse and self._fuse[1] == kind:
            fault, _, steps = self._fuse
            self._fuse = (fault, kind, steps - 1)
            if steps == 1:
                self.strike(fault)

    def _watched(self, job: Job) -> Job:
        @wraps(job.function)
        async def function(run: Run[Any], *args: Any, **named: Any) -> Any:
            if self.fault == "reports" and job.timing is None:
                raise RuntimeError("a simulated bug")
            if self.fault != "crash":
                self._journal.executions.append(Execution(run.schedule, run.tick, run.attempt))
            return await job(run, *args, **named)

        return replace(job, function=function)
