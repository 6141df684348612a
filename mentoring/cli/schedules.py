"""Syncing the queue, and trying a cron out."""

from __future__ import annotations

import sys
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import islice
from typing import Annotated

import typer

from mentoring.cli.running import on_platform, settings_with_queue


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
