"""Hands the ids in one queue to this process's runner."""

import asyncio
from contextlib import suppress
from typing import Any

from bullmq import Worker

from scheduler.bull.queues import Queue, connect, stop_tasks
from scheduler.engine.transport import Take
from scheduler.errors import QueueUnreachable

RETRY = 0.5
BLOCK = 20
"""Seconds of one wait for a job. The socket's timeout has to be longer, or a wake-up can be lost."""


class RunFailed(Exception):
    """Shows a run's verdict to whoever reads the queue. BullMQ never retries it."""


class Consumer:
    def __init__(self, url: str, queue: Queue, take: Take, *, concurrency: int, lease: float) -> None:
        self._url, self._queue, self._take = url, queue, take
        self._options = {
            "autorun": False,
            "concurrency": concurrency,
            "drainDelay": BLOCK,
            "runRetryDelay": RETRY * 1000,
            # Locks are renewed, so a job may run for hours. A dead worker's job fails without running again.
            "lockDuration": max(int(lease * 500), 1000),
            "stalledInterval": max(int(lease * 250), 1000),
            "maxStalledCount": 0,
        }
        self._ending = asyncio.Event()
        self.task = asyncio.create_task(self._consume())
        """Cancel it to drop the jobs in hand."""

    def end(self) -> None:
        """Fetch no more, and end once the jobs in hand have."""
        self._ending.set()

    async def _consume(self) -> None:
        with suppress(QueueUnreachable):
            async with connect(self._url, timeout=BLOCK + 10) as redis:
                worker = Worker(self._queue.name, self._process, self._options | {"connection": redis})
                tasks = [asyncio.create_task(self._fetch(worker))]
                try:
                    await self._ending.wait()
                    # `close` ignores cancellation, and with Redis down only a forced one ends it.
                    tasks.append(asyncio.create_task(worker.close()))
                    await asyncio.wait(tasks)
                finally:
                    await worker.close(force=True)
                    await stop_tasks([*tasks, *worker.processing])

    async def _fetch(self, worker: Worker) -> None:
        while not worker.closing:
            try:
                await worker.run()
            except Exception:
                # A worker outlasts an outage only once it has started. Health tells of it meanwhile.
                await asyncio.sleep(RETRY)

    async def _process(self, job: Any, token: str) -> str:
        result = await self._take(job.data["run"], self._queue.job, self._queue.pooled)
        if result and result.status != "succeeded":
            raise RunFailed(result.error)
        return "succeeded" if result else "not taken here"
