"""The `mentoring` command.

Each command imports what it needs when it runs, so that `--help` and `next` answer at once.
"""

import gc
import sys
from importlib import import_module
from typing import Annotated

import typer

from mentoring.cli import (
    bookings,
    check,
    importing,
    listings,
    members,
    office,
    reports,
    schedules,
    server,
    shared,
    simulate,
    statement,
    storage,
)

app = typer.Typer(
    name="mentoring",
    help="A mentoring platform's back end. Settings come from MENTORING_* variables or a .env file.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(server.serve)
app.command()(server.demo)
app.add_typer(members.app, name="members")
app.add_typer(bookings.sessions_app, name="sessions")
app.add_typer(bookings.requests_app, name="requests")
app.add_typer(reports.app, name="reports")
app.add_typer(importing.app, name="import")
app.command()(statement.statement)
app.command()(office.actions)
shared.add_to(app)
app.command()(listings.mail)
app.command("next")(schedules.next_ticks)
app.command()(check.check)
app.command()(listings.token)
app.command()(storage.backup)
app.command()(storage.restore)
app.command()(storage.copy_database)
app.command()(simulate.simulate)
app.command()(server.worker)
app.command()(schedules.sync)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("mentoring"))
        raise typer.Exit


@app.callback()
def _before_any_command(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    # structlog would load rich, a tenth of the start-up, for tracebacks that our log does not use.
    if "rich" not in sys.modules:
        sys.modules["rich"] = None  # type: ignore[assignment]
        import_module("structlog")
        del sys.modules["rich"]


def main() -> None:
    # Loading the libraries makes no garbage, and the default would look for some five hundred times.
    gc.set_threshold(20_000)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="mentoring")
    except Exception as error:
        from mentoring.errors import explain
        from scheduler.cli.output import printable

        if (message := explain(error)) is None:
            raise
        print("Error:", *map(printable, message.splitlines()), file=sys.stderr)
        sys.exit(2)
    finally:
        # Spares the interpreter a search of every library for garbage on its way out.
        gc.freeze()
