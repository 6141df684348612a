"""The scheduler's own commands, on the platform's scheduler."""

import argparse

import typer

from mentoring.cli.running import on_platform

# Named here so that `--help` need not load the scheduler.
SUMMARIES = {
    "jobs": "List the declared jobs.",
    "history": "List runs, and the ticks that did not run.",
    "run": "Run a job now, with or without a server.",
    "pause": "Stop a job's ticks until it is resumed.",
    "resume": "Let a paused job run again.",
    "reschedule": "Change when a job ticks.",
    "enqueue": "Queue a one-off run.",
    "cancel": "Cancel what waits or is running.",
    "retry": "Queue one more attempt at a run.",
    "dismiss": "Let failed one-off runs stop being a problem.",
    "backfill": "Queue past ticks that have not succeeded.",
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
    given = parser_of(context.info_name or "").parse_args(context.args)
    raise typer.Exit(on_platform(lambda platform: given.command(platform.scheduler, given)) or 0)
