"""The zone in which an operator reads times: the one they chose, or else their browser's, or else UTC."""

from contextlib import suppress
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from starlette.requests import Request

from ..cron.zones import find_zone
from ..errors import InvalidSchedule

CHOSEN, BROWSERS = "scheduler_zone", "scheduler_browser_zone"
"""Cookies. The page's script writes the second."""
REMEMBERED = 365 * 86_400


def zone_of(request: Request) -> ZoneInfo:
    return zone_in(request, CHOSEN) or zone_in(request, BROWSERS) or ZoneInfo("UTC")


def zone_in(request: Request, cookie: str) -> ZoneInfo | None:
    if name := request.cookies.get(cookie):
        with suppress(InvalidSchedule):
            return find_zone(unquote(name))
    return None
