"""A forked child must neither use its parent's connections and tasks nor, by dropping them, close them."""

import os
import weakref
from typing import Protocol


class Inheritable(Protocol):
    def _after_fork(self) -> object:
        """Start afresh, and return what was the parent's."""


_minded: weakref.WeakSet[Inheritable] = weakref.WeakSet()
_parents: list[object] = []


def reset_in_children(part: Inheritable) -> None:
    _minded.add(part)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _parents.extend([part._after_fork() for part in _minded]))
