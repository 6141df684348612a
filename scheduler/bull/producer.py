"""Puts the ids of queued runs into Redis, and makes Redis agree with the database."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

import bullmq
from redis.asyncio import Redis

from ..database import Database
from ..engine.transport import Synced
from ..store.runs.attempts import Claim
from ..store.runs.claims import announced
from .queues import Queue, job_id

BATCH = 100
"""Jobs in one call, which bounds how long the event loop and Redis are busy with it."""
_KEEP = {"removeOnComplete": 50, "removeOnFail": 25}


class Producer:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._opened: dict[Queue, bullmq.Queue] = {}

    async def add(self, queue: Queue, waiting: Sequence[Claim]) -> None:
        """Adding an id that Redis still has does nothing."""
        for start in range(0, len(waiting), BATCH):
            await self._open(queue).addBulk([_job(run) for run in waiting[start : start + BATCH]])

    async def sync(self, database: Database, queues: Iterable[Queue], due_by: datetime | None) -> Synced:
        # Redis is read first: a run that it holds was committed before, so it is no orphan by being new.
        held = {queue: await self._held(queue) for queue in queues}
        wanted: dict[Queue, dict[str, Claim]] = defaultdict(dict)
        async with database.read() as connection:
            for run in await connection.run_sync(announced, due_by):
                if any(queue.job == run.job for queue in held):
                    wanted[Queue.of(run)][job_id(run.id)] = run
        added = updated = unchanged = orphans = 0
        for queue in sorted({*held, *wanted}, key=lambda queue: queue.stored):
            waiting, active, ended = held.get(queue) or await self._held(queue)
            absent = {
                name: run for name, run in wanted[queue].items() if name not in waiting and name not in active
            }
            for name in waiting - wanted[queue].keys():
                orphans += await self._open(queue).remove(name) == 1
            # Ended in Redis and still queued here: a worker took it as it stopped, or died before its claim.
            for name in (again := absent.keys() & ended):
                await self._open(queue).remove(name)
            await self.add(queue, list(absent.values()))
            added += len(absent) - len(again)
            updated += len(again)
            unchanged += len(wanted[queue]) - len(absent)
        return Synced(added, updated, unchanged, orphans)

    async def _held(self, queue: Queue) -> tuple[set[str], set[str], set[str]]:
        """The ids that are waiting, active and ended."""
        key = self._open(queue).toKey
        async with self._redis.pipeline() as pipeline:
            for state in ("wait", "paused", "active"):
                pipeline.lrange(key(state), 0, -1)
            for state in ("prioritized", "completed", "failed"):
                pipeline.zrange(key(state), 0, -1)
            waiting, paused, active, ranked, completed, failed = await pipeline.execute()
        return {*waiting, *paused, *ranked}, set(active), {*completed, *failed}

    def _open(self, queue: Queue) -> bullmq.Queue:
        if queue not in self._opened:
            self._opened[queue] = bullmq.Queue(queue.name, {"connection": self._redis})
        return self._opened[queue]


def _job(run: Claim) -> dict[str, object]:
    data = {"run": run.id, "queue": run.queue, "priority": run.priority}
    # In BullMQ the lowest goes first, and a job without any before that.
    options = {"jobId": job_id(run.id), "priority": 101 - run.priority, **_KEEP}
    return {"name": run.name, "data": data, "opts": options}
