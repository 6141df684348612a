"""When a schedule will tick."""

import pytest

from tests.support.ledger import Probe, at, short


async def test_next_ticks_follow_the_stored_timing_and_its_bounds(make_scheduler):
    scheduler = make_scheduler(Probe("report", None))
    await scheduler.put_schedule("r", job="report", every=600, start=at("00:05"), end=at("00:30"))
    assert [*map(short, await scheduler.next_ticks("r"))] == ["00:05", "00:15", "00:25"]
    assert await scheduler.next_ticks("r", 1, after=at("00:05")) == [at("00:15")]
    with pytest.raises(ValueError, match="count is -1"):
        await scheduler.next_ticks("r", -1)
    await scheduler.pause("r")
    assert await scheduler.next_ticks("r") == await scheduler.next_ticks("nobody's") == []
