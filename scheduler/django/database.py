"""The project's database, which Django's test runner swaps for another after everything is imported."""

import sys
import threading
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db import connections

from ..database import Database
from .address import address_of
from .connection import BorrowedDatabase


class ProjectDatabase:
    """Passes for a `Database`. In tests that is Django's connection, so nothing outlasts a test."""

    __class__ = property(lambda _: Database)

    def __init__(self, alias: str, fault: str | None) -> None:
        """With a `fault` in the settings, it refuses every use."""
        self._alias, self._fault, self._name = alias, fault, connections.settings[alias]["NAME"]
        self._borrowed, self._guard = BorrowedDatabase(alias), threading.Lock()
        self._own: Database | None = None

    @property
    def name(self) -> object:
        if self._fault:
            raise ImproperlyConfigured(self._fault)
        return connections.settings[self._alias]["NAME"]

    @property
    def in_tests(self) -> bool:
        runner = getattr(sys.modules.get("django.test.utils"), "_TestState", None)
        return self.name != self._name or hasattr(runner, "saved_data")

    @property
    def is_borrowed(self) -> bool:
        return self.in_tests or (name := str(self.name)) == ":memory:" or "mode=memory" in name

    def own(self) -> Database:
        """Raises `UnusableDatabase` if it cannot have connections of its own."""
        if not self._own:
            with self._guard:
                self._own = self._own or Database(address_of(connections[self._alias]))
        return self._own

    def __getattr__(self, name: str) -> Any:
        return getattr(self._borrowed if self.is_borrowed else self.own(), name)
