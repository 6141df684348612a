"""A session's length as people type it."""

import re
from decimal import Decimal

_CLOCK = re.compile(r"([0-9]{1,3}):([0-5][0-9])(?::00)?(?: ?h)?")
_WORDS = re.compile(
    r"(?:([0-9]{1,3}(?:[.,][0-9]{1,2})?) ?(?:h|hrs?|hours?))? ?(?:([0-9]{1,9}) ?(?:m|mins?|minutes?)?)?"
)


def in_minutes(value: object) -> object:
    """Of `90`, `1:30`, `1h30`, `1.5 hours` or `90 min`. What is not text stays as it is."""
    if not isinstance(value, str):
        return value
    text = " ".join(value.lower().split())
    if text and (found := _CLOCK.fullmatch(text) or _WORDS.fullmatch(text)):
        minutes = Decimal((found[1] or "0").replace(",", ".")) * 60 + int(found[2] or 0)
        if minutes == int(minutes):
            return int(minutes)
    raise ValueError("write whole minutes, as in 90, or hours and minutes, as in 1:30")
