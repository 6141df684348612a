"""Puts the ids of queued runs into Redis, and makes Redis agree with the database."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

import sqlalchemy as sa
from bullmq import Queue
from redis.asyncio import Redis

from scheduler.bull.lanes import Lane, job_id
from scheduler.database import Database
from scheduler.tables import QUEUED, runs
from scheduler.transport import Synced

BATCH = 100
"""Jobs in one call, which bounds how long the event loop and Redis are busy with it."""
_KEEP = {"removeOnComplete": 50, "removeOnFail": 25}

r = runs.c


class Producer:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._queues: dict[Lane, Queue] = {}

    async def add(self, lane: Lane, waiting: Sequence[tuple[int, str]]) -> None:
        """Takes each run's id and schedule. Adding an id that Redis still has does nothing."""
        for start in range(0, len(waiting), BATCH):
            await self._queue(lane).addBulk(
                [
                    {"name": schedule, "data": {"run": run}, "opts": {"jobId": job_id(run), **_KEEP}}
                    for run, schedule in waiting[start : start + BATCH]
                ]
            )

    async def sync(self, database: Database, lanes: Iterable[Lane], now: datetime) -> Synced:
        # Redis is read first: a run that it holds was committed before, so it is no orphan by being new.
        held = {lane: await self._held(lane) for lane in lanes}
        wanted: dict[Lane, dict[str, tuple[int, str]]] = defaultdict(dict)
        query = sa.select(r.id, r.schedule, r.job, r.pooled).where(QUEUED, r.announced | (r.start_at <= now))
        async with database.read() as connection:
            for run, schedule, job, pooled in await connection.execute(query.order_by(r.start_at, r.id)):
                wanted[Lane(job, pooled)][job_id(run)] = run, schedule

        added = updated = unchanged = orphans = 0
        for lane in sorted({*held, *wanted}, key=lambda lane: lane.pooled):
            waiting, active, ended = held.get(lane) or await self._held(lane)
            absent = {
                name: run for name, run in wanted[lane].items() if name not in waiting and name not in active
            }
            for name in waiting - wanted[lane].keys():
                orphans += await self._queue(lane).remove(name) == 1
            # Ended in Redis and still queued here: a worker took it as it stopped, or died before its claim.
            for name in (again := absent.keys() & ended):
                await self._queue(lane).remove(name)
            await self.add(lane, list(absent.values()))
            added += len(absent) - len(again)
            updated += len(again)
            unchanged += len(wanted[lane]) - len(absent)
        return Synced(added, updated, unchanged, orphans)

    async def _held(self, lane: Lane) -> tuple[set[str], set[str], set[str]]:
        """The ids that are waiting, active and ended."""
        key = self._queue(lane).toKey
        async with self._redis.pipeline() as pipeline:
            for state in ("wait", "paused", "active"):
                pipeline.lrange(key(state), 0, -1)
            for state in ("completed", "failed"):
                pipeline.zrange(key(state), 0, -1)
            waiting, paused, active, completed, failed = await pipeline.execute()
        return {*waiting, *paused}, set(active), {*completed, *failed}

    def _queue(self, lane: Lane) -> Queue:
        if lane not in self._queues:
            self._queues[lane] = Queue(lane.queue, {"connection": self._redis})
        return self._queues[lane]
