"""Imports a program for the sake of one of its functions, without running it a second time."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import Unrecoverable
from .servers import only_importing

_importer: "Importer | None" = None


class _Enough(BaseException):
    """The script has declared the function, and is about to do its own work."""


class Importer:
    _wanted = ""
    _script: ModuleType | None = None

    def __init__(self, script: str | None, package: str | None) -> None:
        self._path, self._package = script, package

    @contextmanager
    def importing(self) -> Iterator[None]:
        global _importer
        _importer = self
        try:
            with only_importing():
                yield
        finally:
            _importer = None

    def find(self, place: str) -> Any:
        module, _, name = place.partition(":")
        self._wanted = name.partition(".")[0] if module == "__main__" else ""
        found = self._main() if module == "__main__" else import_module(module)
        try:
            return reduce(getattr, name.split("."), found)
        except AttributeError:
            raise Unrecoverable(
                f"importing {module} does not define {name}: declare an isolated job at the top of "
                "its module, "
                "outside `if __name__ == '__main__'`"
            ) from None

    def _main(self) -> ModuleType:
        """Under the name that `multiprocessing` uses, so that the script's own guard holds."""
        if not self._script:
            script = self._script = sys.modules["__main__"] = sys.modules["__mp_main__"] = ModuleType(
                "__mp_main__"
            )
            script.__file__, script.__package__ = self._path, self._package
            with suppress(_Enough):
                exec(compile(Path(str(self._path)).read_bytes(), str(self._path), "exec"), vars(script))
        return self._script


def end_a_scripts_import() -> None:
    """For whatever uses a scheduler. A script without a guard would go on to queue or serve again."""
    if _importer and _importer._script and hasattr(_importer._script, _importer._wanted):
        raise _Enough


def refuse_to_queue_on_import() -> None:
    if _importer:
        end_a_scripts_import()
        raise Unrecoverable(
            "the job's module queues a run when it is imported, and each isolated run imports it: move that "
            "call into a function, or under `if __name__ == '__main__'`"
        )
