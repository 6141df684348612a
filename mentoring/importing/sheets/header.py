"""Finds the header among a file's first rows, and which column is which."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from babel.numbers import is_currency

from mentoring.errors import Refusal
from mentoring.importing.sheets.files import Row

HEADER_WITHIN = 50
MOST_HEADINGS = 1_000

_BRACKETS = re.compile(r"[(\[](.*)[)\]]")
_LAST_WORD = re.compile(r"(?i)(.+?)[ _]+(?:in[ _])?([^ _]+)")
_UNIT = re.compile(
    r"(?i)(utc|gmt)([-+][\d:]+)?|local|[ecmp][sd]?t|[cew]es?t|[bij]st|ae[sd]t"
    r"|h|hrs|hours|mins?|minutes|secs?|seconds|decimal|cents|[$€£¥]"
)


class Signs(NamedTuple):
    """By which a column that has none of the known headings may still be recognised."""

    words: str
    """A pattern for a word of its heading."""
    cell: Callable[[str], object]
    """Whether a cell looks like one of its."""
    unless: str = ""
    """A column that says the same."""


class Layout(NamedTuple):
    headings: Mapping[str, str]
    """For each column, the headings that it may have, the best first, as `key` spells them."""
    required: Mapping[str, str]
    """Each with the columns that together will do in its place, if any."""
    with_units: tuple[str, ...]
    """The columns whose heading may end in a unit, as in `Start UTC`."""
    signs: Mapping[str, Signs]
    """Of the columns for which a default fills in."""


class Header(NamedTuple):
    line: int
    cells: list[str]
    places: dict[str, list[int]]
    units: dict[int, str]
    missing: list[str]


def find(rows: Iterator[Row], layout: Layout, ignored: list[str]) -> Header:
    """The first row that names all the required columns, or else the one that comes nearest."""
    best = Header(0, [], {}, {}, list(layout.required))
    try:
        for line, cells in islice((row for row in rows if any(row[1])), HEADER_WITHIN):
            header = _read(line, cells, layout, ignored)
            if not header.missing:
                return header
            best = max(best, header, key=lambda each: (len(each.places), bool(each.line)))
    except Refusal:
        if best.places:
            raise
    return best


def words(heading: str) -> list[str]:
    """In lower case and without accents."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:100])
    plain = "".join(c for c in unicodedata.normalize("NFKD", apart) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", plain.lower())


def key(heading: str) -> str:
    return "".join(words(_BRACKETS.sub("", heading[:100])))


def _read(line: int, cells: list[str], layout: Layout, ignored: list[str]) -> Header:
    known = {heading: name for name, headings in layout.headings.items() for heading in headings.split()}
    keys, units = [], {}
    for place, cell in enumerate(" ".join(cell[:100].split()) for cell in cells[:MOST_HEADINGS]):
        name = key(cell)
        parts = _LAST_WORD.fullmatch(cell)
        if unit := _BRACKETS.search(cell):
            units[place] = unit[1].strip()
        elif parts and known.get(key(parts[1])) in layout.with_units and _is_unit(parts[2]):
            name, units[place] = key(parts[1]), parts[2]
        keys.append("" if words(cell) in map(words, ignored) else name)
    places = {}
    for name, headings in layout.headings.items():
        if heading := next((each for each in headings.split() if each in keys), None):
            places[name] = [place for place, each in enumerate(keys) if each == heading]
    missing = [
        name
        for name, parts in layout.required.items()
        if name not in places and not set((parts or name).split()) <= places.keys()
    ]
    return Header(line, cells, places, units, missing)


def _is_unit(word: str) -> bool:
    return bool(_UNIT.fullmatch(word)) or is_currency(word.upper())
