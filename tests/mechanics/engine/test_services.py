"""Coroutines that one process at a time keeps alive."""

import asyncio
import sys

import pytest

from scheduler.testing import crash
from tests.support.ledger import OwnClock, Probe, events, short


class Roster:
    """Services that say who is the leader."""

    def __init__(self):
        self.staff, self.most = [], 0

    def service(self, name):
        async def serve(shift):
            self.staff.append(name)
            self.most = max(self.most, len(self.staff))
            try:
                while not shift.ending:
                    await shift.rest(3600)
            finally:
                self.staff.remove(name)

        return [serve]


@pytest.mark.stages("sqlite", "postgres")
async def test_one_process_serves_and_hands_over_when_it_stops(start, clock):
    roster = Roster()
    first, _ = [await start(services=roster.service(name)) for name in "ab"]
    await clock.advance(120)
    assert roster.staff == ["a"]
    await first.stop()
    await clock.advance(5)
    assert (roster.staff, roster.most) == (["b"], 1)


@pytest.mark.stages("sqlite", "postgres")
async def test_after_a_crash_one_other_takes_over_once_the_lease_is_out(start, clock):
    roster = Roster()
    first, *_ = [await start(services=roster.service(name)) for name in "abc"]
    await clock.advance(10)
    await crash(first)
    await clock.advance(55)
    assert roster.staff == []
    await clock.advance(15)
    assert (len(roster.staff), roster.most) == (1, 1)


@pytest.mark.stages("sqlite", "postgres")
async def test_a_process_that_has_lost_its_lease_stops_serving(start, clock):
    roster, own = Roster(), OwnClock(clock)
    await start(services=roster.service("frozen"), clock=own)
    own.freeze()
    await start(services=roster.service("other"))
    await clock.advance(70)
    own.thaw()
    await clock.advance(10)
    assert roster.staff == ["other"]


async def fails():
    raise ValueError


async def exits():
    sys.exit(1)


async def strays():
    raise asyncio.CancelledError


async def fails_in_a_task_group():
    async with asyncio.TaskGroup() as group:
        group.create_task(fails())


async def exits_in_a_child_task():
    await asyncio.gather(exits())


async def returns(): ...


@pytest.mark.parametrize("end", [fails, exits, strays, fails_in_a_task_group, exits_in_a_child_task, returns])
async def test_a_service_that_ends_is_started_again_after_a_pause(start, clock, scheduler_log, end):
    starts = []

    async def service(shift):
        starts.append(short(clock.now()))
        await end()

    await start(tidy := Probe(cron="10 * * * * *"), services=[service])
    await clock.advance(10)
    assert (starts, len(tidy.runs)) == (["00:00", "00:00:05", "00:00:10"], 1)
    assert len(events(scheduler_log, "service.failed")) == (0 if end is returns else 3)


@pytest.mark.parametrize(("needs", "end", "done"), [(10, "00:00:10", [True]), (99, "00:00:20", [])])
async def test_at_shutdown_a_service_has_until_the_deadline(start, clock, scheduler_log, needs, end, done):
    finished = []

    async def sender(shift):
        await shift.rest(3600)
        await clock.sleep(needs)
        finished.append(shift.ending)

    await (await start(services=[sender])).stop()
    assert (short(clock.now()), finished) == (end, done)
    named = [entry["service"].rpartition(".")[2] for entry in events(scheduler_log, "shutdown.stuck")]
    assert named == ([] if done else ["sender"])


async def test_an_event_ends_a_rest(start, clock):
    work, woken = asyncio.Event(), []

    async def service(shift):
        while not shift.ending:
            await shift.rest(100, until=work)
            woken.append(short(clock.now()))

    await start(services=[service])
    await clock.advance(7)
    work.set()
    await clock.advance(100)
    assert woken == ["00:00:07", "00:01:47"]


async def test_the_end_of_a_shift_wakes_every_task_that_rests_on_it(start, clock):
    rested = []

    async def helper(shift):
        await shift.rest(3600)
        rested.append(short(clock.now()))

    async def service(shift):
        helpers = [clock.spawn(helper(shift)) for _ in range(2)]
        await shift.rest(3600)
        await asyncio.gather(*helpers)

    await (await start(services=[service])).stop()
    assert rested == ["00:00", "00:00"]
