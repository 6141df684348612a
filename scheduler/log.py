"""The scheduler's log follows the host's: structlog if that has been configured, and else `logging`."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from .secrecy import hide_within, likeness, without_secrets

_standard = logging.getLogger(__package__)
_CARRIERS = {"apprise", "httpcore", "httpx", "oauthlib", "requests_oauthlib", "urllib3"}
_withheld: ContextVar[list[logging.LogRecord] | None] = ContextVar("withheld", default=None)


def _structured() -> Any:
    structlog = sys.modules.get("structlog")
    return structlog.get_logger(__package__).bind() if structlog and structlog.is_configured() else None


def _at(name: str, level: int) -> Callable[..., None]:
    def write(event: str, **details: Any) -> None:
        # A log that cannot be written, such as a closed pipe, must cost no tick and no verdict.
        with suppress(BaseException):
            if logger := _structured():
                if _takes(logger, level):
                    # By default structlog's renderers show an exception's local variables.
                    getattr(logger, name)(event, **_told(details, likeness))
            elif _standard.isEnabledFor(level):
                _write_standard(level, event, _told(details, without_secrets))

    return write


def _told(details: dict[str, Any], safe: Callable[[BaseException], BaseException]) -> dict[str, Any]:
    error = details.pop("exc_info", None)
    told: dict[str, Any] = hide_within(details)
    if isinstance(error, BaseException):
        # An error that cannot be printed must not cost the line.
        with suppress(BaseException):
            told["exc_info"] = safe(error)
    return told


def _write_standard(level: int, event: str, details: dict[str, Any]) -> None:
    """Error trackers group by the message's template, so that has the event and the job, and no id."""
    error, _ = details.pop("exc_info", None), details.pop("exception", None)
    fields = (
        f"job={value!r}".replace("%", "%%") if key == "job" else f"{key}=%r" for key, value in details.items()
    )
    values = [value for key, value in details.items() if key != "job"]
    template = " ".join([event, *fields])
    _standard.log(
        level,
        template if values else template % (),
        *values,
        exc_info=None if error is None else (type(error), error, error.__traceback__),
        extra={"event": event, "details": details},
        stacklevel=3,
    )


class _Log:
    debug, info = staticmethod(_at("debug", logging.DEBUG)), staticmethod(_at("info", logging.INFO))
    warning, error = staticmethod(_at("warning", logging.WARNING)), staticmethod(_at("error", logging.ERROR))
    critical = staticmethod(_at("critical", logging.CRITICAL))


log = _Log()


def debug_is_on() -> bool:
    return _takes(_structured() or _standard, logging.DEBUG)


def _takes(logger: Any, level: int) -> bool:
    enabled = getattr(logger, "is_enabled_for", None) or getattr(logger, "isEnabledFor", None)
    return enabled is None or bool(enabled(level))


@contextmanager
def carriers_muted() -> Iterator[list[logging.LogRecord]]:
    """The libraries that carry an alert log its address. Their lines about the host's own requests stay.

    Yields the lines that are withheld. Import the library first, so that its loggers exist.
    """
    for name, logger in _standard.manager.loggerDict.copy().items():
        if name.partition(".")[0] in _CARRIERS and isinstance(logger, logging.Logger):
            logger.addFilter(_not_ours)
    lines: list[logging.LogRecord] = []
    token = _withheld.set(lines)
    try:
        yield lines
    finally:
        _withheld.reset(token)


def _not_ours(record: logging.LogRecord) -> bool:
    if (lines := _withheld.get()) is not None:
        lines.append(record)
    return lines is None
