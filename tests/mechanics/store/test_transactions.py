"""Schedule calls that join the host's transaction."""

import asyncio

import pytest
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine

from tests.support.ledger import HOURLY, MINUTELY, Probe, ledger

pytestmark = pytest.mark.stages("sqlite", "postgres")

CALLS = {
    "create": lambda scheduler, **joined: scheduler.put_schedule("new", job="report", cron=HOURLY, **joined),
    "change": lambda scheduler, **joined: scheduler.put_schedule("on", job="report", cron=MINUTELY, **joined),
    "delete": lambda scheduler, **joined: scheduler.delete_schedule("on", **joined),
    "pause": lambda scheduler, **joined: scheduler.pause("on", **joined),
    "resume": lambda scheduler, **joined: scheduler.resume("off", **joined),
}


@pytest.fixture(params=["the scheduler's engine", "the host's engine"])
async def begin(request, database):
    """Opens a transaction as a host would."""
    if request.param == "the scheduler's engine":
        yield database.write
    else:
        engine = create_async_engine(database.url)
        yield engine.begin
        await engine.dispose()


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
async def test_a_change_commits_or_rolls_back_with_the_host(make_scheduler, database, begin, call):
    scheduler = make_scheduler(Probe("report", None), database=database)
    await scheduler.put_schedule("on", job="report", cron=HOURLY)
    await scheduler.put_schedule("off", job="report", cron=HOURLY, paused=True)
    before = await scheduler.schedules()

    with pytest.raises(ZeroDivisionError):
        async with begin() as connection:
            await call(scheduler, connection=connection)
            raise ZeroDivisionError
    assert await scheduler.schedules() == before

    async with begin() as connection:
        await call(scheduler, connection=connection)
        inside = await scheduler.schedules(connection=connection)
        assert await scheduler.schedules() == before != inside
    assert await scheduler.schedules() == inside


async def test_a_committed_schedule_runs_on_time(start, database, begin, clock):
    scheduler = await start(report := Probe("report", None), database=database)
    async with begin() as connection:
        await scheduler.put_schedule("r", job="report", cron="* * * * * *", connection=connection)
    await clock.advance(2)
    assert report.starts == ["00:00:01", "00:00:02"]


async def test_an_orm_session_can_lend_its_connection(start, database):
    scheduler = await start(Probe("report", None))
    engine = create_async_engine(database.url)
    for key, end in (("dropped", AsyncSession.rollback), ("kept", AsyncSession.commit)):
        async with AsyncSession(engine) as session:
            await scheduler.put_schedule(
                key, job="report", cron=HOURLY, connection=await session.connection()
            )
            await end(session)
    await engine.dispose()
    assert [schedule.key for schedule in await scheduler.schedules()] == ["kept"]


@pytest.mark.empty_database
async def test_the_first_call_ever_may_be_in_a_transaction_that_rolls_back(make_scheduler, database):
    scheduler = make_scheduler(Probe("report", None), database=database)
    with pytest.raises(ZeroDivisionError):
        async with database.write() as connection:
            await CALLS["create"](scheduler, connection=connection)
            raise ZeroDivisionError
    async with database.write() as connection:
        await scheduler.put_schedule("kept", job="report", cron=HOURLY, connection=connection)
    assert [schedule.key for schedule in await scheduler.schedules()] == ["kept"]
    assert (await scheduler.health()).status == "ok"


async def test_no_other_writer_gets_between_a_call_and_the_hosts_commit(make_scheduler, database, begin):
    scheduler = make_scheduler(Probe("report", None), database=database)
    await scheduler.put_schedule("on", job="report", cron=HOURLY)
    impatient = "PRAGMA busy_timeout = 0" if database.path else "SET LOCAL lock_timeout = 1"
    other = create_async_engine(database.url)
    async with begin() as connection, other.connect() as rival:
        await scheduler.resume("on", connection=connection)
        await rival.exec_driver_sql(impatient)
        with pytest.raises(sa.exc.DBAPIError, match="lock"):
            await rival.exec_driver_sql("UPDATE scheduler_schedules SET next_tick = 0")
    await other.dispose()


async def test_processes_that_put_and_delete_one_key_together_all_succeed(make_scheduler, clock):
    schedulers = [make_scheduler(Probe("report", None)) for _ in range(4)]
    await asyncio.gather(*(each.put_schedule("r", job="report", cron=HOURLY) for each in schedulers))
    await clock.advance(hours=3)
    deleted = await asyncio.gather(*(each.delete_schedule("r") for each in schedulers))
    assert sorted(deleted) == [False, False, False, True]
    assert await ledger(schedulers[0], "r") == ["01:00..02:00 missed", "03:00 skipped"]
