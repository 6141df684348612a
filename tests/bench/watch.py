"""What every contender is measured with. It needs the standard library alone."""

import asyncio
import gc
import time
from pathlib import Path

PROBE = 0.002


def peak_megabytes():
    with Path("/proc/self/status").open() as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6


class Watch:
    """Counts starts, and times the longest stall of the event loop until the last one."""

    def __init__(self, expected):
        self.expected, self.starts, self.stall = expected, [], 0.0
        self._loop, self._done = asyncio.get_running_loop(), asyncio.Event()

    def started(self):
        self.starts.append(time.time())
        if len(self.starts) == self.expected:
            self._loop.call_soon_threadsafe(self._done.set)

    async def burst(self, due):
        """Seconds from `due` to the last start, and the longest stall."""
        gc.freeze()  # as `mentoring serve` does once it has started
        self._probe(time.perf_counter())
        await self._done.wait()
        await asyncio.sleep(2 * PROBE)
        return {"seconds": self.starts[self.expected - 1] - due, "stall": self.stall}

    async def lateness(self):
        """Of each start, behind its whole second."""
        await self._done.wait()
        return {"lateness": [start % 1 for start in self.starts[: self.expected]]}

    def _probe(self, expected):
        now = time.perf_counter()
        self.stall = max(self.stall, now - expected)
        self._loop.call_later(PROBE, self._probe, now + PROBE)
