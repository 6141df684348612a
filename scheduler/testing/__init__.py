"""Run the real scheduler in virtual time."""

from scheduler.scheduler import Scheduler
from scheduler.testing.clock import VirtualClock

__all__ = ["VirtualClock", "crash"]


async def crash(scheduler: Scheduler) -> None:
    """End a started scheduler as SIGKILL would: its runs stay `running` and its lease has to run out."""
    process, scheduler._process = scheduler._process, None
    if process:
        await process.halt()
    await scheduler.stop()
