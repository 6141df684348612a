"""Time zones as Windows and Outlook name them."""

import re
from contextlib import suppress
from functools import cache
from importlib.resources import files

from babel.core import get_global

from scheduler import InvalidSchedule
from scheduler.cron.zones import find_zone

_LABEL = re.compile(r"\((?:utc|gmt) ?(?:[-+] ?\d\d?:\d\d)?\) ?(.+)")
# People write these all year round, so the fixed offsets that IANA has for some are an hour off in summer.
_ABBREVIATIONS = {
    "e[sd]?t": "America/New_York",
    "ct|cdt": "America/Chicago",
    "cst": "America/Chicago or Asia/Shanghai",
    "m[sd]?t": "America/Denver or America/Phoenix",
    "p[sd]?t": "America/Los_Angeles",
    "h[sd]t": "Pacific/Honolulu",
    "ak[sd]t": "America/Anchorage",
    "a[sd]t": "America/Halifax or Asia/Riyadh",
    "gmt": "Europe/London or UTC",
    "bst": "Europe/London",
    "cest|mes?z": "Europe/Paris or Europe/Berlin",
    "eest": "Europe/Athens or Europe/Helsinki",
    "west": "Europe/Lisbon",
    "msk": "Europe/Moscow",
    "ist": "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem",
    "jst": "Asia/Tokyo",
    "kst": "Asia/Seoul",
    "ae[sd]?t": "Australia/Sydney or Australia/Brisbane",
    "nz[sd]?t": "Pacific/Auckland",
    "[a-z]{1,3}[sd]t|(?![cewm]et)[a-z]{2}t": "Europe/Paris or America/New_York",
}


def zone_name(text: object) -> str:
    """The IANA name for `Europe/Paris`, `Romance Standard Time` or `(UTC+01:00) Brussels, Paris`."""
    typed = " ".join(str(text).lower().split())
    for abbreviation, zones in _ABBREVIATIONS.items():
        if re.fullmatch(abbreviation, typed):
            raise ValueError(
                f"the abbreviation {typed.upper()} names no one zone; use a name such as {zones}"
            )
    by_name, by_city = _windows_zones()
    label = _LABEL.fullmatch(typed)
    name = (label[1] if label else typed).removesuffix(" (us & canada)")
    name = re.sub(r"(?: standard| daylight| summer)? time\b", " standard time", name)
    if typed == "utc" or name == "coordinated universal standard time":
        return "UTC"
    if name in by_name:
        return by_name[name]
    if (city := name.removesuffix(" standard time")) in by_city:
        return by_city[city]
    if label:
        cities = re.split(r", ?| - ", name)
        if known := [by_city[city] for city in cities if city in by_city]:
            return known[0]
        with suppress(InvalidSchedule):
            return find_zone(name).key
    return find_zone(str(text)).key


@cache
def _windows_zones() -> tuple[dict[str, str], dict[str, str]]:
    data = files("tzdata") / "zoneinfo"
    current = re.findall(r"(?m)^\w\w\t\S+\t(\S+)", (data / "zone.tab").read_text("utf-8"))
    links = re.findall(r"(?m)^L (\S+) (\S+)", (data / "tzdata.zi").read_text("utf-8"))
    # Babel's data keeps the names of its first edition, such as Asia/Calcutta.
    renamed = {old: new for new, old in links if old not in current}
    by_name = {
        name.lower(): renamed.get(zone, zone) for name, zone in get_global("windows_zone_mapping").items()
    }
    return by_name, {zone.rpartition("/")[2].replace("_", " ").lower(): zone for zone in by_name.values()}
