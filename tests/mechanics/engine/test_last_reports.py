"""What `on_run` still hears during a stop."""

import pytest

from tests.support.ledger import Probe


@pytest.mark.parametrize(("timeout", "all_heard"), [(20, True), (5, False)])
async def test_on_run_gets_the_rest_of_the_shutdown_timeout(start, clock, timeout, all_heard):
    heard = []

    async def on_run(record):
        await clock.sleep(0.1)
        heard.append(record)

    scheduler = await start(Probe("work", None), on_run=on_run, shutdown_timeout=timeout)
    await scheduler.enqueue_many("work", [{}] * 100)
    await clock.advance(0.5)
    began = clock.monotonic()
    await scheduler.stop()
    assert (len(heard) == 100) == all_heard and clock.monotonic() - began <= timeout
