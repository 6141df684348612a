"""What goes to SQLite without a thread must still leave the event loop free."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from tests.support.ledger import HOURLY, Probe

CALLS = {
    "enqueue": lambda scheduler, key, **joined: scheduler.enqueue("report", {"for": key}, **joined),
    "put": lambda scheduler, key, **joined: scheduler.put_schedule(key, job="report", cron=HOURLY, **joined),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@each_call
async def test_other_tasks_run_between_the_calls_of_one_transaction(make_scheduler, database, call):
    scheduler, others = make_scheduler(Probe("report", None), database=database), []
    async with database.write() as connection:
        for number in range(20):
            asyncio.get_running_loop().call_soon(others.append, number)
            await call(scheduler, f"user-{number}", connection=connection)
            assert number in others


@each_call
@pytest.mark.parametrize("joined", [False, True], ids=["alone", "joined"])
async def test_no_call_waits_on_the_loop_for_another_writer(make_scheduler, database, call, joined):
    async def write():
        if not joined:
            return await call(scheduler, "ann")
        async with database.engine.begin() as connection:
            return await call(scheduler, "ann", connection=connection)

    await (scheduler := make_scheduler(Probe("report", None), database=database)).migrate()
    with closing(sqlite3.connect(database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        # A call that held the loop would keep this from committing, and fail on the lock.
        asyncio.get_running_loop().call_later(0.1, other.commit)
        await write()
        assert not other.in_transaction
    assert await scheduler.count("report") + len(await scheduler.schedules()) == 1
