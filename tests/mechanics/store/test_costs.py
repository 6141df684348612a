"""What must not grow with the ledger, counted and not timed."""

import asyncio
from functools import partial
from pathlib import Path

from scheduler.store.runs import inserts, lanes
from tests.support.ledger import Probe


async def test_finding_what_waits_does_not_read_through_it(make_scheduler, database, clock):
    def instructions(connection):
        driver, counted = connection.connection.driver_connection, []
        lanes.find(connection, clock.now())
        driver.set_progress_handler(lambda: counted.append(1), 1)
        assert [found.lane.job for found in lanes.find(connection, clock.now())] == ["mail", "report"]
        driver.set_progress_handler(None, 1)
        return len(counted)

    scheduler, costs = make_scheduler(Probe("mail", None), Probe("report", None)), []
    for count in (2, 500):
        for name, delay in (("mail", 0), ("report", 60)):
            await scheduler.enqueue_many(name, [{}] * count, delay=delay)
        costs.append(await database.transact(instructions))
    assert costs[1] < 1.1 * costs[0]


async def test_a_large_transaction_is_not_held_in_memory(make_scheduler, database, clock):
    def written_before_the_commit(connection):
        shared = inserts.placed("report", None) | {"origin": "enqueued"}
        shared |= dict.fromkeys(("created_at", "tick", "ready_at"), clock.now())
        inserts.add(connection, shared, ("args",), [("x" * 60_000,)] * 400, returning=False)
        return Path(f"{database.path}-wal").stat().st_size

    await make_scheduler().migrate()
    assert await database.transact(written_before_the_commit) > 5_000_000


async def test_writers_share_a_commit_and_one_that_raises_spoils_no_other(database):
    def write(number, connection):
        connection.exec_driver_sql(f"INSERT INTO numbers VALUES ({number})")
        transactions.append(connection.get_transaction())
        return 12 // number

    def together(*numbers):
        shared = (database.transact_shared(partial(write, number)) for number in numbers)
        return asyncio.gather(*shared, return_exceptions=True)

    transactions = []
    await database.transact(lambda on: on.exec_driver_sql("CREATE TABLE numbers (number integer)"))
    assert await together(1, 2) == [12, 6] and transactions[0] is transactions[1]
    first, error, last = await together(3, 0, 4)
    assert (first, type(error), last) == (4, ZeroDivisionError, 3)
    stored = await database.transact(lambda on: on.exec_driver_sql("SELECT * FROM numbers").scalars().all())
    assert stored == [1, 2, 3, 4]
