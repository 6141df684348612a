"""What an operator does to runs and jobs, each with a sentence that is made from what happened."""

from typing import NamedTuple

from ..errors import SchedulerError, UnknownName
from ..scheduler import Scheduler
from ..store.queries.history import last_attempt
from ..store.runs.pauses import paused
from .words import counted


class Done(NamedTuple):
    changed: bool
    sentence: str

    def or_refused(self) -> str:
        if not self.changed:
            raise SchedulerError(self.sentence)
        return self.sentence


async def pause(scheduler: Scheduler, key: str) -> Done:
    before = await is_paused(scheduler, key)
    schedule = await scheduler.pause(key)
    if before:
        return Done(False, f"{schedule.key} was already paused.")
    ticks, runs = "its ticks are passed over", "its runs wait"
    held = (
        ticks if not schedule.declared else f"{ticks} and {runs}" if schedule.cron or schedule.every else runs
    )
    sentence = f"{schedule.key} is paused. Until it is resumed, {held}."
    if schedule.declared and (running := await scheduler.count(schedule.job, status="running")):
        sentence += f" {counted(running, 'run at work goes', 'runs at work go')} on."
    return Done(True, sentence)


async def is_paused(scheduler: Scheduler, key: str) -> bool:
    """Takes a job's name or a stored schedule's key."""
    async with scheduler.reading() as connection:
        if schedule := await scheduler.schedule(key := scheduler.jobs.today(key), connection=connection):
            return schedule.paused
        return key in scheduler.jobs and bool(await connection.run_sync(paused, [key]))


async def cancel(scheduler: Scheduler, run: int) -> Done:
    changed = await scheduler.cancel(run)
    async with scheduler.reading() as connection:
        last = await connection.run_sync(last_attempt, run)
    if last is None:
        return Done(False, f"There is no run {run}.")
    if last.ended_at is None:
        return Done(changed, f"Run {run} has been asked to stop, and goes on until it does.")
    if changed and last.status == "cancelled":
        return Done(True, f"Run {run} is cancelled.")
    return Done(False, f"Run {run} had already ended. Its outcome: {last.status.replace('_', ' ')}.")


async def cancel_all(scheduler: Scheduler, job: str) -> Done:
    """The job need not be one that this process has."""
    await scheduler.migrate()
    async with scheduler.database.write() as connection:
        waiting = await scheduler.count(job, status="queued", connection=connection)
        await scheduler.cancel(job=job, connection=connection)
        running = await scheduler.count(job, status="running", connection=connection)
    if not (waiting or running):
        if not (scheduler.jobs.find(job) or await scheduler.history(job, limit=1)):
            raise UnknownName("job", job, scheduler.jobs)
        return Done(False, f"No run of {job} is waiting or running.")
    said = [f"Cancelled {counted(waiting, 'waiting run')} of {job}."] if waiting else []
    if running:
        said.append(f"Asked {counted(running, 'run')} of {job} at work to stop.")
    return Done(True, " ".join(said))


async def retry_failed(scheduler: Scheduler, job: str) -> Done:
    if not (count := await scheduler.retry_failed(job)):
        return Done(False, f"No failed run of {job} is left to retry.")
    return Done(True, f"Queued {counted(count, 'failed run')} of {job} again.{await if_held(scheduler, job)}")


async def if_held(scheduler: Scheduler, job: str) -> str:
    """To follow a sentence that says that runs of the job are queued."""
    async with scheduler.reading() as connection:
        held = await connection.run_sync(paused, [job])
    return f" {job} is paused, so its runs wait until it is resumed." if held else ""
