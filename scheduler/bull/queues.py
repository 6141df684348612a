"""How runs are named in Redis, and how Redis is reached."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from ..errors import QueueUnreachable
from ..store.runs.attempts import Claim
from ..store.tables import DECLARED

TIMEOUT = 2.0


class Queue(NamedTuple):
    """A queue for each job, so that a worker is never handed a job that it does not know."""

    job: str
    stored: bool
    """It has the job's runs other than those of its own schedule."""

    @classmethod
    def of(cls, run: Claim) -> "Queue":
        return cls(run.job, run.queue != DECLARED)

    @property
    def name(self) -> str:
        # BullMQ refuses a colon in a queue's name. No job's name has a ~.
        return self.job.replace(":", "~") + ("~~stored" if self.stored else "")


def job_id(run: int) -> str:
    """BullMQ mistakes an id of digits alone for one of its own."""
    return f"run-{run}"


def client(url: str, *, timeout: float = TIMEOUT, connections: int = 1) -> Redis:
    """Fails fast, where BullMQ's own client would retry for minutes. One retry replaces a stale socket."""
    pool = BlockingConnectionPool.from_url(
        url,
        max_connections=connections,
        timeout=None,
        decode_responses=True,
        socket_timeout=timeout,
        socket_connect_timeout=TIMEOUT,
        retry=Retry(NoBackoff(), 1),
    )
    return Redis(connection_pool=pool)


@asynccontextmanager
async def connect(url: str, *, timeout: float = TIMEOUT) -> AsyncIterator[Redis]:
    redis = client(url, timeout=timeout)
    try:
        yield redis
    except (RedisError, OSError) as error:
        raise QueueUnreachable(error) from error
    finally:
        await redis.connection_pool.disconnect()


async def stop_tasks(tasks: Sequence[asyncio.Task[Any]]) -> None:
    """redis-py sends through `wait_for`, which before Python 3.12 can swallow a cancellation."""
    for _ in range(10):
        if left := [task for task in tasks if task.cancel()]:
            await asyncio.wait(left, timeout=0.05)
