"""Opening a transaction on the domain: for one action, or for a job's backlog in batches."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any, Protocol

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from mentoring.context import Context
from mentoring.domain.transaction import ADMIN, Actor, Transaction, locked
from scheduler import Run, Scheduler

PAGE = 500
BATCH = 5
"""Rows a transaction. On SQLite each write of the API waits for the batch ahead of it."""

Handler = Callable[[Transaction, sa.Row[Any]], Awaitable[int]]
PlainHandler = Callable[[sa.Connection, sa.Row[Any]], int]
_Take = Callable[[sa.Select[Any]], Awaitable[int]]


class Host(Protocol):
    """The platform, or a job's run."""

    @property
    def context(self) -> Context: ...

    @property
    def scheduler(self) -> Scheduler: ...


def read(host: Host, actor: Actor = ADMIN) -> AbstractAsyncContextManager[Transaction]:
    return _open(host, actor, host.context.database.read())


def write(host: Host, actor: Actor = ADMIN) -> AbstractAsyncContextManager[Transaction]:
    """Commits when the block ends, or changes and mails nothing if it raises."""
    return _open(host, actor, host.context.database.write())


async def transact(host: Host, work: Callable[[sa.Connection], int]) -> int:
    """`write` for plain code that returns how many mails it has put in the outbox.

    On SQLite it runs in a thread, where `write` hands over to one several times a statement.
    """
    if mails := await host.context.database.transact(work):
        host.context.outbox.news.set()
    return mails


async def sweep(run: Run[Context], query: sa.Select[Any], handle: Handler) -> int:
    """Hand each row of the query to `handle`, and add up what it returns.

    The query's first column must be unique. Each row is locked, and still matches the query when it is
    handled. One that cannot be read or handled is rolled back and passed over, and stops no other.
    """

    async def take(batch: sa.Select[Any]) -> int:
        async with write(run) as tx:
            return sum([await handle(tx, row) for row in await tx.connection.execute(batch)])

    return await _sweep(run, query, take)


async def sweep_plainly(run: Run[Context], query: sa.Select[Any], handle: PlainHandler) -> int:
    """`sweep` by way of `transact`, for a job that meets thousands of rows on every run."""

    def work(batch: sa.Select[Any], connection: sa.Connection) -> int:
        return sum(handle(connection, row) for row in connection.execute(batch).all())

    return await _sweep(run, query, lambda batch: transact(run, partial(work, batch)))


async def _sweep(run: Run[Context], query: sa.Select[Any], take: _Take) -> int:
    key = query.selected_columns[0]
    first_page = page = query.with_only_columns(key).order_by(key).limit(PAGE)
    total = 0
    while True:
        async with run.context.database.read() as connection:
            keys = (await connection.scalars(page)).all()
        if not keys:
            return total
        for start in range(0, len(keys), BATCH):
            total += await _handle_batch(run, query, keys[start : start + BATCH], take)
        page = first_page.where(key > keys[-1])


async def _handle_batch(run: Run[Context], query: sa.Select[Any], keys: Sequence[Any], take: _Take) -> int:
    key = query.selected_columns[0]
    try:
        return await take(locked(query.where(key.in_(keys)).order_by(key)))
    except Exception as error:
        if len(keys) == 1:
            run.pass_over(f"{key} {keys[0]}", error)
            return 0
    # Going back over a failed batch row by row is cheaper than a savepoint for every row.
    return sum([await _handle_batch(run, query, [one], take) for one in keys])


@asynccontextmanager
async def _open(
    host: Host, actor: Actor, opening: AbstractAsyncContextManager[AsyncConnection]
) -> AsyncIterator[Transaction]:
    context = host.context
    async with opening as connection:
        yield Transaction(
            connection, context.clock.now(), actor, context.outbox, context.settings, host.scheduler
        )
