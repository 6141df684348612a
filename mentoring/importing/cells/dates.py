"""Dates as people write them, and which of their numbers is the day."""

import re
from calendar import month_name
from collections.abc import Collection
from datetime import date
from functools import cache

from babel import Locale

from mentoring.domain.fields import YEARS
from mentoring.importing.wording import Ask

EXAMPLE = "write it as in 2027-03-04 15:00"
LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl")
DECADE = 10

_WEEKDAY = re.compile(r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |[^\d ,]+, |[^\d ,]+ (?=\d+\.? \D))")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
_NUMBERS = re.compile(r"(\d{4}|\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d?)(?:\.| ?[r\u0433]\.?)?")
_NAMED = (
    re.compile(
        r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?(?: de | of |[- /])?(?P<month>[^\W\d]{3,10})\.?,?"
        r"(?: de |[- /])?(?P<year>\d{4}|\d\d)"
    ),
    re.compile(r"(?P<month>[^\W\d]{3,10})\.?[- ](?P<day>\d\d?)(?:st|nd|rd|th)?,?[- ](?P<year>\d{4})"),
    re.compile(r"(?P<year>\d{4})[- ](?P<month>[^\W\d]{3,10})\.?[- ](?P<day>\d\d?)"),
)
_HEADINGS = {
    "year-first": r"(yy|jj|aa)\W?mm",
    "day-first": r"(dd?|tt|jj)\W?mm?\W?(yy|jj|aa)",
    "month-first": r"mm?\W?dd?\W?yy",
}

Readings = dict[str, tuple[int, int, int]]
"""Year, month and day, for each order in which a date's numbers make sense."""


class Dates:
    """Reads the dates of one column. Those that can be read in fewer ways settle the others."""

    def __init__(self, column: Collection[str], chosen: str | None, heading: str = "") -> None:
        said = [order for order, pattern in _HEADINGS.items() if re.search(pattern, heading, re.IGNORECASE)]
        self._chosen = chosen or (said[-1] if said else None)
        self._orders = set(_HEADINGS)
        cells = [each for text in column if (each := _readings(_WEEKDAY.sub("", text)))]
        for readings in cells:
            self._orders &= readings.keys()
        if cells and "year-first" in self._orders:
            # 02/04/27 and 28/04/27 are days of one month, not sessions 26 years apart.
            years = {order: [each[order][0] for each in cells] for order in self._orders}
            near = {order for order, found in years.items() if max(found) - min(found) <= DECADE}
            self._orders = near or self._orders

    def read(self, text: str) -> date:
        if not (numbers := self._numbers(text) or self._numbers(_WEEKDAY.sub("", text))):
            raise ValueError(f"its date cannot be read; {EXAMPLE}")
        year, month, day = numbers
        if year not in YEARS:
            raise ValueError(f"use a year from {YEARS[0]} to {YEARS[-1]}")
        try:
            return date(year, month, day)
        except ValueError:
            raise ValueError(f"there is no such date; {EXAMPLE}") from None

    def _numbers(self, text: str) -> tuple[int, int, int] | None:
        if parts := _COMPACT.fullmatch(text):
            return int(parts[1]), int(parts[2]), int(parts[3])
        if parts := _NUMBERS.fullmatch(text):
            if len(parts[1]) == 4:
                return int(parts[1]), int(parts[3]), int(parts[4])
            return self._settle(_readings(text), dotted=parts[2] == ".")
        for parts in filter(None, (pattern.fullmatch(text) for pattern in _NAMED)):
            if len(months := {month for name, month in _months() if name.startswith(parts["month"])}) == 1:
                return _year(parts["year"]), months.pop(), int(parts["day"])
        return None

    def _settle(self, readings: Readings, *, dotted: bool) -> tuple[int, int, int]:
        if not readings:
            raise ValueError(f"there is no such date; {EXAMPLE}")
        if self._chosen:
            if self._chosen not in readings:
                order = self._chosen.replace("-", " ")
                raise ValueError(
                    f"the dates are said to have the {order}, and this has not; mend one of the two"
                )
            return readings[self._chosen]
        fitting = {order: each for order, each in readings.items() if order in self._orders} or readings
        # Nowhere does the month come first in a date with dots.
        if dotted and self._orders and "day-first" in fitting:
            fitting.pop("month-first", None)
        if len(ways := list(dict.fromkeys(fitting.values()))) == 1:
            return ways[0]
        cause = "no date in the column settles it" if self._orders else "the column has dates of both orders"
        shown = " or ".join(f"{day} {month_name[month]} {year}" for year, month, day in ways)
        raise ValueError(f"it could be {shown}, and {cause}; {Ask.DATES}")


def _readings(text: str) -> Readings:
    """Of a date in numbers that does not start with a whole year."""
    if not (parts := _NUMBERS.fullmatch(text)) or len(parts[1]) == 4:
        return {}
    first, second, third = parts[1], parts[3], parts[4]
    orders = {
        "day-first": (third, second, first),
        "month-first": (third, first, second),
        "year-first": (first, second, third),
    }
    return {
        order: (_year(year), int(month), int(day))
        for order, (year, month, day) in orders.items()
        if len(year) > 1 and 1 <= int(month) <= 12 and 1 <= int(day) <= 31
    }


def _year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) == 2 else 0)


@cache
def _months() -> set[tuple[str, int]]:
    return {("mrz", 3)} | {
        (name.lower(), month)
        for language in LANGUAGES
        for width in ("wide", "abbreviated")
        for month, name in Locale(language).months["format"][width].items()
    }
