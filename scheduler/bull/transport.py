"""Announces runs through BullMQ, consumes them, and keeps Redis in step with the database."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime

from ..clock import Clock
from ..database import Database
from ..declaration import Job
from ..engine.transport import Synced, Take
from ..errors import QueueUnreachable, describe_error
from ..log import log
from ..store.runs.attempts import Claim
from .consumer import Consumer
from .markers import BLOCK, Markers
from .producer import Producer
from .queues import TIMEOUT, Queue, client, connect, stop_tasks

SYNC_INTERVAL = 5.0
"""Seconds, and so how long runs wait after Redis has lost them. A long backlog is compared less often."""
RETRY = 1.0
SHARED_CONNECTIONS = 4
"""For all consumers, one of them to wait on. Announcing and a health check take one each."""
LAST_WORDS = 0.5
"""Real seconds for the last verdicts to reach Redis. The database has them anyway."""


class BullTransport:
    def __init__(
        self, url: str, database: Database, clock: Clock, jobs: Mapping[str, Job], slots: int, lease: float
    ) -> None:
        self._url, self._database, self._clock, self._slots, self._lease = url, database, clock, slots, lease
        self._jobs = jobs
        self._outgoing: dict[Queue, list[Claim]] = defaultdict(list)
        self._wake = asyncio.Event()
        self._consumers: dict[Queue, Consumer] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._announcer: asyncio.Task[None] | None = None
        self._markers: tuple[Markers, asyncio.Task[None]] | None = None
        self._failing = False

    @property
    def _queues(self) -> list[Queue]:
        # A job with a schedule of its own can be run by stored schedules too.
        own = [Queue(name, False) for name, job in self._jobs.items() if job.timing]
        return own + [Queue(name, True) for name in self._jobs]

    async def check(self) -> None:
        async with connect(self._url, timeout=TIMEOUT / 2) as redis:
            await redis.ping()

    async def sync(self) -> Synced:
        async with connect(self._url) as redis:
            return await self._sync(Producer(redis), self._clock.now())

    def start(self) -> None:
        self._wake = asyncio.Event()
        self._announcer = self._clock.spawn(self._keep_announcing())

    def announce(self, runs: Sequence[Claim]) -> None:
        for run in runs:
            self._outgoing[Queue.of(run)].append(run)
        self._wake.set()

    def consume(self, jobs: Collection[str], take: Take) -> None:
        for queue in self._queues:
            if queue.job not in jobs and queue in self._consumers:
                self._consumers.pop(queue).end()
            elif queue.job in jobs and queue not in self._consumers:
                concurrency = self._slots if queue.stored else 1
                consumer = Consumer(self._watching(), queue, take, concurrency=concurrency, lease=self._lease)
                self._consumers[queue] = consumer
                self._tasks.add(consumer.task)
                consumer.task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        while self._consumers:
            self._consumers.popitem()[1].end()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=LAST_WORDS)
        await stop_tasks([*self._tasks, *filter(None, [self._announcer])])
        if self._markers:
            (markers, watcher), self._markers = self._markers, None
            await stop_tasks([watcher])
            await markers.redis.connection_pool.disconnect()

    def _watching(self) -> Markers:
        if self._markers is None:
            markers = Markers(client(self._url, timeout=BLOCK + 10, connections=SHARED_CONNECTIONS))
            self._markers = markers, asyncio.create_task(markers.watch())
        return self._markers[0]

    async def _keep_announcing(self) -> None:
        while True:
            try:
                async with connect(self._url) as redis:
                    await self._announce_with(Producer(redis))
            except Exception as error:
                if not self._failing:
                    event = "queue.unavailable" if isinstance(error, QueueUnreachable) else "queue.not_synced"
                    log.error(event, error=describe_error(error))
                self._failing = True
            await self._clock.sleep(RETRY)

    async def _announce_with(self, producer: Producer) -> None:
        clock, sync_at = self._clock, self._clock.monotonic()
        # The first sync finds whatever was announced while Redis was away.
        self._outgoing.clear()
        while True:
            self._wake.clear()
            while self._outgoing:
                queue = min(self._outgoing, key=lambda queue: queue.stored)
                waiting = self._outgoing.pop(queue)
                if waiting[500:]:
                    self._outgoing[queue] = waiting[500:]
                await producer.add(queue, waiting[:500])
            if (began := clock.monotonic()) >= sync_at:
                await self._sync(producer)
                sync_at = clock.monotonic() + max(SYNC_INTERVAL, 20 * (clock.monotonic() - began))
                if self._failing:
                    log.info("queue.available")
                self._failing = False
            await clock.wait(self._wake, max(sync_at - clock.monotonic(), 0), poll=True)

    async def _sync(self, producer: Producer, due_by: datetime | None = None) -> Synced:
        synced = await producer.sync(self._database, self._queues, due_by)
        if synced.added or synced.updated or synced.orphans_removed:
            log.info("queue.synced", **asdict(synced))
        return synced
