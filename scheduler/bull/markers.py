"""Waits for jobs in all of a process's queues on one connection, where BullMQ would use one for each."""

import asyncio
import uuid
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import RedisError

BLOCK = 20
"""Seconds of one wait for a job. The socket's timeout has to be longer, or a wake-up can be lost."""
RETRY = 0.5


class Markers:
    """BullMQ puts a marker in a queue that has work. Only a worker with room may take it from the others."""

    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self._waiters: dict[str, asyncio.Future[int]] = {}
        self._watched: set[str] = set()
        self._own = f"bull:wake-{uuid.uuid4().hex}"
        """Pushed to, to end a wait that lacks a queue."""

    async def wait(self, key: str) -> int:
        """Returns when to look, in milliseconds since 1970, or 0 for now."""
        waiter = self._waiters[key] = asyncio.get_running_loop().create_future()
        try:
            if self._watched and key not in self._watched:
                poke: Any = self.redis.pipeline()
                await poke.zadd(self._own, {"0": 0}).expire(self._own, 60).execute()
            await asyncio.wait([waiter], timeout=BLOCK)
            return waiter.result() if waiter.done() else 0
        finally:
            if self._waiters.get(key) is waiter:
                del self._waiters[key]

    async def watch(self) -> None:
        while True:
            self._watched = {self._own, *self._waiters}
            try:
                popped: Any = await self.redis.bzpopmin([*self._watched], BLOCK)
                self._watched = set()
                if popped and (waiter := self._waiters.pop(popped[0], None)):
                    waiter.set_result(int(popped[2]))
                elif popped and popped[0] != self._own:
                    await self.redis.zadd(popped[0], {popped[1]: popped[2]})
            except (RedisError, OSError):
                self._watched = set()
                await asyncio.sleep(RETRY)
