"""Ends a sign-in on every replica. Only signing out writes, so a full disk locks no operator out."""

import asyncio
from datetime import datetime, timedelta
from functools import partial
from hashlib import sha256

from ..errors import describe_error
from ..log import log
from ..monitoring.verdict import CHECK_TIMEOUT
from ..scheduler import Scheduler
from ..store.cluster import sign_outs
from .gate import LIFETIMES, SESSION

KEPT = 2 * timedelta(seconds=LIFETIMES[SESSION])
"""A cookie from a clock that was ahead is good for a lifetime on either side of its date."""
WRITE_TIMEOUT, RETRY = 3, 2


class SignOuts:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._unwritten: dict[str, datetime] = {}
        self._writer: asyncio.Task[None] | None = None

    async def has_ended(self, secret: str) -> bool:
        if self._unwritten:
            # Under WSGI the writer's event loop may have ended.
            self._writing()
        if (digest := _digest(secret)) in self._unwritten:
            return True
        async with asyncio.timeout(CHECK_TIMEOUT), self._scheduler.reading() as connection:
            return await connection.run_sync(sign_outs.has_ended, digest)

    async def end(self, secret: str) -> bool:
        """Whether the database has it. If not, it holds in this process, which keeps trying."""
        self._unwritten[_digest(secret)] = self._scheduler.clock.now() + KEPT
        written, _ = await asyncio.wait([self._writing()], timeout=WRITE_TIMEOUT)
        return bool(written)

    def _writing(self) -> asyncio.Task[None]:
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        return self._writer

    async def _write(self) -> None:
        clock, logged = self._scheduler.clock, False
        while batch := dict(self._unwritten):
            try:
                await self._scheduler.database.transact(
                    partial(sign_outs.end, expiries=batch, now=clock.now())
                )
            except Exception as error:
                if not logged:
                    log.error("operator.sign_out_not_stored", error=describe_error(error))
                logged = True
                await clock.sleep(RETRY)
            else:
                for digest in batch:
                    del self._unwritten[digest]


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
