"""Finds the processes that load the project for something other than serving it."""

import os
import sys
import traceback

from django.core.management import get_commands
from django.utils.autoreload import DJANGO_AUTORELOAD_ENV

_LOADING = {("importlib._bootstrap", "_find_and_load"), ("django.apps.registry", "populate")}


def is_only_loading() -> bool:
    """Whether the caller is being imported by tests, or by a command of Django's that serves nothing.

    Another app's command may well be a server.
    """
    frames = {
        (frame.f_globals.get("__name__"), frame.f_code.co_name): frame
        for frame, _ in traceback.walk_stack(sys._getframe())
    }
    if not frames.keys() & _LOADING:
        return False
    if "pytest_django" in sys.modules:
        return True
    if not (manage := frames.get(("django.core.management", "execute"))):
        return False
    name, *arguments = manage.f_locals["self"].argv[1:] or ["help"]
    if name == "runserver":
        return "--noreload" not in arguments and os.environ.get(DJANGO_AUTORELOAD_ENV) != "true"
    app: str = get_commands().get(name, "django.core")
    return app == __package__ or app.startswith("django.")
