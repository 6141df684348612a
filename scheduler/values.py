"""Checks what callers hand in. A refusal names the field, the value and the fix."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from .conversion import as_json
from .errors import InvalidArgument, storable

Duration = float | timedelta

LONGEST = 100 * 365 * 86_400
"""Seconds. Any duration up to this can be added to an instant."""
MAX_KEY = 200
MAX_JSON = 65_536
MAX_RESULT = 1_048_576
MAX_DEPTH = 100

_JSON = (dict, list, tuple, str, int, float)
_encode_args = json.JSONEncoder(allow_nan=False).encode


def seconds(field: str, duration: Duration, *, zero: bool = False) -> float:
    value = duration.total_seconds() if isinstance(duration, timedelta) else duration
    if not isinstance(value, int | float) or not 0 <= value <= LONGEST or not (value or zero):
        least = "from 0" if zero else "above 0"
        raise InvalidArgument(
            field, f"{field} is {duration!r:.80}: use seconds or a timedelta {least}, up to 100 years"
        )
    return float(value)


def instant(field: str, value: datetime) -> datetime:
    """In UTC."""
    if not isinstance(value, datetime):
        raise InvalidArgument(
            field, f"{field} is {value!r:.80}: use an aware datetime, as from datetime.now(UTC)"
        )
    if value.utcoffset() is None:
        raise InvalidArgument(
            field,
            f"{field} is {value.isoformat()}, a naive datetime: give it a time zone, as with tzinfo=UTC",
        )
    if not 1900 <= value.year <= 9000:
        raise InvalidArgument(field, f"{field} is {value.isoformat()}: use a year from 1900 to 9000")
    return value.astimezone(UTC)


def checked_key(key: str) -> str:
    if not isinstance(key, str) or not key or storable(key, MAX_KEY) != key:
        raise InvalidArgument("key", f"invalid key {str(key)[:80]!r}: use text of 1 to {MAX_KEY} characters")
    return key


def checked_name(field: str, name: str) -> str:
    """Of a job or a queue."""
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.:-]{0,199}", name):
        kind = "queue" if field.startswith("queue") else "job"
        raise InvalidArgument(
            field, f"invalid {kind} name {name!r:.80}: use up to 200 letters, digits and dashes, as in 'tidy'"
        )
    return name


def checked_queues(queues: Mapping[str, int]) -> dict[str, int]:
    if not isinstance(queues, Mapping) or not all(
        type(each) is int and each >= 0 for each in queues.values()
    ):
        raise InvalidArgument(
            "queues", f"queues is {queues!r:.80}: give each queue its slots, from 0, as in {{'crm': 8}}"
        )
    return {checked_name("queues", name): slots for name, slots in queues.items()}


def checked_priority(priority: int) -> int:
    if not isinstance(priority, int) or isinstance(priority, bool) or not -100 <= priority <= 100:
        raise InvalidArgument(
            "priority", f"priority is {priority!r:.80}: use a whole number from -100 to 100"
        )
    return int(priority)


def checked_rate(rate: str) -> tuple[int, float]:
    """So many starts in so many seconds."""
    found = re.fullmatch(
        r"(\d{1,7})/(s|sec|second|m|min|minute|h|hr|hour)", "".join(str(rate).lower().split())
    )
    if not found or not int(found[1]):
        raise InvalidArgument(
            "rate", f"rate is {rate!r:.80}: use starts from 1, as in '10/s', '30/m' or '500/h'"
        )
    return int(found[1]), {"s": 1.0, "m": 60.0, "h": 3600.0}[found[2][0]]


def encode_args(args: Mapping[str, Any] | None, field: str = "args", name: str = "args") -> str | None:
    if args is None or args == {}:
        return None
    try:
        text = _encode_args(plain := {**args})
    except (TypeError, ValueError) as error:
        fix = (
            "annotate the parameter with its type, or pass an id"
            if "serializable" in str(error)
            else "use JSON values"
        )
        raise InvalidArgument(
            field, f"{name} cannot be stored as a mapping of JSON values ({error}): {fix}"
        ) from None
    except RecursionError:
        text = ""
    if len(text) > MAX_JSON:
        raise InvalidArgument(
            field, f"{name} would take {len(text)} bytes, over {MAX_JSON}: pass an id instead"
        )
    if not text or too_deep(plain, text):
        raise InvalidArgument(
            field, f"{name} would be nested over {MAX_DEPTH} deep: flatten that, or pass an id"
        )
    return text


def encode_result(value: object) -> str:
    """Raises a `ValueError` that says why it cannot be kept."""
    try:
        try:
            text = _encode_args(value) if isinstance(value, _JSON) else ""
        except TypeError:
            text = ""
        text = text or _encode_args(value := as_json(dict(value) if isinstance(value, Mapping) else value))
    except Exception as error:
        raise ValueError(f"{error}; return an id instead") from None
    if len(text) > MAX_RESULT:
        raise ValueError(f"it takes {len(text)} bytes, over {MAX_RESULT}; return counts or an id instead")
    if too_deep(value, text):
        raise ValueError(f"it is nested over {MAX_DEPTH} deep; return counts or an id instead")
    return text


def same_args(one: str | None, other: str | None) -> bool:
    """Whatever the order of their keys."""
    try:
        return (
            one == other
            or len({json.dumps(json.loads(each or "{}"), sort_keys=True) for each in (one, other)}) == 1
        )
    except (ValueError, RecursionError):
        return False


def too_deep(value: object, text: str, limit: int = MAX_DEPTH) -> bool:
    """`text` is the value as JSON. Whatever copies or prints a value recurses through it."""
    if len(text) < 2 * limit:
        return False
    level: list[Any] = [value]
    for _ in range(limit):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for part in inside for each in part if isinstance(each, dict | list | tuple)]
    return bool(level)
