"""Time zones by name, in any letter case."""

from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from scheduler.errors import InvalidSchedule


def find_zone(name: str) -> ZoneInfo:
    """The IANA zone of this name. Its `key` is the proper spelling."""
    typed = "_".join(str(name).lower().split())
    names = _names()
    if typed in names:
        return ZoneInfo(names[typed])
    spellings = names | {key.rpartition("/")[2]: proper for key, proper in names.items()}
    close = get_close_matches(typed[:80], spellings, n=1, cutoff=0.8)
    advice = f"; did you mean {spellings[close[0]]!r}?" if close else ": use a name such as 'Europe/Paris'"
    raise InvalidSchedule("timezone", f"unknown time zone {str(name)[:80]!r}{advice}")


@cache
def _names() -> dict[str, str]:
    return {name.lower(): name for name in (files("tzdata") / "zones").read_text().split()}
