"""The scheduler's logger. The host configures structlog."""

import logging
from collections.abc import Callable
from contextlib import suppress

import structlog

_logger = structlog.get_logger("scheduler")


def _at(level: str) -> Callable[..., None]:
    def write(event: str, **details: object) -> None:
        # A log that cannot be written, such as a closed pipe, must cost no tick and no verdict.
        with suppress(BaseException):
            getattr(_logger, level)(event, **details)

    return write


class _Log:
    def __init__(self) -> None:
        self.debug, self.info, self.warning, self.error = map(_at, ("debug", "info", "warning", "error"))


log = _Log()


def debug_is_on() -> bool:
    """Only if the host has asked for it: left unconfigured, structlog writes every level."""
    logger = _logger.bind()
    enabled = getattr(logger, "is_enabled_for", None) or getattr(logger, "isEnabledFor", None)
    return structlog.is_configured() and (enabled is None or bool(enabled(logging.DEBUG)))
