"""Hands the ids in one queue to this process's runner."""

import asyncio
from typing import Any

from bullmq import Worker

from ..engine.transport import Take
from ..store.runs.lanes import Lane
from ..store.tables import DEFAULT
from .markers import RETRY, Markers
from .queues import Queue, stop_tasks


class _SharingWorker(Worker):  # type: ignore[misc]
    markers: Markers

    async def waitForJob(self) -> int:
        return await self.markers.wait(self.keys["marker"])


class RunFailed(Exception):
    """Shows a run's verdict to whoever reads the queue. BullMQ never retries it."""


class Consumer:
    def __init__(self, markers: Markers, queue: Queue, take: Take, *, concurrency: int, lease: float) -> None:
        self._markers, self._queue, self._take = markers, queue, take
        self._options = {
            "autorun": False,
            "concurrency": concurrency,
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
        worker = _SharingWorker(
            self._queue.name, self._process, self._options | {"connection": self._markers.redis}
        )
        worker.markers = self._markers
        # Closing a worker would close the connections that the others are using.
        worker.backend.close = lambda force=False: asyncio.sleep(0)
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
        lane = Lane(self._queue.job, job.data.get("queue", DEFAULT), job.data.get("priority", 0))
        result = await self._take(job.data["run"], lane)
        if not result or result.status == "queued":
            # It may be announced again, which does nothing while Redis has its id.
            job.opts["removeOnComplete"] = True
            return "not ended here"
        if result.status != "succeeded":
            raise RunFailed(result.error)
        return "succeeded"
