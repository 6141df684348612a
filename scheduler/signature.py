"""A job's parameters: which is the run, and how the others are checked, stored and read back."""

import inspect
import re
import typing
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from inspect import Parameter
from typing import Any

from .conversion import Annotation, Unfit
from .errors import InvalidArgument, Unrecoverable, did_you_mean
from .run import Run
from .values import encode_args

_BY_PLACE = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD, Parameter.VAR_POSITIONAL)
_MANY = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


class Signature:
    """Arguments are stored by name: those of `*args` as a list, and those of `**kwargs` beside the rest."""

    def __init__(self, job: str, function: Callable[..., Any], per: str | None = None) -> None:
        self._job, whole = job, inspect.signature(function)
        parameters = [*whole.parameters.values()]
        self.takes_run = bool(parameters) and _is_the_run(function, *parameters)
        if self.takes_run:
            del parameters[0 : None if parameters[0].kind is Parameter.VAR_POSITIONAL else 1]
        self.any_arguments = self.takes_run and not parameters
        """It takes only the run, and finds any JSON in `run.args`."""
        self.parameters = {each.name: each for each in parameters}
        self.annotations = {
            each.name: Annotation(function, each.annotation, list if each.kind is _MANY[0] else None)
            for each in parameters
        }
        self.returns = Annotation(function, whole.return_annotation, lenient=True)
        self.required = [
            each.name for each in parameters if each.default is each.empty and each.kind not in _MANY
        ]
        self._others = next(
            (self.annotations.pop(each.name) for each in parameters if each.kind is _MANY[1]), None
        )
        self._places = [each for each in parameters if each.kind in _BY_PLACE]
        self._only_by_place = any(each.kind is not each.POSITIONAL_OR_KEYWORD for each in self._places)
        # Runs that leave it out belong with those that give the default.
        self._always = {
            each.name: each.default for each in parameters if each.name == per and per not in self.required
        }
        if per and not (per in self.annotations or self._others or self.any_arguments):
            raise InvalidArgument("per", f"per of {job!r} is {per!r}{self._advice(per)}")

    def __str__(self) -> str:
        """As in `user: UUID, plan: Plan = Plan.FREE`."""
        return ", ".join(self.described(name) for name in self.parameters)

    def described(self, name: str) -> str:
        each = self.parameters[name]
        stars = "*" * (_MANY.index(each.kind) + 1) if each.kind in _MANY else ""
        kind = "" if each.annotation is each.empty else f": {self.annotations.get(name, self._others)}"
        default = (
            "" if each.default is each.empty else f" = {getattr(each.default, 'value', each.default)!r:.60}"
        )
        return f"{stars}{name}{kind}{default}"

    def by_name(self, places: Sequence[object], named: Mapping[str, object]) -> Mapping[str, object]:
        if not places:
            return named
        given: dict[str, object] = {}
        for place, each in enumerate(self._places):
            if each.kind is Parameter.VAR_POSITIONAL:
                given[each.name], places = list(places[place:]), ()
            elif place < len(places):
                given[each.name] = places[place]
        if places[len(self._places) :]:
            takes = f"takes ({self})" if self.parameters else "has no parameters"
            raise InvalidArgument("args", f"{self._job!r} was given {len(places)} argument(s), and {takes}")
        if twice := given.keys() & named.keys():
            raise InvalidArgument(name := min(twice), f"{name} of {self._job!r} is given twice: give it once")
        return {**given, **named}

    def encode(self, given: Mapping[str, Any] | None) -> str | None:
        """Raises `InvalidArgument` for a call that the function could not take."""
        if self.any_arguments:
            return encode_args(given)
        if not isinstance(given, Mapping | None):
            raise InvalidArgument(
                "args",
                f"args of {self._job!r} is {given!r:.80}: give a dict by parameter, or queue with_args(...)",
            )
        stored = self._convert({**self._always, **(given or {})}, Annotation.store)
        try:
            return encode_args(stored)
        except InvalidArgument:
            for name, value in stored.items():
                encode_args({name: value}, name, f"{name} of {self._job!r}")
            raise

    def decode(self, run: Run[Any]) -> tuple[Sequence[Any], Mapping[str, Any]]:
        """What to call the function with."""
        if self.any_arguments:
            return (run,), {}
        try:
            named = self._convert(run.args, Annotation.load)
        except InvalidArgument as error:
            raise Unrecoverable(
                f"the stored arguments no longer fit the function: {error}. Mend the code, then retry the run"
            ) from None
        places: list[Any] = [run] if self.takes_run else []
        for each in self._places if self._only_by_place else ():
            places += named.pop(each.name, ()) if each.kind in _MANY else [named.pop(each.name, each.default)]
        return places, named

    def _convert(self, given: Mapping[str, Any], convert: Callable[[Annotation, Any], Any]) -> dict[str, Any]:
        found = {}
        for name, value in given.items():
            if not (annotation := self.annotations.get(name, self._others)):
                raise InvalidArgument(
                    str(name), f"{self._job!r} has no parameter {name!r:.80}{self._advice(name)}"
                )
            try:
                found[name] = convert(annotation, value)
            except Unfit as error:
                raise InvalidArgument(name, f"{name} of {self._job!r} {error}") from None
        for name in self.required:
            if name not in found:
                raise InvalidArgument(
                    name, f"{name} of {self._job!r} is missing: give {self.annotations[name]}"
                )
        return found

    def _advice(self, name: object) -> str:
        its = (
            f"; its parameters are {', '.join(self.annotations)}"
            if self.annotations
            else "; it takes no arguments"
        )
        return did_you_mean(str(name), self.annotations) or its


def _is_the_run(function: Callable[..., Any], first: Parameter, *others: Parameter) -> bool:
    if first.kind not in _BY_PLACE:
        return False
    if first.annotation is first.empty:
        # A decorator's `(*args, **kwargs)` hides what the function takes.
        alone = not others or (first.kind, *(each.kind for each in others)) == _MANY
        return first.name == "run" or alone
    with suppress(Unfit):
        kind = Annotation(function, first.annotation).type
        kind = getattr(kind, "__value__", kind)
        return first.name == "run" or Run in (kind, typing.get_origin(kind))
    return first.name == "run" or bool(re.match(r"(\w+\.)*Run\b", str(first.annotation)))
