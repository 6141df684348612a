"""The scheduler's logger. The host configures structlog."""

import structlog

log = structlog.get_logger("scheduler")
