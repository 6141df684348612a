"""Working through a large file in short steps, so that the server goes on answering."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import sqlalchemy as sa

from mentoring.domain.transaction import Transaction
from mentoring.transactions import BATCH, Host, write

T = TypeVar("T")

ROWS = 200
PAUSE = 0.025
"""A SQLite writer in another process does not queue for the lock: it looks again every few milliseconds."""


class Stored(NamedTuple):
    lines: list[int]
    to_mail: list[int]
    """Ids."""


async def slices(rows: Sequence[T]) -> AsyncIterator[Sequence[T]]:
    for start in range(0, len(rows), ROWS):
        began = time.perf_counter()
        yield rows[start : start + ROWS]
        # A request takes many turns of the event loop, and must not wait for a slice at each.
        await asyncio.sleep(time.perf_counter() - began)


async def store(
    host: Host,
    rows: Sequence[T],
    put: Callable[[Sequence[T], sa.Connection], Stored],
    mail: Callable[[Transaction, int], Awaitable[None]] | None,
) -> set[int]:
    """Returns the lines that were stored. Rows and their mail commit together, so none is half done."""
    lines: set[int] = set()
    size = BATCH if mail else ROWS
    for start in range(0, len(rows), size):
        work = partial(put, rows[start : start + size])
        if mail:
            async with write(host) as tx:
                stored = await tx.connection.run_sync(work)
                for id in stored.to_mail:
                    await mail(tx, id)
        else:
            stored = await host.context.database.transact(work)
        lines.update(stored.lines)
        await asyncio.sleep(PAUSE)
    return lines
