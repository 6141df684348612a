"""The host's jobs in the kept databases. Most of them do what their arguments say."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

from scheduler import job


def at(day, hour, minute):
    return datetime(2026, 1, day, hour, minute, tzinfo=UTC)


async def as_told(run):
    if "steps" in run.args:
        run.progress(3, run.args["steps"], "Größe")
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
    if run.args.get("fails") or run.attempt <= run.args.get("fails_until", 0):
        raise ValueError("no")
    if run.args.get("bad_row"):
        run.pass_over("row 7", KeyError("name"))
    return {"said": run.args.get("say")}


work = job("work", timeout=120, retries=1, retry_delay=900, idempotent=True, limit=1)(as_told)
once = job("once")(as_told)
again = job("again", retries=2, retry_delay=600, idempotent=True)(as_told)
lines_up = job("lines-up", overlap="queue", timeout=None, idempotent=True)(as_told)
every_tick = job("every-tick", catch_up="all", timeout=None, idempotent=True)(as_told)
pruned = job("pruned", "*/10 * * * *", start=at(4, 0, 5), end=at(4, 1, 35))(as_told)
moved = job("moved", "0 12 * * *")(as_told)


@job("fills", timeout=None, idempotent=True)
async def fills(run):
    if run.tick.hour == 2:
        raise ValueError("no data for that hour")
    await run.scheduler.clock.sleep(200 if run.tick.hour == 3 else 0)


@job("stubborn", timeout=10)
async def stubborn(run):
    clock = run.scheduler.clock
    while (left := (at(5, 1, 6) - clock.now()).total_seconds()) > 0:
        with suppress(asyncio.CancelledError):
            await clock.sleep(left)
