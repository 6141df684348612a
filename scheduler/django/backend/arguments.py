"""A task's arguments are stored by name, as any job's, so that `per`, schedules and people can read them.

Django gives them back as they were passed, and checks them against no signature. So two more entries may
say how many were passed by place, and hold those that have no name. A keyword that begins with a bracket
is stored with a second one, so that none can be taken for these.
"""

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import Any

_BY_PLACE, _MORE = "(by place)", "(more)"


def by_name(task: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    names = takewhile(lambda name: name not in kwargs, _places(task.func)[task.takes_context :])
    named = dict(zip(names, args, strict=False))
    notes = {_BY_PLACE: len(named), _MORE: args[len(named) :]}
    named |= {f"({name}" if name.startswith("(") else name: value for name, value in kwargs.items()}
    return {**named, **{name: note for name, note in notes.items() if note}}


def as_passed(stored: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    kwargs = dict(stored)
    count, more = kwargs.pop(_BY_PLACE, 0), kwargs.pop(_MORE, [])
    args = [*(kwargs.pop(name) for name in [*kwargs][:count]), *more]
    return args, {name[1:] if name.startswith("((") else name: value for name, value in kwargs.items()}


def required(task: Any) -> list[str]:
    return [
        each.name
        for each in _parameters(task.func)[task.takes_context :]
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


@cache
def _places(function: Callable[..., Any]) -> list[str]:
    return [each.name for each in _parameters(function) if each.kind <= each.POSITIONAL_OR_KEYWORD]


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """An annotation may name what only a type checker imports."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return [*inspect.signature(function, annotation_format=Format.FORWARDREF).parameters.values()]
    return [*inspect.signature(function).parameters.values()]


def names(task: Any) -> list[str] | None:
    """None if it takes any."""
    parameters = _parameters(task.func)[task.takes_context :]
    return (
        None
        if any(each.kind is each.VAR_KEYWORD for each in parameters)
        else [each.name for each in parameters]
    )
