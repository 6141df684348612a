"""`everytick app:scheduler COMMAND`. It exits with 0 when done, 1 if the job failed, and 2 for bad input."""

import argparse
import asyncio
import importlib
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from ..database import is_outage
from ..errors import SchedulerError, describe_error
from ..hosts.servers import only_importing
from ..scheduler import Scheduler
from . import commands
from .output import printable
from .serving import serve


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    given = _parser().parse_args()
    with _refusals():
        scheduler = _load(given.scheduler)
    execute(scheduler, given, asyncio.run)


def execute(scheduler: Scheduler, given: argparse.Namespace, run: Callable[[Any], Any]) -> None:
    """`run` takes a coroutine to its end."""
    with _refusals():
        if given.command is not serve:
            if code := run(given.command(scheduler, given)):
                sys.exit(code)
            return
        logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
        if not (ours := logging.getLogger(__name__.partition(".")[0])).level:
            ours.setLevel(logging.INFO)
        serve(scheduler, given.host, given.port)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not isinstance(error, SchedulerError) and not is_outage(error):
            raise
        cause = (
            str(error)
            if isinstance(error, SchedulerError)
            else f"the database cannot be used ({describe_error(error)})"
        )
        print("Error:", *map(printable, cause.splitlines()), file=sys.stderr)
        sys.exit(2)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("everytick", description="Look at a scheduler, act on it, or run it.")
    parser.add_argument("scheduler", metavar="MODULE:NAME", help="Where it is, as in app:scheduler.")
    add_commands(parser)
    return parser


def add_commands(parser: argparse.ArgumentParser) -> list[argparse.ArgumentParser]:
    choices = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (command, _) in commands.COMMANDS.items():
        commands.add_to(choices.add_parser(name, help=command.__doc__), name)
    about = "Run the scheduler until SIGTERM or SIGINT."
    serving = choices.add_parser("serve", help=about, description=about)
    serving.add_argument(
        "--port", type=int, help="Serve the dashboard, /health and /metrics, with EVERYTICK_TOKEN."
    )
    serving.add_argument("--host", default="127.0.0.1")
    serving.set_defaults(command=serve)
    return [*choices.choices.values()]


def _load(place: str) -> Scheduler:
    module, _, name = place.strip().partition(":")
    module, name = module.removesuffix(".py").replace("/", ".").strip("."), name or "scheduler"
    sys.path.insert(0, str(Path.cwd()))
    try:
        with only_importing(), redirect_stdout(sys.stderr):
            members = vars(importlib.import_module(module or "app"))
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        raise SchedulerError(
            f"there is no module {module!r}: run this in the app's folder, as in app:scheduler"
        ) from None
    if not isinstance(found := members.get(name), Scheduler):
        others = [f"{module}:{key}" for key, value in members.items() if isinstance(value, Scheduler)]
        advice = (
            f"did you mean {others[0]}?"
            if others
            else "keep one in a variable, as in scheduler = Scheduler(...)"
        )
        raise SchedulerError(f"{module} has no Scheduler named {name!r}: {advice}")
    return found
