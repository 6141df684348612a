"""Names by which processes tell whether they have the same service, check or channel."""

import hashlib
import inspect
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def by_duty(kind: str, parts: Iterable[T], name_of: Callable[[T], str]) -> dict[str, T]:
    """Those of one name are numbered in their order."""
    named: dict[str, T] = {}
    for part in parts:
        name = first = f"{kind} {name_of(part)}"
        count = 1
        while name in named:
            name = f"{first} #{(count := count + 1)}"
        named[name] = part
    return named


def code_name(code: Any) -> str:
    """The module and name of a function, or of an object's class."""
    if isinstance(code, partial):
        return code_name(code.func)
    if inspect.ismethod(code):
        return f"{code_name(code.__self__)}.{code.__name__}"
    code = code if hasattr(code, "__qualname__") else type(code)
    module = code.__module__
    # A script is the same program whether it is run or a server imports it.
    if module in ("__main__", "__mp_main__"):
        main = sys.modules[module]
        spec, file = getattr(main, "__spec__", None), getattr(main, "__file__", module)
        module = spec.name if spec else Path(file).stem
    return f"{module}.{code.__qualname__}"


def texts_of(code: Any) -> list[str]:
    """The texts and paths that it was set up with, such as an address."""
    if isinstance(code, partial):
        values = [*texts_of(code.func), *code.args, *code.keywords.values()]
    elif inspect.isfunction(code):
        values = []
        for cell in code.__closure__ or ():
            with suppress(ValueError):  # A variable that has no value yet.
                values.append(cell.cell_contents)
    else:
        values = [*getattr(getattr(code, "__self__", code), "__dict__", {}).values()]
    return [str(value) for value in values if isinstance(value, str | os.PathLike)]


def digest(*texts: str) -> str:
    """They may be secrets, and a duty's name is stored and shown."""
    return hashlib.sha256(repr(texts).encode()).hexdigest()[:8]
