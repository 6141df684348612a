"""Time zones by name, in any letter case, and when their offsets change."""

import re
from datetime import datetime, timedelta
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from ..errors import InvalidSchedule

_PROBE = timedelta(days=3)
"""No zone changes its offset twice within this."""


def find_zone(name: str) -> ZoneInfo:
    """The IANA zone of this name. Its `key` is the proper spelling."""
    typed = "_".join(str(name).lower().split())
    names = _names()
    if typed in names:
        return ZoneInfo(names[typed])
    spellings = names | {key.rpartition("/")[2]: proper for key, proper in names.items()}
    # EST and its like are zones too, but keep one offset all year, which is seldom what is meant.
    spellings = {key: proper for key, proper in spellings.items() if "/" in proper or proper == "UTC"}
    close = get_close_matches(typed[:80], spellings, n=1, cutoff=0.8)
    advice = f"; did you mean {spellings[close[0]]!r}?" if close else ": use a name such as 'Europe/Paris'"
    if offset := re.fullmatch(r"(?:etc/)?(?:gmt|utc?)?_?([-+\N{MINUS SIGN}])_?(\d\d?)(?::?(\d\d))?", typed):
        advice = ": use a name such as 'Europe/Paris', which follows daylight saving"
        fixed = f"etc/gmt{'-' if offset[1] == '+' else '+'}{int(offset[2])}"
        if fixed in names and not int(offset[3] or 0):
            advice += f", or {names[fixed]!r} for that fixed offset (such names reverse the sign)"
    raise InvalidSchedule("timezone", f"unknown time zone {str(name)[:80]!r}{advice}")


def offset_at(zone: ZoneInfo, instant: datetime) -> timedelta:
    return instant.astimezone(zone).utcoffset() or timedelta()


def offset_change(zone: ZoneInfo, low: datetime, end: datetime) -> datetime | None:
    """The first instant up to `end` at which the zone's offset is no longer that at `low`."""
    offset, end = offset_at(zone, low), end.replace(microsecond=0)
    while offset_at(zone, high := min(low + _PROBE, end)) == offset:
        if high == end:
            return None
        low = high
    while high - low > timedelta(seconds=1):
        middle = (low + (high - low) / 2).replace(microsecond=0)
        low, high = (middle, high) if offset_at(zone, middle) == offset else (low, middle)
    return high


@cache
def _names() -> dict[str, str]:
    return {name.lower(): name for name in (files("tzdata") / "zones").read_text().split()}
