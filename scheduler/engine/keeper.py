"""A thread that keeps the lease while code blocks the event loop, and says whose code that is."""

import asyncio
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from functools import partial

import sqlalchemy as sa

from ..database import Database
from ..errors import describe_error
from ..log import log
from ..store.cluster.leases import Lease
from ..store.cluster.peers import keep_alive
from .attempt import Attempt


class Keeper:
    """It works in real time."""

    def __init__(self, database: Database, lease: Lease, attempts: Mapping[int, Attempt]) -> None:
        self._database, self._lease, self._attempts = database, lease, attempts
        self._loop, self._loops_thread = asyncio.get_running_loop(), threading.get_ident()
        self._turned, self._over = threading.Event(), threading.Event()
        self._logged = False
        self._unwritten: Callable[[sa.Connection], None] | None = None
        """Outlasts the block, since the code that blocks may hold SQLite's write lock."""

    async def run(self) -> None:
        """Until it is cancelled."""
        threading.Thread(target=self._watch, name="lease", daemon=True).start()
        try:
            await asyncio.Event().wait()
        finally:
            self._over.set()

    def _watch(self) -> None:
        lease, blocked_for, then = self._lease, 0.0, time.monotonic()
        self._turned.set()
        while not self._over.wait(lease.interval):
            lease.locks.touch(lease.id)
            # A long gap means that the whole process stood still, which is no job's doing.
            gap = min(time.monotonic() - then, max(2 * lease.interval, 1.0))
            then = time.monotonic()
            if self._turned.is_set() or not self._loop.is_running():
                self._turned.clear()
                blocked_for, self._logged = 0.0, False
                try:
                    self._loop.call_soon_threadsafe(self._turned.set)
                except RuntimeError:  # The loop is closed.
                    return
            elif (blocked_for := blocked_for + gap) >= lease.seconds / 4:
                self._note(blocked_for if blocked_for >= lease.seconds else None)
            if self._unwritten:
                self._write(self._unwritten)
                blocked_for, then = blocked_for and blocked_for + time.monotonic() - then, time.monotonic()

    def _note(self, blocked_for: float | None) -> None:
        job, run = self._culprit()
        if blocked_for and not self._logged:
            stack = traceback.format_stack(sys._current_frames().get(self._loops_thread), limit=20)
            log.error("loop.blocked", job=job, run=run, stack="".join(stack))
            self._logged = True
        self._unwritten = partial(
            keep_alive, process=self._lease.id, blocked_for=blocked_for, job=job, run=run
        )

    def _write(self, work: Callable[[sa.Connection], None]) -> None:
        try:
            asyncio.run(self._database.transact(work))
            self._unwritten = None
        except Exception as error:
            log.warning("lease.not_renewed", error=describe_error(error))

    def _culprit(self) -> tuple[str | None, int | None]:
        """The run whose task has the loop. Failing that, as in a task that a job started, the only job."""
        task, attempts = asyncio.current_task(self._loop), [*self._attempts.values()]
        for attempt in attempts:
            if attempt.task is task:
                return attempt.claim.job, attempt.claim.id
        jobs = {attempt.claim.job for attempt in attempts}
        return jobs.pop() if len(jobs) == 1 else None, None
