"""Finds the header in a file, and gives the rows below it as columns."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from pydantic import ValidationError

from mentoring.errors import Refusal
from mentoring.importing.faults import Faults
from mentoring.importing.files import DELIMITERS, NAME_IT, Row, csv_rows, decode, looks_misread
from mentoring.importing.limits import LARGEST_FILE
from mentoring.importing.options import Options
from mentoring.importing.workbooks import Uncomputed, Workbook

HEADER_WITHIN = 50
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|#+)")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u202a\u202c\u2060"))


class Layout(NamedTuple):
    headings: Mapping[str, str]
    """For each column, the headings that it may have, the best first, in lower case and without spaces."""
    required: tuple[str, ...]
    halves: Mapping[str, tuple[str, str]]
    """A column that may come as two."""


@dataclass
class Table:
    lines: list[int] = field(default_factory=list)
    cells: dict[str, list[str]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    """What a heading says in brackets, as in `Rate (EUR)`."""
    notes: list[str] = field(default_factory=list)
    faults: Faults = field(default_factory=Faults)
    guessed: bool = False
    """It was read as Windows-1252 for want of a sign of anything else."""

    def column(self, name: str) -> list[str]:
        return self.cells.get(name) or [""] * len(self.lines)

    def read(self, name: str, convert: Callable[[str], Any], *, if_empty: str | None = None) -> list[Any]:
        """The column's values, with None for an empty or bad cell. `if_empty` makes an empty one a fault."""
        known: dict[tuple[type, str], tuple[Any, str | None]] = {(str, ""): (None, if_empty)}
        values = []
        for line, text in zip(self.lines, self.column(name), strict=True):
            if (key := (type(text), text)) not in known:
                known[key] = self._convert(text, convert)
            value, fix = known[key]
            if fix:
                self.faults.add(line, name, text, fix)
            values.append(value)
        return values

    def _convert(self, text: str, convert: Callable[[str], Any]) -> tuple[Any, str | None]:
        if isinstance(text, Uncomputed):
            return None, "the file holds no result for this formula; open it in a spreadsheet and save it"
        if _SPREADSHEET_ERROR.fullmatch(text):
            return None, "this is a spreadsheet's error; put the value in its place"
        if "\ufffd" in text or (self.guessed and looks_misread(text)):
            return None, f"its letters look misread; save the file as CSV UTF-8, or {NAME_IT}"
        try:
            return convert(text), None
        except ValidationError as error:
            fault = error.errors()[0]
            fix = str(fault.get("ctx", {}).get("error") or fault["msg"])
        except ValueError as error:
            fix = str(error)
        return None, fix[0].lower() + fix[1:]


class _Header(NamedTuple):
    line: int
    cells: list[str]
    places: dict[str, list[int]]


def load(content: bytes, layout: Layout, options: Options) -> Table:
    if len(content) > LARGEST_FILE:
        raise Refusal(f"the file is over {LARGEST_FILE >> 20} MB: split it")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal("the file is an old .xls or has a password: save it as .xlsx or CSV, without one")
    table, packed = Table(), content.startswith(b"PK\x03\x04")
    if packed:
        book = Workbook(content)
        names = [name for name in book.sheets if (options.sheet or name).lower() == name.lower()]
        if not names:
            raise Refusal(f"there is no sheet {options.sheet!r}: choose from {_listed(book.sheets)}")
        readings = {name: partial(book.rows, name) for name in names}
    else:
        text, encoding = decode(content, options.encoding)
        readings = {delimiter: partial(csv_rows, text, delimiter) for delimiter in DELIMITERS}
        sample = re.search(r"(?<!\w)\w{0,40}[^\W\x00-\x7f]\w{0,40}", text)
        table.guessed = encoding == "cp1252" and not options.encoding
        if table.guessed and sample:
            table.notes.append(f"Read as Windows-1252. If {sample[0]!r} is misspelt, name the --encoding.")

    headers = {way: _header(rows(), layout) for way, rows in readings.items()}
    whole = [way for way, header in headers.items() if not _missing(header, layout)]
    if packed and len(whole) > 1:
        raise Refusal(f"the sheets {_listed(whole)} all hold {options.kind}: choose one with --sheet")
    way = max(whole or headers, key=lambda way: len(headers[way].places))
    _check_header(headers[way], layout, table)
    _fill(table, headers[way], readings[way](), layout, None if packed else way)
    return table


def _header(rows: Iterator[Row], layout: Layout) -> _Header:
    """The first row that names all the required columns, or else the one that comes nearest."""
    best = _Header(0, [], {})
    try:
        for line, cells in islice((row for row in rows if any(row[1])), HEADER_WITHIN):
            header = _Header(line, cells, _places(cells, layout))
            if not _missing(header, layout):
                return header
            best = max(best, header, key=lambda each: len(each.places))
    except Refusal:
        if best.places:
            raise
    return best


def _places(cells: list[str], layout: Layout) -> dict[str, list[int]]:
    keys = [_key(cell) for cell in cells[:1000]]
    places = {}
    for name, headings in layout.headings.items():
        if heading := next((each for each in headings.split() if each in keys), None):
            places[name] = [place for place, key in enumerate(keys) if key == heading]
    for name, halves in layout.halves.items():
        if name in places:
            places = {other: found for other, found in places.items() if other not in halves}
    return places


def _key(heading: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", heading[:100]).lower()


def _missing(header: _Header, layout: Layout) -> list[str]:
    joined = {name for name, halves in layout.halves.items() if set(halves) <= set(header.places)}
    return [name for name in layout.required if name not in header.places and name not in joined]


def _check_header(header: _Header, layout: Layout, table: Table) -> None:
    line, cells, places = header
    if not places:
        raise Refusal(f"no header was found: the file needs a row that names {', '.join(layout.required)}")
    if missing := _missing(header, layout):
        raise Refusal(
            f"the header on line {line} has no column {' or '.join(missing)}, only {_listed(cells)}: add or "
            "rename it" + (", or give every row one --role" if "role" in missing else "")
        )
    for name, found in places.items():
        if len(found) > 1:
            raise Refusal(f"the header on line {line} has the column {name} twice: remove or rename one")
        if unit := re.search(r"\((.{1,30})\)", cells[found[0]][:100]):
            table.units[name] = unit[1].strip()
    used = {found[0] for found in places.values()}
    if extra := [
        cell.strip() for place, cell in enumerate(cells[:1000]) if place not in used and cell.strip()
    ]:
        table.notes.append(f"Columns that are not imported: {_listed(extra)}.")
    halves = {half for pair in layout.halves.values() for half in pair}
    for name in layout.headings.keys() - places.keys() - halves:
        if typos := [cell for cell in extra if get_close_matches(_key(cell), [_key(name)], cutoff=0.88)]:
            raise Refusal(f"the header on line {line} has {typos[0]!r}: rename it to {name}, or remove it")


def _fill(table: Table, header: _Header, rows: Iterator[Row], layout: Layout, delimiter: str | None) -> None:
    places = {name: found[0] for name, found in header.places.items()}
    table.cells, width = {name: [] for name in places}, len(header.cells)
    for line, cells in rows:
        if line <= header.line or cells == header.cells:
            continue
        taken = [_tidy(cells[place]) if place < len(cells) else "" for place in places.values()]
        if delimiter and (excess := delimiter.join(cells[width:]).strip(f"{delimiter} ")):
            fix = (
                f"the row has more cells than the header; put quotes around a value with {delimiter!r} in it"
            )
            table.faults.add(line, str(width + 1), excess, fix)
        elif any(taken):
            table.lines.append(line)
            for column, text in zip(table.cells.values(), taken, strict=True):
                column.append(text)
    for name, halves in layout.halves.items():
        if name not in places:
            pairs = zip(*map(table.column, halves), strict=True)
            table.cells[name] = [" ".join(pair).strip() for pair in pairs]


def _tidy(text: str) -> str:
    if type(text) is not str:
        return text
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:20] if name) + (", …" if names[20:] else "")
