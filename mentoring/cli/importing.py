"""Commands that bring in a spreadsheet."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

SHOWN = 100

app = typer.Typer(
    help="Bring in members or sessions from a .csv or .xlsx file.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


def _text(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")]
AsJson = Annotated[bool, typer.Option("--json", help="List every row, or every fault, as JSON.")]
Encoding = Annotated[str | None, _text("NAME", "As in windows-1250, if the letters come out wrong.")]
Sheet = Annotated[str | None, _text("NAME", "The sheet to read, if several would do.")]
Ignore = Annotated[str | None, _text("HEADINGS", "Columns to leave out, with commas between them.")]
Zone = Annotated[str | None, typer.Option("--timezone", "--tz", metavar="ZONE", help="For rows without one.")]


@app.command()
def members(
    file: Path,
    dry_run: DryRun = False,
    mail: Annotated[bool, typer.Option("--mail", "--invite", help="Invite each new member.")] = False,
    update: Annotated[
        bool, typer.Option("--update", help="Take known members' details from the file.")
    ] = False,
    decimal: Annotated[str | None, _text("point|comma", "Settles rates such as 1,200.")] = None,
    role: Annotated[str | None, _text("mentor|mentee", "For rows without one.")] = None,
    currency: Annotated[str | None, _text("CODE", "For rows without one.")] = None,
    timezone: Zone = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    ignore: Ignore = None,
    as_json: AsJson = False,
) -> None:
    """Columns: email, name, role, and optionally timezone, hourly_rate, currency, meeting_url."""
    _import(kind="members", **locals())


@app.command()
def sessions(
    file: Path,
    dry_run: DryRun = False,
    mail: Annotated[
        bool, typer.Option("--mail", help="Confirm each coming session to its two people.")
    ] = False,
    past: Annotated[
        str | None,
        _text("history|unattended|skip", "Past sessions are history by default, and never billed."),
    ] = None,
    dates: Annotated[
        str | None, _text("day-first|month-first|year-first", "Settles dates such as 03/04/2027.")
    ] = None,
    timezone: Zone = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    ignore: Ignore = None,
    as_json: AsJson = False,
) -> None:
    """Columns: mentor, mentee (their addresses), starts_at, and optionally minutes, topic, timezone."""
    _import(kind="sessions", **locals())


def _import(file: Path, as_json: bool, **given: object) -> None:
    from mentoring.cli.running import on_platform
    from mentoring.domain.refusals import Invalid
    from mentoring.errors import Refusal
    from mentoring.importing.faults import BadRows
    from mentoring.importing.importer import import_rows
    from mentoring.importing.limits import LARGEST_FILE
    from mentoring.importing.options import Options
    from mentoring.importing.rows import read
    from scheduler.cli.output import printable, show

    try:
        options = Options.parse({name: value for name, value in given.items() if value is not None})
    except Invalid as error:
        raise Refusal("; ".join(f"--{name}: {fault}" for name, fault in error.fields.items())) from None
    try:
        with file.open("rb") as opened:
            reading = read(opened.read(LARGEST_FILE + 1), options)
        outcome = on_platform(lambda platform: import_rows(platform, reading, options, "command"))
    except BadRows as error:
        if as_json:
            show([fault._asdict() for fault in error.faults], "", as_json=True)
        else:
            print(*(printable(str(fault)) for fault in error.faults), sep="\n", file=sys.stderr)
        raise Refusal(f"nothing was imported: {error}") from None
    if as_json or (outcome.rows and (options.dry_run or outcome.counts["differs"])):
        show(outcome.shown(None if as_json else SHOWN), " ".join(outcome.columns), as_json=as_json)
        if len(outcome.rows) > SHOWN and not as_json:
            print(f"These are {SHOWN} of {len(outcome.rows):,} rows; --json lists them all.")
    for sentence in (outcome.summary, *outcome.notes):
        print(printable(sentence), file=sys.stderr if as_json else sys.stdout)
