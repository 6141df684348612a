"""A job's parameters for someone who types their values, one text for each."""

import json
import types
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from inspect import Parameter
from typing import Annotated, Any, Literal, Union, get_args, get_origin
from uuid import UUID

from .. import typed
from ..conversion import Annotation, Unfit, as_json
from ..declaration import Job
from ..errors import InvalidArgument
from .words import exact

_WANTED: dict[Any, str] = {
    str: "text",
    int: "a whole number",
    float: "a number, as in 2.5",
    Decimal: "a number, as in 19.90",
    date: "a date, as in 2027-01-04",
    time: "a time of day, as in 09:00:00",
    datetime: "a time with its offset, as in 2027-01-04 09:00Z",
    timedelta: f"a length, as in 90m or {typed.CLOCK}",
    UUID: "a UUID, as in 6f1c2b9e-3d4a-4b5c-8e7f-0a1b2c3d4e5f",
}


@dataclass(frozen=True)
class Field:
    name: str
    annotation: Annotation
    kind: Any
    """Its type, without `| None` and constraints."""
    required: bool
    default: str
    """As it would be typed. Empty if it is nothing, or cannot be."""

    @property
    def choices(self) -> dict[str, Any]:
        """The values by their texts, if there are only a few."""
        if self.kind is bool:
            return {"yes": True, "no": False}
        is_enum = isinstance(self.kind, type) and issubclass(self.kind, Enum)
        values = self.kind if is_enum else get_args(self.kind) if get_origin(self.kind) is Literal else ()
        return {_text(each): each for each in values}

    @property
    def is_plain(self) -> bool:
        """It is typed as it is, and not as JSON."""
        return bool(self.choices) or any(self.kind is each for each in _WANTED)

    @property
    def wanted(self) -> str:
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        if self.is_plain:
            return _WANTED[self.kind]
        return "text or JSON" if self.kind is Any else f"JSON for {self.annotation}"

    def read(self, job: str, text: str) -> Any:
        what, line = f"{self.name} of {job!r}", text.strip()
        if self.kind is timedelta:
            return timedelta(seconds=typed.duration(what, text) or 0)
        readings = [text if self.kind is str else line]
        if line in self.choices:
            readings = [self.choices[line]]
        elif self.kind is not str:
            # Where anything would do, `7` is a number. Otherwise the text comes first, and so keeps `19.90`.
            with suppress(ValueError, RecursionError):
                readings.insert(0 if self.kind is Any else 1, json.loads(line))
        for reading in readings:
            try:
                self.annotation.store(reading)
            except Unfit as error:
                fault = str(error)
            else:
                return reading
        # The converter says which part of a structure or which constraint is at fault.
        told = not self.is_plain and len(readings) > 1
        if not (told or "Annotated" in str(self.annotation.type)):
            fault = f"is {line[:80]!r}: give {self.wanted}"
        raise InvalidArgument(self.name, f"{what} {fault}")


def fields_of(job: Job) -> list[Field]:
    found = []
    for name, annotation in job.signature.annotations.items():
        kind, default = Any, job.signature.parameters[name].default
        # Queueing says so, if the annotation cannot be read.
        with suppress(Unfit):
            kind = _bare(annotation.type)
        shown = "" if default is None or default is Parameter.empty else _text(default)
        found.append(Field(name, annotation, kind, name in job.signature.required, shown))
    return found


def takes_others(job: Job) -> bool:
    """Whether it takes arguments of any name."""
    return job.signature.any_arguments or len(job.signature.parameters) > len(job.signature.annotations)


def arguments(job: Job, texts: Mapping[str, str], given: Mapping[str, Any]) -> dict[str, Any]:
    """`given` with the values of these texts. A name that the job does not take is left for it to refuse."""
    fields, found = {each.name: each for each in fields_of(job)}, dict(given)
    for name, text in texts.items():
        if name in given:
            raise InvalidArgument(name, f"{name} of {job.name!r} is given twice: give it once")
        anything = Field(name, Annotation(job.function, Parameter.empty), Any, False, "")
        found[name] = fields.get(name, anything).read(job.name, text)
    if takes_others(job) or found.keys() <= fields.keys():
        for each in fields.values():
            if each.required and each.name not in found:
                raise InvalidArgument(
                    each.name, f"{each.name} of {job.name!r} is missing: give {each.wanted}"
                )
    return found


def _bare(kind: Any) -> Any:
    inner = [each for each in get_args(kind) if each is not type(None)]
    if get_origin(kind) is Annotated or (get_origin(kind) in (Union, types.UnionType) and len(inner) == 1):
        return _bare(inner[0])
    return kind


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, timedelta):
        return exact(value.total_seconds()) or "0 s"
    try:
        stored = as_json(value)
        return stored if isinstance(stored, str) else json.dumps(stored, ensure_ascii=False)
    except (TypeError, ValueError):
        return ""
