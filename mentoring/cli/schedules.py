"""Commands that act on schedules."""

from __future__ import annotations

import os
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from mentoring.cli.output import AsJson, show
from mentoring.cli.running import on_platform, settings_with_queue

if TYPE_CHECKING:
    from mentoring.wiring import Platform

JobName = Annotated[str, typer.Argument(metavar="JOB", help="A job's name, or a stored schedule's key.")]


def run(job: JobName, as_json: AsJson = False) -> None:
    """Run a job now, with or without a server. Exits 1 if it fails."""

    async def run_to_end(platform: Platform) -> bool:
        with redirect_stdout(sys.stderr):
            record = await platform.scheduler.run_now(job, wait=True)
        show([asdict(record)], "job status duration_ms metrics error", as_json=as_json)
        if platform.scheduler.stuck:
            sys.stdout.flush()
            os._exit(1)
        return record.status == "succeeded"

    raise typer.Exit(0 if on_platform(run_to_end) else 1)


def pause(job: JobName) -> None:
    """Stop a job's ticks until it is resumed, in every process."""
    schedule = on_platform(lambda platform: platform.scheduler.pause(job))
    print(f"{schedule.key} is paused")


def resume(job: JobName) -> None:
    """Let a paused job run again, from now."""
    schedule = on_platform(lambda platform: platform.scheduler.resume(job))
    print(f"{schedule.key} runs next at {schedule.next_tick and schedule.next_tick.isoformat()}")


def reschedule(
    job: JobName,
    cron: Annotated[str | None, typer.Option(help="In quotes, as in '0 6 * * MON'.")] = None,
    every: Annotated[str | None, typer.Option(metavar="DURATION", help="Seconds, or as in 90m.")] = None,
    tz: Annotated[str | None, typer.Option(metavar="ZONE")] = None,
) -> None:
    """Change when a job ticks, in every process and across deploys. With no option, go back to the code."""
    from scheduler import typed

    interval = typed.duration("--every", every)
    schedule = on_platform(
        lambda platform: platform.scheduler.reschedule(job, cron=cron, every=interval, timezone=tz)
    )
    following = schedule.next_tick.isoformat() if schedule.next_tick else "none"
    print(f"{schedule.key}: {schedule.description} ({schedule.timezone}); next tick: {following}")


def sync() -> None:
    """Reconcile the queue with the database."""
    report = on_platform(lambda platform: platform.scheduler.sync_queue(), settings_with_queue())
    print(", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in asdict(report).items()))


def next_ticks(
    cron: Annotated[str, typer.Argument(help="In quotes, as in '0 6 * * MON'.")],
    tz: Annotated[str, typer.Option(metavar="ZONE", help="The zone that the cron is read in.")] = "UTC",
    after: Annotated[
        str | None, typer.Option(metavar="INSTANT", help="With an offset. [default: now]")
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="How many.")] = 5,
) -> None:
    """Print a cron's next ticks."""
    from mentoring.errors import Refusal
    from scheduler import Cron, typed

    schedule = Cron.parse(cron, tz)
    start = datetime.now(UTC) if after is None else typed.instant("--after", after)
    if schedule.warning:
        print("Warning:", schedule.warning, file=sys.stderr)
    try:
        ticks = [tick.astimezone(schedule.zone).isoformat() for tick in islice(schedule.ticks(start), count)]
    except (OverflowError, ValueError):
        raise Refusal("these ticks lie outside the years 1 to 9999: change --after or --count") from None
    print(*ticks, sep="\n")
