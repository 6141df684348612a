"""An alert is a problem appearing or ending."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import sqlalchemy as sa

from ..channels import Channel
from ..clock import Clock
from ..database import Database
from ..engine.naming import by_duty, code_name, digest, texts_of
from ..engine.services import Post
from ..problem import Check, LossCheck
from ..run import Run
from ..shift import Shift
from ..store.cluster import outages
from .checks import troubled_start
from .notices import notice_of
from .telling import SPACING, channel_name
from .verdict import OWN
from .watch import LOSSES, Examine, Watch, duty_of_job

INTERVAL = 15.0
FIRST_LOOK, CATCHING_UP = 0.5, 3.0
"""Seconds before a look: after a troubled start, and after a freeze or a step, when all seems overdue."""


def checks_by_duty(checks: Iterable[Check]) -> dict[str, Check]:
    return by_duty("check", checks, lambda check: f"{code_name(check)} {digest(*texts_of(check))}")


class Alerter:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        examine: Examine,
        checks: Collection[str],
        channels: Sequence[Channel],
        jobs: Collection[str],
        losses: Sequence[LossCheck],
    ) -> None:
        self._database, self._clock, self._examine = database, clock, examine
        self._notice_of = partial(notice_of, database, jobs=jobs, checks=losses)
        self._news = asyncio.Event()
        self._channels = by_duty("channel", channels, channel_name)
        self._duties = [OWN, *checks, *self._channels, *map(duty_of_job, jobs), *([LOSSES] if losses else [])]
        self.post = Post(self.serve, self._duties)
        self._failure_told: dict[str, float] = {}

    def watch_job(self, job: str) -> None:
        self._duties.append(duty_of_job(job))

    def job_failed(self, run: Run[Any], error: BaseException) -> None:
        """Called on the event loop for each failed attempt. Ten thousand of one job count as one."""
        now = self._clock.monotonic()
        if now >= self._failure_told.get(run.job, now - SPACING) + SPACING:
            self._failure_told[run.job] = now
            for channel in self._channels.values():
                with suppress(Exception):
                    channel.job_failed(run, error)

    async def serve(self, shift: Shift) -> None:
        self._news = asyncio.Event()
        # Only a read, so that a database which cannot be written is told of.
        async with self._database.read() as connection:
            troubled = await connection.run_sync(self._is_troubled)
        watch = Watch(self._database, self._clock, self._examine, self._notice_of, self._channels)
        await watch.recall(shift._duties)
        # In a crash loop this process will not live to its first ordinary look.
        if troubled and not self._clock.virtual:
            await shift.rest(FIRST_LOOK)
            await watch.look(shift._duties, early=True)
        while await self._rested(shift):
            await watch.look(shift._duties)
        await watch.save()

    def look_now(self) -> None:
        self._news.set()

    def _is_troubled(self, connection: sa.Connection) -> bool:
        return bool(troubled_start(connection, self._clock.now()) or outages.untold(connection))

    async def _rested(self, shift: Shift) -> bool:
        clock = self._clock
        before, then = clock.now(), clock.monotonic()
        await shift.rest(INTERVAL, until=self._news, poll=True)
        expected = clock.monotonic() - then if clock.virtual else INTERVAL
        if (clock.now() - before).total_seconds() > expected + INTERVAL:
            await shift.rest(CATCHING_UP)
        return not shift.ending
