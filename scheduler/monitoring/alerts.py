"""An alert is a problem appearing or ending."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import sqlalchemy as sa

from ..channels import Channel
from ..clock import Clock
from ..database import Database
from ..problem import LossCheck
from ..run import Run
from ..shift import Shift
from ..store.cluster import incidents, outages
from ..store.cluster.incidents import Incident
from .checks import troubled_start
from .notices import notice_of
from .watch import MEMORY, SPACING, Examine, Watch

INTERVAL = 15.0
FIRST_LOOK, CATCHING_UP = 0.5, 3.0
"""Seconds before a look: after a troubled start, and after a freeze or a step, when all seems overdue."""


class Alerter:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        health: Examine,
        channels: Sequence[Channel],
        jobs: Collection[str],
        losses: Sequence[LossCheck],
    ) -> None:
        self._database, self._clock, self._health = database, clock, health
        self._notice_of = partial(notice_of, database, jobs=jobs, checks=losses)
        self._news = asyncio.Event()
        self._channels: dict[str, Channel] = {}
        for channel in channels:
            name = type(channel).__name__
            self._channels[f"{name} {len(self._channels) + 1}" if name in self._channels else name] = channel
        self._failure_told: dict[str, float] = {}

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
            known, troubled = await connection.run_sync(self._recall)
        watch = Watch(self._database, self._clock, self._health, self._notice_of, self._channels, known)
        # In a crash loop this process will not live to its first ordinary look.
        if troubled and not self._clock.virtual:
            await shift.rest(FIRST_LOOK)
            await watch.look(early=True)
        while await self._rested(shift):
            await watch.look()
        await watch.save()

    def look_now(self) -> None:
        self._news.set()

    def _recall(self, connection: sa.Connection) -> tuple[list[Incident], bool]:
        now = self._clock.now()
        troubled = troubled_start(connection, now) or outages.untold(connection)
        return incidents.load(connection, now - MEMORY), bool(troubled)

    async def _rested(self, shift: Shift) -> bool:
        clock = self._clock
        before, then = clock.now(), clock.monotonic()
        await shift.rest(INTERVAL, until=self._news, poll=True)
        expected = clock.monotonic() - then if clock.virtual else INTERVAL
        if (clock.now() - before).total_seconds() > expected + INTERVAL:
            await shift.rest(CATCHING_UP)
        return not shift.ending
