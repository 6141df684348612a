"""`manage.py everytick COMMAND`"""

from argparse import SUPPRESS, Namespace
from contextlib import redirect_stdout
from copy import copy
from typing import Any

from django.core.management.base import BaseCommand

from ....cli import add_commands, execute
from ...project import scheduler

_ARGS = "everytick_args"


class Command(BaseCommand):
    help = "Look at the scheduler, act on it, or run it."

    def add_arguments(self, parser: Any) -> None:
        djangos = [copy(option) for option in parser._actions if option.dest != "help"]
        for option in djangos:
            option.default = option.help = SUPPRESS
        for command in add_commands(parser):
            for option in command._actions:
                # Django takes an option of that name for the positional arguments.
                option.dest = _ARGS if option.dest == "args" else option.dest
            # People write `--settings` and its kin last.
            for option in djangos:
                command._add_action(option)

    def handle(self, *_: Any, **given: Any) -> None:
        with redirect_stdout(self.stdout._out):
            execute(scheduler, Namespace(**given, args=given.get(_ARGS)), scheduler.block)
