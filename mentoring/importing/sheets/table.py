"""The rows below a file's header, as columns."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from difflib import get_close_matches
from functools import partial
from itertools import islice
from typing import Any

from pydantic import ValidationError

from mentoring.domain.fields import advice_on
from mentoring.errors import Refusal
from mentoring.importing.faults import Faults
from mentoring.importing.limits import LARGEST_FILE
from mentoring.importing.options import Options
from mentoring.importing.sheets.files import DELIMITERS, NAME_IT, Row, csv_rows, decode
from mentoring.importing.sheets.header import MOST_HEADINGS, Header, Layout, find, key, words
from mentoring.importing.sheets.workbooks import Uncomputed, Workbook
from mentoring.importing.wording import Ask

EXCELS_DAY_0 = date(1899, 12, 30)
SAMPLE = 20
_ACCENTED = re.compile(r"(?<![^\s,;|\"])[^\s,;|\"]{0,40}[^\x00-\x7f\s][^\s,;|\"]{0,40}")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|#+)")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u202a\u202c\u2060"))


@dataclass
class Table:
    lines: list[int] = field(default_factory=list)
    cells: dict[str, list[str]] = field(default_factory=dict)
    headings: dict[str, str] = field(default_factory=dict)
    """As the file has them."""
    units: dict[str, str] = field(default_factory=dict)
    """What a heading adds to its name, as in `Rate (EUR)` or `Start UTC`."""
    notes: list[str] = field(default_factory=list)
    faults: Faults = field(default_factory=Faults)
    day_0: date = EXCELS_DAY_0

    def column(self, name: str) -> list[str]:
        return self.cells.get(name) or [""] * len(self.lines)

    def combine(self, name: str, parts: list[str], join: Callable[..., str]) -> None:
        """Make one column of several. A cell that holds no value stands for its row, to be a fault there."""
        self.cells[name] = [
            next(filter(_is_broken, cells), None) or join(*cells)
            for cells in zip(*map(self.column, parts), strict=True)
        ]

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
        if "\ufffd" in text:
            return None, f"its letters look misread; save the file as CSV UTF-8, or {NAME_IT}"
        try:
            return convert(text), None
        except ValidationError as error:
            fix = advice_on(error.errors()[0])
        except ValueError as error:
            fix = str(error)
        return None, fix[0].lower() + fix[1:]


def load(content: bytes, layouts: Mapping[str, Layout], options: Options) -> Table:
    """By the layout of `options.kind`. The others serve to tell a file of the wrong kind."""
    if len(content) > LARGEST_FILE:
        raise Refusal(f"the file is over {LARGEST_FILE >> 20} MB: split it")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal("the file is an old .xls or has a password: save it as .xlsx or CSV, without one")
    table, layout, packed = Table(), layouts[options.kind], content.startswith(b"PK\x03\x04")
    readings = (_sheets if packed else _delimited)(content, options, table)
    headers = {way: find(rows(), layout, options.ignored) for way, rows in readings.items()}
    whole = [way for way, header in headers.items() if not header.missing]
    if packed and len(whole) > 1:
        raise Refusal(f"the sheets {_listed(whole)} all hold {options.kind}: {Ask.SHEET}")
    for kind in () if whole else layouts.keys() - {options.kind}:
        if any(not find(rows(), layouts[kind], []).missing for rows in readings.values()):
            raise Refusal(f"the file holds {kind}, not {options.kind}: {Ask[kind.upper()]}")
    way = max(whole or headers, key=lambda way: (len(headers[way].places), len(headers[way].cells)))
    _check_header(header := headers[way], layout)
    others = _fill(table, header, readings[way](), None if packed else way)
    _check_others(header, others, layout, options)
    if names := [header.cells[place].strip() or f"column {place + 1}" for place in others]:
        table.notes.append(f"Columns that are not imported: {_listed(names)}.")
    return table


def _sheets(content: bytes, options: Options, table: Table) -> dict[str, Callable[[], Iterator[Row]]]:
    book = Workbook(content)
    names = [name for name in book.sheets if (options.sheet or name).lower() == name.lower()]
    if not names:
        raise Refusal(f"there is no sheet {options.sheet!r}: choose from {_listed(book.sheets)}")
    table.day_0 = book.day_0
    return {name: partial(book.rows, name) for name in names}


def _delimited(content: bytes, options: Options, table: Table) -> dict[str, Callable[[], Iterator[Row]]]:
    text, encoding = decode(content, options.encoding)
    if not (options.encoding or encoding.lower().startswith("utf") or text.isascii()):
        sample = list(dict.fromkeys(word[0] for word in islice(_ACCENTED.finditer(text), 100)))[:5]
        table.notes.append(
            f"The file was read as {encoding}, which gives {_listed(sample)}. If that is misspelt, save it "
            f"as CSV UTF-8, or {Ask.ENCODING}."
        )
    return {delimiter: partial(csv_rows, text, delimiter) for delimiter in DELIMITERS}


def _check_header(header: Header, layout: Layout) -> None:
    line, cells, places, _, missing = header
    if not places:
        raise Refusal(
            f"no header was found: the file needs a row that names {', '.join(layout.required)}"
            + (f", and it starts with {_listed(cells)}" if cells else "")
        )
    if missing:
        raise Refusal(
            f"the header on line {line} has no column {' or '.join(missing)}, only {_listed(cells)}: add or "
            "rename it" + (f", or {Ask.ROLE}" if "role" in missing else "")
        )
    for name, found in places.items():
        if len(found) > 1:
            raise Refusal(
                f"the header on line {line} has the column {name} twice, as "
                f"{_listed([cells[place] for place in found])}: remove or rename one, or {Ask.IGNORE}"
            )


def _check_others(header: Header, others: dict[int, list[str]], layout: Layout, options: Options) -> None:
    """A default must not fill in for what the file says under another heading."""
    for place, sample in others.items():
        heading = header.cells[place]
        if words(heading) in map(words, options.ignored):
            continue
        for name, signs in layout.signs.items():
            named = any(re.fullmatch(signs.words, word) for word in words(heading))
            alike = sample and (named or all(signs.cell(text[:100]) for text in sample))
            if {name, signs.unless} & header.places.keys() or not (
                alike or get_close_matches(key(heading), [key(name)], cutoff=0.88)
            ):
                continue
            column = f"the column {heading.strip()[:40]!r}" if heading.strip() else f"column {place + 1}"
            leave = f"remove it, or {Ask.IGNORE}" if heading.strip() else "remove it"
            if name not in layout.headings:
                raise Refusal(
                    f"{column} may hold {name}, which cannot be imported. To go on without it, {leave}"
                )
            raise Refusal(f"{column} may hold the {name}: if so, rename it to {name}. If not, {leave}")


def _fill(table: Table, header: Header, rows: Iterator[Row], delimiter: str | None) -> dict[int, list[str]]:
    """Returns the first values of each column that it passes over."""
    places = {name: found[0] for name, found in header.places.items()}
    table.cells, width = {name: [] for name in places}, len(header.cells)
    table.headings = {name: header.cells[place] for name, place in places.items()}
    table.units = {name: header.units.get(place, "") for name, place in places.items()}
    others: dict[int, list[str]] = {
        i: [] for i in range(min(width, MOST_HEADINGS)) if i not in places.values()
    }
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
            for place, sample in islice(others.items(), len(cells)):
                if len(sample) < SAMPLE and place < len(cells) and (text := _tidy(cells[place])):
                    sample.append(text)
    return {place: sample for place, sample in others.items() if sample or header.cells[place].strip()}


def _is_broken(text: str) -> bool:
    return isinstance(text, Uncomputed) or bool(_SPREADSHEET_ERROR.fullmatch(text))


def _tidy(text: str) -> str:
    if type(text) is not str:
        return text
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name.strip()[:40]) for name in names[:20] if name) + (", …" if names[20:] else "")
