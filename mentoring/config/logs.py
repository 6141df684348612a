"""One log on standard error for us, the scheduler and uvicorn: JSON, or readable in a terminal."""

import logging
import re
import sys
from collections.abc import Callable
from typing import Any

import structlog
from structlog.typing import EventDict, Processor

from mentoring.settings import Settings
from scheduler.cli.output import printable
from scheduler.secrecy import hide_within, keep_address_secret, keep_secret

log = structlog.get_logger("mentoring")

_LINK_SEGMENT = re.compile(r"[^/]{20,}")


def configure_logging(settings: Settings) -> None:
    keep_secret(settings.admin_token, settings.watchdog_token, settings.secret_key, settings.smtp_password)
    for address in filter(None, (settings.alert_url, settings.ping_url)):
        keep_address_secret(address)
    terminal = sys.stderr.isatty()
    readable = settings.log_format == "console" or (settings.log_format == "auto" and terminal)
    common: list[Processor] = [
        structlog.stdlib.add_log_level,
        structlog.stdlib.add_logger_name,
        structlog.processors.TimeStamper("%H:%M:%S" if readable else "iso"),
        structlog.contextvars.merge_contextvars,
        # As plain text: structlog's richer tracebacks show local variables.
        structlog.processors.format_exc_info,
    ]
    render: list[Processor] = (
        [_make_printable, structlog.dev.ConsoleRenderer(colors=terminal, sort_keys=False, pad_event_to=24)]
        if readable
        else [structlog.processors.JSONRenderer(default=str)]
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            pass_foreign_args=True,
            foreign_pre_chain=[_describe_request, *common],
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                _hide,
                *render,
            ],
        )
    )
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    logging.basicConfig(handlers=[handler], level=level, force=True)
    logging.captureWarnings(True)
    for name in ("uvicorn", "uvicorn.error", "uvicorn.access"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [], True
        logger.setLevel(level)
    # Below warnings these repeat our own lines, or show bound values and the addresses that jobs request.
    for name in (
        "aiosqlite",
        "alembic",
        "apscheduler",
        "apprise",
        "asyncio",
        "filelock",
        "httpcore",
        "httpx",
        "urllib3",
    ):
        logging.getLogger(name).setLevel(max(level, logging.WARNING))
    structlog.configure(
        processors=[*common, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )


def _describe_request(_: Any, __: str, event: EventDict) -> EventDict:
    """Turn uvicorn's access line into fields, without the parts of an address that may be a key to it."""
    arguments = event.pop("positional_args", ())
    if event["_record"].name != "uvicorn.access":
        return event
    client, method, target, _, status = arguments
    path = _LINK_SEGMENT.sub("…", target.partition("?")[0])
    return {
        **event,
        "event": "http.request",
        "method": method,
        "path": path,
        "status": status,
        "client": client,
    }


def _hide(_: Any, __: str, event: EventDict) -> EventDict:
    """The scheduler hides secrets in its own lines. This does the same for everyone else's."""
    hidden: EventDict = hide_within(dict(event))
    return hidden


def _make_printable(_: Any, __: str, event: EventDict) -> EventDict:
    stack = event.pop("exception", None)
    event = _map_text(event, printable)
    return {**event, "exception": "\n".join(map(printable, stack.split("\n")))} if stack else event


def _map_text(event: EventDict, change: Callable[[str], str]) -> EventDict:
    return {name: change(value) if isinstance(value, str) else value for name, value in event.items()}
