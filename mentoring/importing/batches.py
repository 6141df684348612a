"""Working through a large file in short steps, so that the server goes on answering."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

import sqlalchemy as sa

from mentoring.domain.transaction import Transaction
from mentoring.transactions import BATCH, Host, write

T = TypeVar("T")

ROWS = 200
PAUSE = 0.025
"""A SQLite writer in another process does not queue for the lock: it looks again every few milliseconds."""


async def slices(rows: Sequence[T]) -> AsyncIterator[Sequence[T]]:
    for start in range(0, len(rows), ROWS):
        began = time.perf_counter()
        yield rows[start : start + ROWS]
        # A request takes many turns of the event loop, and must not wait for a slice at each.
        await asyncio.sleep(time.perf_counter() - began)


async def store(
    host: Host,
    rows: Sequence[T],
    put: Callable[[Sequence[T], sa.Connection], list[int]],
    mail: Callable[[Transaction, int], Awaitable[None]] | None,
) -> None:
    """`put` gives the ids that `mail` is for. Both commit together, so a second import finds no half row."""
    size = BATCH if mail else ROWS
    for start in range(0, len(rows), size):
        work = partial(put, rows[start : start + size])
        if mail:
            async with write(host) as tx:
                for id in await tx.connection.run_sync(work):
                    await mail(tx, id)
        else:
            await host.context.database.transact(work)
        await asyncio.sleep(PAUSE)
