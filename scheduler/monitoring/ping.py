"""Tells a hosted dead man's switch that the scheduler is alive."""

import asyncio
from urllib.parse import urlsplit

from ..engine.containment import Call
from ..errors import InvalidSchedule

PATIENCE = 10.0
"""Real seconds."""


def check_url(url: str) -> None:
    """The refusal leaves the address out, since whoever has it can silence the alarm."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except (ValueError, TypeError, AttributeError):
        usable = False
    if not usable or parts.username or len(url.split()) > 1:
        raise InvalidSchedule(
            "ping_url", "ping_url cannot be read: use a whole address without a login, as in https://host/id"
        )


async def ping(url: str) -> str | None:
    """Why it failed, if it did."""
    try:
        # A socket's timeout would bound neither a DNS look-up nor a server that drips bytes.
        async with asyncio.timeout(PATIENCE):
            await Call().make(_request, url, is_async=False)
    except TimeoutError:
        return f"no answer within {PATIENCE:g} s"
    except Exception as error:
        return str(error) if isinstance(error, OSError) else type(error).__name__
    return None


def _request(url: str) -> None:
    from urllib.request import Request, urlopen

    # Some services turn away urllib's own user agent.
    urlopen(Request(url, headers={"User-Agent": "everytick"}), timeout=PATIENCE).close()
