"""The scheduler's own commands, on the platform's scheduler."""

import argparse
from typing import TYPE_CHECKING

import typer

from mentoring.cli.running import on_platform

if TYPE_CHECKING:
    from mentoring.wiring import Platform

# Named here so that `--help` need not load the scheduler.
SUMMARIES = {
    "jobs": "List every job.",
    "history": "List runs, and the ticks that did not run.",
    "run": "Run a job now, with or without a server.",
    "pause": "Hold a job's ticks and runs until it is resumed.",
    "resume": "Let a paused job run again.",
    "reschedule": "Change when a job ticks.",
    "enqueue": "Queue a one-off run.",
    "cancel": "Cancel what waits or is running.",
    "retry": "Queue one more attempt at a run, or at a job's failed ones.",
    "dismiss": "Let failed one-off runs stop being a problem.",
    "backfill": "Queue past ticks that have not succeeded.",
    "confirm-date": "Say that the clock is right after a leap.",
}


def add_to(app: typer.Typer) -> None:
    unparsed = {"allow_extra_args": True, "ignore_unknown_options": True}
    for name, summary in SUMMARIES.items():
        app.command(name, help=summary, add_help_option=False, context_settings=unparsed)(_run)


def parser_of(name: str) -> argparse.ArgumentParser:
    from scheduler.cli import commands

    commands.add_to(parser := argparse.ArgumentParser(f"mentoring {name}"), name)
    return parser


def _run(context: typer.Context) -> None:
    name = context.info_name or ""
    given = parser_of(name).parse_args(context.args)

    async def work(platform: "Platform") -> int:
        scheduler = platform.scheduler
        if name == "resume":
            await _check_subscribed(platform, given.job)
        # A run may take long, fail or end the process, and was asked for all the same.
        if name == "run" and (given.job in scheduler.jobs or await scheduler.schedule(given.job)):
            await _record(platform, name, given)
        code: int = await given.command(scheduler, given) or 0
        if not (code or name in ("jobs", "history", "run") or getattr(given, "dry_run", False)):
            await _record(platform, name, given)
        return code

    raise typer.Exit(on_platform(work))


async def _check_subscribed(platform: "Platform", key: str) -> None:
    from mentoring.domain.reports.contents import schedule_ids
    from mentoring.domain.tables import report_schedules
    from mentoring.errors import Refusal

    theirs = report_schedules.select().where(report_schedules.c.id.in_(schedule_ids([key])))
    async with platform.context.database.read() as connection:
        if row := (await connection.execute(theirs.filter_by(subscribed=False))).first():
            raise Refusal(
                f"member {row.user_id} has unsubscribed from {key}: they can switch it on, on their page"
            )


async def _record(platform: "Platform", name: str, given: argparse.Namespace) -> None:
    from mentoring.domain import operations
    from mentoring.transactions import write

    # A run's arguments and key are left out, since they may hold anything.
    options = ("job", "run", "cron", "every", "tz", "delay", "at", "start", "end", "again")
    detail = ", ".join(f"{option}={value}" for option in options if (value := getattr(given, option, None)))
    async with write(platform) as tx:
        await operations.record(tx, "command", f"scheduler.{name}", detail=detail)
