"""Values as people type them into a form or a command."""

import json
import re
from datetime import datetime
from typing import Any

from .errors import InvalidArgument

_UNITS = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3_600),
    **dict.fromkeys(("d", "day", "days"), 86_400),
    **dict.fromkeys(("w", "wk", "week", "weeks"), 604_800),
}
CLOCK = "1:30 (hours and minutes)"
_PART = r"([0-9]{1,12}(?:\.[0-9]{1,6})?) ?([a-z]*)"


def duration(field: str, text: str | None) -> float | None:
    """Seconds, from `900`, `90m`, `1h 30min`, `1:30` (hours and minutes) or `2 weeks`.

    None if it is blank.
    """
    if not (line := " ".join((text or "").lower().split())):
        return None
    plain = re.sub(r"^(every|in) |,? and |, ", " ", line)
    if clock := re.fullmatch(r" ?([0-9]{1,6}):([0-5][0-9])(?::([0-5][0-9]))?(?: ?h)?", plain):
        plain = "{}h {}m {}s".format(*clock.groups("0"))
    parts = re.findall(_PART, plain[:100])
    units = [unit for _, unit in parts]
    if (
        not parts
        or re.sub(_PART, "", plain).strip()
        or not set(units) <= _UNITS.keys()
        or ("" in units and units[1:])
    ):
        raise InvalidArgument(
            field,
            f"{field} is {line[:80]!r}: use seconds, or write it as in 90m, 2 weeks or {CLOCK}",
        )
    if (total := sum(float(count) * _UNITS[unit] for count, unit in parts)) > 100 * 365 * _UNITS["d"]:
        raise InvalidArgument(field, f"{field} is {line[:80]!r}: use at most 100 years")
    return total


def instant(field: str, text: str) -> datetime:
    try:
        found = datetime.fromisoformat(re.sub(r" ?(UTC|Z)$", "Z", " ".join(text.upper().split())))
    except ValueError:
        raise InvalidArgument(
            field, f"{field} {text[:80]!r} is not a time: write it as in 2026-03-06T05:55:00Z"
        ) from None
    if found.tzinfo is None:
        raise InvalidArgument(
            field, f"{field} {text[:80]!r} has no offset: write it as in {found.isoformat()}Z"
        )
    return found


def arguments(field: str, text: str | None) -> dict[str, Any]:
    line, example = (text or "").lstrip("\ufeff").strip(), 'write a JSON object, as in {"order": 7}'
    try:
        found = json.loads(line or "{}")
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, ValueError) else "it is nested too deep"
        raise InvalidArgument(field, f"{field} is {line[:80]!r} ({cause}): {example}") from None
    if not isinstance(found, dict):
        raise InvalidArgument(field, f"{field} is {line[:80]!r}: {example}")
    return found
