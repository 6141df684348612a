"""Times and lengths as people and spreadsheets write them."""

import re
from calendar import month_name
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

from mentoring.domain.bookings import LONGEST, MINUTE
from mentoring.domain.fields import YEARS
from mentoring.importing.workbooks import written_out
from mentoring.importing.zones import zone_name

_EXAMPLE = "write it as in 2027-03-04 15:00"
_MOMENT = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?P<date>.+?)(?:,? at |,? |(?<=\d)t)"
    r"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?|(?= ?[ap]\.?m))"
    r"(?: ?(?P<half>[ap])\.?m\b\.?| ?h\b| uhr)?"
    r" ?(?:(?:utc|gmt)?(?P<offset>[-+]\d\d?(?::?\d\d)?)|(?P<utc>z|utc|gmt)|(?P<zone>[a-z]+/\S+|[a-z]{3,4}))?"
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)\.?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|(?<!-)\d\d)")
_NAMED = (
    re.compile(
        r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<month>[a-z]{3,9})\.?,?[- /]?(?P<year>\d{4}|\d\d)"
    ),
    re.compile(r"(?P<month>[a-z]{3,9})\.?[- ](?P<day>\d\d?)(?:st|nd|rd|th)?,?[- ](?P<year>\d{4})"),
)
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_EXCELS_DAY_0 = date(1899, 12, 30)
_LENGTH = re.compile(
    r"(?:(?P<hours>\d+(?:[.,]\d+)?) ?(?:h|hrs?|hours?))? ?"
    r"(?:(?P<minutes>\d+)(?:[.,]0{1,2})? ?(?:m|mins?|minutes?)?)?"
)


class Times:
    """Reads the cells of one column. Dates that can be read one way only settle the others."""

    def __init__(self, column: list[str], dates: str | None, unit: str = "") -> None:
        self._chosen, self._unit = dates, "" if re.search("(?i)yy|local", unit) else unit
        self._orders = {dates} if dates else set()
        for text in () if dates else set(column):
            if (parts := _YEAR_LAST.search(text[:100])) and not _YEAR_FIRST.match(text):
                first, second = int(parts[1]), int(parts[3])
                if min(first, second) <= 12 < max(first, second) <= 31:
                    self._orders.add("day-first" if first > 12 else "month-first")

    def read(self, text: str) -> datetime:
        """It has a zone only if the cell or its heading gives one."""
        if _SERIAL.fullmatch(text):
            if text.isdecimal():
                raise ValueError(f"it is a day without a time; {_EXAMPLE}")
            minutes = round(Decimal(text.replace(",", ".")) * 24 * 60)
            text = f"{_EXCELS_DAY_0 + timedelta(minutes // 1440)} {minutes % 1440 // 60}:{minutes % 60:02}"
        parts = _MOMENT.fullmatch(text[:100].lower())
        if parts and self._unit and not any(parts.group("offset", "utc", "zone")):
            parts = _MOMENT.fullmatch(f"{text} {self._unit}".lower())
        if not parts:
            raise ValueError(f"it is no date with a time; {_EXAMPLE}")
        year, month, day = self._date(parts["date"])
        hour = int(parts["hour"])
        if parts["half"] and 1 <= hour <= 12:
            hour = hour % 12 + (12 if parts["half"] == "p" else 0)
        elif parts["half"] == "a" and hour > 12:
            raise ValueError(f"there is no such time; {_EXAMPLE}")
        if year not in YEARS:
            raise ValueError(f"use a year from {YEARS[0]} to {YEARS[-1]}")
        clock, zone = (hour, int(parts["minute"] or 0), int(parts["second"] or 0)), _zone(parts)
        try:
            return datetime(year, month, day, *clock, tzinfo=zone)
        except ValueError:
            raise ValueError(f"there is no such date or time; {_EXAMPLE}") from None

    def _date(self, text: str) -> tuple[int, int, int]:
        if (parts := _YEAR_FIRST.fullmatch(text)) and (parts[2] or len(text) == 8):
            return int(parts[1]), int(parts[3]), int(parts[4])
        if parts := _YEAR_LAST.fullmatch(text):
            first, second = int(parts[1]), int(parts[3])
            month, day = (second, first) if self._day_first(first, second, parts[2]) else (first, second)
            return _year(parts[4]), month, day
        for parts in filter(None, (pattern.fullmatch(text) for pattern in _NAMED)):
            for month, name in enumerate(month_name):
                if name.lower().startswith(parts["month"]):
                    return _year(parts["year"]), month, int(parts["day"])
        raise ValueError(f"its date cannot be read; {_EXAMPLE}")

    def _day_first(self, first: int, second: int, separator: str) -> bool:
        if max(first, second) > 12:
            order = "day-first" if first > 12 else "month-first"
            if self._chosen not in (None, order) and min(first, second) <= 12:
                raise ValueError(f"it is not {self._chosen}, as --dates says; mend the one or the other")
            return order == "day-first"
        if len(self._orders) == 1:
            return "day-first" in self._orders
        # Nowhere does the month come first in a date with dots.
        if first == second or not first * second or (separator == "." and not self._orders):
            return True
        cause = "the column has dates of both orders" if self._orders else "no date in the column settles it"
        raise ValueError(
            f"it could be {first} {month_name[second]} or {second} {month_name[first]}, and {cause}; say "
            "--dates day-first or --dates month-first"
        )


def _year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) == 2 else 0)


def _zone(parts: re.Match[str]) -> timezone | ZoneInfo | None:
    if offset := re.fullmatch(r"([-+])(\d\d?):?(\d\d)?", parts["offset"] or ""):
        hours, minutes = int(offset[2]), int(offset[3] or 0)
        if hours > 14 or minutes > 59:
            raise ValueError("there is no such offset from UTC; write it as in +01:00")
        return timezone(int(f"{offset[1]}1") * timedelta(hours=hours, minutes=minutes))
    if name := parts["zone"]:
        if "/" not in name:
            raise ValueError(f"{name.upper()} can mean several zones; use an offset, or the timezone column")
        return ZoneInfo(zone_name(name))
    return UTC if parts["utc"] else None


def instant(local: datetime) -> datetime:
    """In UTC. A time that daylight saving skips or repeats is refused."""
    early, late = local.astimezone(UTC), local.replace(fold=1).astimezone(UTC)
    if early > late:
        raise ValueError(f"the clocks skip this time in {local.tzinfo}, for daylight saving; use another")
    if early < late:
        ways = " or ".join(local.replace(fold=fold).isoformat(" ", "minutes") for fold in (0, 1))
        raise ValueError(f"this time comes twice in {local.tzinfo}, as daylight saving ends; write {ways}")
    return early


def length(text: str, unit: str = "") -> int:
    """Minutes, from `90`, `90 min`, `1.5 h` or `1:30`."""
    text = written_out(text)[:40].lower()
    if unit.lower().startswith("h") and re.fullmatch(r"[\d.,]+", text):
        text += " h"
    minutes = Decimal(0)
    if parts := re.fullmatch(r"(\d+):([0-5]\d)(?::00)?", text):
        minutes = Decimal(int(parts[1]) * 60 + int(parts[2]))
    elif parts := _LENGTH.fullmatch(text):
        minutes = Decimal((parts["hours"] or "0").replace(",", ".")) * 60 + int(parts["minutes"] or 0)
    if not 1 <= minutes <= LONGEST // MINUTE or minutes % 1:
        raise ValueError(f"use a whole number of minutes from 1 to {LONGEST // MINUTE}")
    return int(minutes)
