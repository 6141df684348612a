"""How runs are named in Redis, and how Redis is reached."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from scheduler.errors import QueueUnreachable

TIMEOUT = 2.0


class Lane(NamedTuple):
    """A queue for each job, so that a worker is never handed a job that it does not know."""

    job: str
    pooled: bool

    @property
    def queue(self) -> str:
        # BullMQ refuses a colon in a queue's name. No job's name has a ~.
        return self.job.replace(":", "~") + ("~~stored" if self.pooled else "")


def job_id(run: int) -> str:
    """BullMQ mistakes an id of digits alone for one of its own."""
    return f"run-{run}"


@asynccontextmanager
async def connect(url: str, *, timeout: float = TIMEOUT) -> AsyncIterator[Redis]:
    """A client that fails fast, where BullMQ's own would retry for minutes. One retry replaces a stale socket."""
    pool = BlockingConnectionPool.from_url(
        url,
        max_connections=3,
        timeout=None,
        decode_responses=True,
        socket_timeout=timeout,
        socket_connect_timeout=TIMEOUT,
        retry=Retry(NoBackoff(), 1),
    )
    try:
        yield Redis(connection_pool=pool)
    except (RedisError, OSError) as error:
        raise QueueUnreachable(error) from error
    finally:
        await pool.disconnect()
