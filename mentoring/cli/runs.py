"""Commands that act on runs."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from mentoring.cli.output import AsJson, show
from mentoring.cli.running import on_platform

if TYPE_CHECKING:
    from mentoring.wiring import Platform

_QUEUED = "id job schedule tick status attempt"


def enqueue(
    job: str,
    args: Annotated[str | None, typer.Option(metavar="JSON", help="As in '{\"order\": 7}'.")] = None,
    delay: Annotated[str | None, typer.Option(metavar="DURATION", help="Seconds, or as in 2h.")] = None,
    at: Annotated[str | None, typer.Option(metavar="INSTANT", help="With an offset.")] = None,
    key: Annotated[str | None, typer.Option(help="Replaces the run that waits under it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Queue a one-off run, for a server to run."""
    from scheduler import typed

    values, wait = typed.arguments("--args", args), typed.duration("--delay", delay)
    due = None if at is None else typed.instant("--at", at)
    run = on_platform(lambda platform: platform.scheduler.enqueue(job, values, delay=wait, at=due, key=key))
    show([asdict(run)], _QUEUED, as_json=as_json)


def cancel(run: Annotated[str, typer.Argument(help="A run's id or key, or a schedule's key.")]) -> None:
    """Cancel what waits or is running, in any process. Exits 1 if there is nothing."""

    async def by_key_or_id(platform: Platform) -> bool:
        scheduler, target = platform.scheduler, _id_or_name(run)
        # A key may be all digits too, and then the id must not stand in for it.
        keyed = await scheduler.history(schedule=run, limit=1) or await scheduler.schedule(run)
        return await scheduler.cancel(run if keyed else target)

    found = on_platform(by_key_or_id)
    print(f"{run} is cancelled" if found else f"nothing of {run!r} is waiting or running")
    raise typer.Exit(0 if found else 1)


def retry(
    run: Annotated[int, typer.Argument(help="A run's id, from `history`.")], as_json: AsJson = False
) -> None:
    """Queue one more attempt at a run that has ended without success."""
    show([asdict(on_platform(lambda platform: platform.scheduler.retry(run)))], _QUEUED, as_json=as_json)


def dismiss(run: Annotated[str, typer.Argument(help="A run's id or key, or a job for all of its.")]) -> None:
    """Let failed one-off runs stop being a problem."""
    print(f"dismissed: {on_platform(lambda platform: platform.scheduler.dismiss(_id_or_name(run)))}")


def backfill(
    key: Annotated[str, typer.Argument(help="A job's name, or a stored schedule's key.")],
    start: Annotated[str, typer.Option("--from", metavar="INSTANT", help="With an offset.")],
    end: Annotated[str, typer.Option("--to", metavar="INSTANT", help="A tick at this instant is left out.")],
    again: Annotated[bool, typer.Option("--again", help="Also the ticks that have succeeded.")] = False,
) -> None:
    """Queue past ticks that have not succeeded, for a server to run."""
    from scheduler import typed

    first, last = typed.instant("--from", start), typed.instant("--to", end)
    print(
        f"queued: {on_platform(lambda platform: platform.scheduler.backfill(key, first, last, again=again))}"
    )


def _id_or_name(text: str) -> int | str:
    return int(text) if text.strip().isdecimal() and len(text) < 19 else text
