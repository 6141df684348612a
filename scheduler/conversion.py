"""Values as JSON, and back as they are annotated. msgspec converts, and is imported when first needed."""

import json
import re
import sys
import typing
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, cached_property
from inspect import Parameter, unwrap
from pathlib import PurePath
from types import ModuleType, SimpleNamespace
from typing import Any
from uuid import UUID

from .errors import storable
from .typed import duration, instant

_PLAIN = (str, int, bool)
_NOT_JSON = (datetime, date, time, timedelta, UUID, Decimal, bytes, bytearray)
_EXAMPLES = {
    "datetime": "2027-01-04T09:00:00Z",
    "date": "2027-01-04",
    "duration": "PT90M",
    "UUID": "6f1c2b9e-3d4a-4b5c-8e7f-0a1b2c3d4e5f",
}


class Unfit(ValueError):
    """Its message follows the value's name, and ends with the fix."""


class Annotation:
    """What a function says of one parameter, or of its result. It is read when first needed."""

    def __init__(
        self, function: Callable[..., Any], written: object, inside: Any = None, *, lenient: bool = False
    ) -> None:
        """`inside` holds values of the written type, as for `*args`.

        If `lenient`, an unreadable one is none.
        """
        self._function, self._written, self._inside, self._lenient = function, written, inside, lenient

    def __str__(self) -> str:
        written = self._written
        if written is Parameter.empty:
            return "any JSON value"
        return re.sub(r"(?:[\w<>]+\.)+|<(?:class|enum) '|'>", "", str(written))

    @cached_property
    def type(self) -> Any:
        if self._written is Parameter.empty:
            return Any
        if type(self._written) is type and self._written in _PLAIN and not self._inside:
            return self._written
        function = unwrap(getattr(self._function, "func", self._function))
        module = sys.modules.get(getattr(function, "__module__", ""))
        names = getattr(function, "__globals__", vars(module) if module else {})
        holder = SimpleNamespace(__annotations__={"it": self._written})
        try:
            found = typing.get_type_hints(holder, names, include_extras=True)["it"]
        except Exception as error:
            if self._lenient:
                return Any
            raise Unfit(
                f"is annotated {self}, which cannot be read ({error}): define or import that at the top of "
                "the function's module"
            ) from None
        return Any if found is object else self._inside[found] if self._inside else found

    def store(self, value: object) -> Any:
        """As JSON values. A value that is in that form already, as from a form, is checked all the same."""
        kind = self.type
        if kind is Any or (kind is type(value) and kind in _PLAIN):
            return value
        if kind is type(value) and kind in _NOT_JSON and not _is_naive(value):
            return as_json(value)
        if isinstance(value, str) and kind in _INSTANTS:
            # People leave out the seconds, which msgspec requires.
            with suppress(ValueError):
                value = instant("", value)
        if isinstance(value, str) and kind in _LENGTHS:
            with suppress(ValueError):
                value = value if (seconds := duration("", value)) is None else timedelta(seconds=seconds)
        try:
            given = as_json(value)
        except (ValueError, TypeError, RecursionError) as error:
            raise _unfit(error, value, self) from None
        typed = self.load(given)
        if kind in _INSTANTS and _is_naive(typed):
            raise Unfit(f"is {typed.isoformat()}, a naive datetime: give it a time zone, as with tzinfo=UTC")
        stored = as_json(typed)
        if stored != given and (unknown := next(_lost_fields(given, stored), None)):
            raise Unfit(f"has the field {unknown!r:.60}, which {self} has not: leave it out")
        if self._has_untyped_parts and _kept(typed) != _kept(self.load(_kept(value))):
            raise Unfit(f"is {_shown(value)}, which would come back with text in it: annotate what it holds")
        return stored

    def load(self, stored: object) -> Any:
        kind = self.type
        if kind is Any or (kind is type(stored) and kind in _PLAIN):
            return stored
        try:
            return _msgspec().convert(stored, kind, str_keys=True, dec_hook=_from_json)
        except (ValueError, TypeError, NotImplementedError, RecursionError) as error:
            raise _unfit(error, stored, self) from None

    @cached_property
    def _has_untyped_parts(self) -> bool:
        return "AnyType" in repr(_msgspec().inspect.type_info(self.type))


def result_annotation(function: Callable[..., Any]) -> Annotation:
    inner = unwrap(getattr(function, "func", function))
    inner = getattr(inner, "function", getattr(inner, "__func__", inner))
    written = getattr(inner, "__annotations__", {}).get("return", Parameter.empty)
    return Annotation(inner, inner if isinstance(inner, type) else written, lenient=True)


def as_json(value: object) -> Any:
    return _msgspec().to_builtins(value, str_keys=True, enc_hook=_to_json)


_INSTANTS = (datetime, datetime | None)
_LENGTHS = (timedelta, timedelta | None)


@cache
def _msgspec() -> ModuleType:
    import msgspec
    import msgspec.inspect

    return msgspec


def _is_naive(value: object) -> bool:
    return isinstance(value, datetime) and value.utcoffset() is None


def _kept(value: object) -> Any:
    return _msgspec().to_builtins(value, str_keys=True, enc_hook=_to_json, builtin_types=_NOT_JSON)


def _to_json(value: Any) -> Any:
    if isinstance(value, PurePath | str):
        return "".join(str(value))
    if not hasattr(value, "model_dump_json"):
        raise TypeError(f"{type(value).__name__} cannot be stored as JSON")
    text = value.model_dump_json(by_alias=True, round_trip=True)
    # pydantic writes asterisks for a secret, and nothing for an excluded field.
    if dict(value.model_validate_json(text)) != dict(value):
        raise TypeError(f"{type(value).__name__} does not read its own JSON back as it was")
    return json.loads(text)


def _from_json(kind: Any, stored: Any) -> Any:
    if hasattr(kind, "model_validate_json"):
        return kind.model_validate_json(json.dumps(stored))
    if isinstance(kind, type) and issubclass(kind, PurePath):
        return kind(stored)
    raise NotImplementedError(f"{getattr(kind, '__name__', kind)} cannot be stored as JSON")


def _unfit(error: Exception, value: object, annotation: Annotation) -> Unfit:
    why = storable(" ".join(_reason(error).split()), 300)
    if not isinstance(error, ValueError) or "cannot be stored" in why:
        return Unfit(f"is {_shown(value)} ({why}): pass an id instead, or a dataclass")
    example = next((f", as in {each}" for name, each in _EXAMPLES.items() if name in why), "")
    choices = getattr(annotation.type, "__members__", {}).values()
    example += f", one of {', '.join(repr(each.value) for each in choices):.200}" if choices else ""
    return Unfit(f"is {_shown(value)} ({why}): give {annotation}{example}")


def _reason(error: Exception) -> str:
    """pydantic's own text has a paragraph and a link for each field."""
    cause = error.__cause__ or error
    if not callable(errors := getattr(cause, "errors", None)):
        return str(error)
    faults = (": ".join(filter(None, (".".join(map(str, each["loc"])), each["msg"]))) for each in errors())
    return str(error).replace(str(cause), "; ".join(faults))


def _shown(value: object) -> str:
    try:
        return storable(repr(value), 80)
    except RecursionError:
        return "nested too deep"


def _lost_fields(given: Any, stored: Any) -> Iterator[str]:
    if isinstance(given, dict) and isinstance(stored, dict):
        for name, part in given.items():
            if name in stored:
                yield from _lost_fields(part, stored[name])
            elif name.isidentifier():
                yield name
    elif isinstance(given, list | tuple) and isinstance(stored, list | tuple):
        for pair in zip(given, stored, strict=False):
            yield from _lost_fields(*pair)
