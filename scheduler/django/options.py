"""The setting `EVERYTICK`."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS
from django.utils.module_loading import import_string

from ..errors import InvalidArgument, did_you_mean
from ..scheduler import Scheduler

_LISTS = ("jobs", "monitor_tokens", "checks", "services", "losses", "alert_channels")
_OF_CODE = ("checks", "services", "losses", "on_run")
"""Settings cannot import what imports models, so these may be dotted paths."""


@dataclass(frozen=True)
class Options:
    database: str = DEFAULT_DB_ALIAS
    jobs: tuple[str, ...] = ()
    """Modules to look in, beside each app's `tasks`."""
    monitor_tokens: tuple[str, ...] = ()
    of_scheduler: dict[str, Any] = field(default_factory=dict)


def read_options() -> Options:
    given = getattr(settings, "EVERYTICK", {})
    if not isinstance(given, Mapping):
        raise InvalidArgument("EVERYTICK", f"it is {given!r:.80}: use a dict, as in {{'concurrency': 8}}")
    known, options = [*inspect.signature(Scheduler).parameters, "monitor_tokens"], {}
    for name, value in given.items():
        if name not in known:
            advice = did_you_mean(str(name), known) or f"; choose from {', '.join(sorted(known))}"
            raise InvalidArgument(name, f"there is no option {name!r}{advice}")
        if name in _LISTS and not isinstance(value, list | tuple):
            raise InvalidArgument(name, f"{name} is a {type(value).__name__}: use a list")
        if name in _OF_CODE:
            value = [_imported(name, each) for each in value] if name in _LISTS else _imported(name, value)
        options[name] = value
    alias = options.pop("database", DEFAULT_DB_ALIAS)
    if not isinstance(alias, str) or alias not in settings.DATABASES:
        # It may be a URL with a password.
        raise InvalidArgument(
            "database", f"database is no alias in DATABASES: choose from {', '.join(settings.DATABASES)}"
        )
    modules, tokens = (tuple(options.pop(name, ())) for name in ("jobs", "monitor_tokens"))
    for name, texts, what in (("jobs", modules, "modules' names"), ("monitor_tokens", tokens, "secrets")):
        if not all(isinstance(each, str) for each in texts):
            raise InvalidArgument(name, f"{name} holds something that is no text: use a list of {what}")
    return Options(alias, modules, tokens, options)


def _imported(name: str, value: object) -> object:
    try:
        return import_string(value) if isinstance(value, str) else value
    except ImportError as error:
        raise InvalidArgument(
            name, f"{name} names {value!r}, which cannot be imported ({error}): use a function's dotted path"
        ) from None
