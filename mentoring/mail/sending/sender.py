"""The service that empties the outbox, at a steady pace."""

import asyncio
from dataclasses import replace
from datetime import datetime
from functools import partial

import structlog
from jinja2 import TemplateNotFound

from mentoring.mail.address import Mailbox
from mentoring.mail.content.compose import compose
from mentoring.mail.message import HIDDEN, unpack
from mentoring.mail.outbox import Outbox
from mentoring.mail.sending import queue
from mentoring.mail.sending.hold import find_hold, slow_down
from mentoring.mail.sending.results import Attempt, record
from mentoring.mail.tables import Row
from mentoring.mail.transports.delivery import Courteous, Delivery, Outcome, Reply, leave
from scheduler import Shift
from scheduler.database import is_outage
from scheduler.errors import describe_error, storable

log = structlog.get_logger("mentoring.mail")

POLL = 1
"""Seconds between looks for mail that another process has queued."""
OUTAGE_DELAY = 2
LINGER = 2
"""Seconds for which an idle connection waits for more mail."""


class Sender:
    def __init__(
        self,
        outbox: Outbox,
        delivery: Delivery,
        *,
        interval: float = 0.2,
        date_in_doubt: queue.Doubt = lambda _: False,
    ) -> None:
        self._in_doubt = date_in_doubt
        self._outbox, self._database, self._clock = outbox, outbox.database, outbox.clock
        self._delivery = delivery
        self._interval = interval
        self._not_before = 0.0
        self._quit_at: float | None = None
        self._unrecorded: Attempt | None = None
        """Outlives an outage of the database, and a lost lease."""

    async def __call__(self, shift: Shift) -> None:
        # The process that had this shift before may have sent a moment ago, and its clock is not ours.
        self._not_before = self._clock.monotonic() + self._interval
        outage = False
        try:
            while self._unrecorded or not shift.ending:
                try:
                    await self._step(shift)
                    outage = False
                except Exception as error:
                    if not is_outage(error):
                        raise
                    if not outage:
                        log.warning("mail.database_unavailable", error=describe_error(error))
                    outage = True
                    self._delivery.close()
                    await (self._clock.sleep if self._unrecorded else shift.rest)(OUTAGE_DELAY)
            await leave(self._delivery)
        finally:
            self._delivery.close()

    async def _step(self, shift: Shift) -> None:
        if self._unrecorded:
            await self._record(self._unrecorded)
            return
        pause = self._not_before - self._clock.monotonic()
        if 0 < pause <= self._interval:
            await shift.rest(pause)
            return
        now = self._clock.now()
        async with self._database.read() as connection:
            outlook = await connection.run_sync(queue.look, now, self._outbox.review, self._in_doubt)
        if outlook.untidy:
            for attempt in await self._database.transact(
                partial(queue.tidy, now=now, in_doubt=self._in_doubt)
            ):
                _log(attempt)
        elif outlook.due is None:
            await self._wait(shift, outlook.next_change)
        elif outlook.unfit:
            await self._database.transact(
                partial(queue.set_aside, id=outlook.due.id, now=now, review=self._outbox.review)
            )
        elif pause > 0 and not outlook.due.urged:
            await self._wait(shift, pause)
        else:
            self._unrecorded = await self._attempt(outlook.due, now)
            self._not_before = self._clock.monotonic() + self._interval
            if isinstance(self._delivery, Courteous):
                self._quit_at = self._not_before + LINGER

    async def _wait(self, shift: Shift, seconds: float | None) -> None:
        if self._quit_at is not None:
            if (linger := self._quit_at - self._clock.monotonic()) <= 0:
                self._quit_at = None
                await leave(self._delivery)
                return
            seconds = linger if seconds is None else min(seconds, linger)
        news = self._outbox.news
        alarm = None if seconds is None else self._clock.call_later(seconds, news.set)
        try:
            await shift.rest(POLL, until=news, poll=True)
        finally:
            if alarm:
                alarm.cancel()

    async def _attempt(self, row: Row, now: datetime) -> Attempt | None:
        try:
            recipient = Mailbox.parse(row.recipient).address
            content = await asyncio.to_thread(self._compose, row, now)
        except Exception as error:
            # Whoever queued it had the template. In a rolling deploy, that was newer code than this.
            outcome = Outcome.DEFERRED if isinstance(error, TemplateNotFound) else Outcome.FAILED
            reply = Reply(outcome, f"The mail could not be made: {describe_error(error)}")
            return self._result(row, reply, claimed=False)
        if refusal := await self._delivery.offer(recipient):
            return self._result(row, refusal, claimed=False)
        claim = partial(queue.claim, row=row, now=self._clock.now(), review=self._outbox.review)
        if not await self._database.transact(claim):
            await leave(self._delivery)
            return None
        return self._result(row, await self._delivery.transmit(content), claimed=True)

    def _compose(self, row: Row, now: datetime) -> bytes:
        message = unpack(row)
        parts = self._outbox.templates.render(message)
        return compose(message, parts, self._outbox.mail_from, row.message_id, now)

    def _result(self, row: Row, reply: Reply, *, claimed: bool) -> Attempt:
        text = reply.text
        # A spam filter's refusal may quote the link that it disliked.
        for secret in (row.secrets or {}).values():
            text = text.replace(str(secret), HIDDEN)
        return Attempt(row, replace(reply, text=storable(text, 1_000)), self._clock.now(), claimed)

    async def _record(self, attempt: Attempt) -> None:
        tries = await self._database.transact(partial(record, attempt=attempt))
        self._unrecorded = None
        _log(attempt)
        if hold := find_hold(tries):
            pause = hold.delay.total_seconds()
            log.warning("mail.held", reason=hold.reason, seconds=pause)
        elif pause := slow_down(tries).total_seconds():
            log.info("mail.throttled", seconds=pause)
        self._not_before = max(self._not_before, self._clock.monotonic() + pause)


def _log(attempt: Attempt) -> None:
    row, reply = attempt.row, attempt.reply
    (log.info if reply.ok else log.warning)(
        f"mail.{reply.outcome}", mail=row.id, template=row.template, to=row.recipient, reply=reply.text
    )
