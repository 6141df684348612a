"""The scheduler's log follows the host's: structlog if that has been configured, and else `logging`."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_standard = logging.getLogger(__package__)


def _structured() -> Any:
    structlog = sys.modules.get("structlog")
    return structlog.get_logger(__package__) if structlog and structlog.is_configured() else None


def _at(name: str, level: int) -> Callable[..., None]:
    def write(event: str, **details: Any) -> None:
        # A log that cannot be written, such as a closed pipe, must cost no tick and no verdict.
        with suppress(BaseException):
            if logger := _structured():
                getattr(logger, name)(event, **details)
            elif _standard.isEnabledFor(level):
                error, stack = details.pop("exc_info", None), details.pop("exception", None)
                line = " ".join([event, *(f"{key}={value!r}" for key, value in details.items())])
                extra = {"event": event, "details": details}
                _standard.log(
                    level,
                    f"{line}\n{stack.rstrip()}" if stack else line,
                    exc_info=error or None,
                    extra=extra,
                    stacklevel=2,
                )

    return write


class _Log:
    debug, info = staticmethod(_at("debug", logging.DEBUG)), staticmethod(_at("info", logging.INFO))
    warning, error = staticmethod(_at("warning", logging.WARNING)), staticmethod(_at("error", logging.ERROR))
    critical = staticmethod(_at("critical", logging.CRITICAL))


log = _Log()


def debug_is_on() -> bool:
    logger = structured.bind() if (structured := _structured()) else _standard
    enabled = getattr(logger, "is_enabled_for", None) or getattr(logger, "isEnabledFor", None)
    return enabled is None or bool(enabled(logging.DEBUG))
