"""Gives a piece of work a Sentry scope of its own, as Sentry's integrations give each request."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from .secrecy import hide_within

_NO_SENTRY = nullcontext()


def own_scope(**tags: object) -> AbstractContextManager[None]:
    """The user, tags and breadcrumbs that are set inside stay inside. Sentry is never imported for this."""
    isolate = getattr(sys.modules.get("sentry_sdk"), "isolation_scope", None)
    return _isolated(isolate, tags) if isolate else _NO_SENTRY


@contextmanager
def _isolated(isolate: Any, tags: dict[str, object]) -> Iterator[None]:
    with isolate() as scope:
        scope.clear_breadcrumbs()
        scope.set_tags(tags)
        scope.add_event_processor(hide_in_event)
        yield


def hide_in_event(event: Any, _: object) -> Any:
    """Only in the parts that carry text: elsewhere an event has ids, which Sentry needs as they are."""
    parts = ("exception", "threads", "message", "logentry", "breadcrumbs", "extra")
    return event | {name: hide_within(event[name]) for name in parts if name in event}
