"""From an .xlsx file to rows of text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

from mentoring.errors import Refusal
from mentoring.importing.limits import LARGEST_UNPACKED, MOST_LINES, too_many_lines
from mentoring.importing.sheets.files import Row
from mentoring.importing.sheets.formats import shows_time, sign_of

MOST_COLUMNS = 500

_LAST_ROW = 2**20


class Number(str):
    """A cell that holds a number, so its point is a decimal point. The sign that it is shown with follows."""


class Uncomputed(str):
    """A formula whose result the file does not hold."""


def written_out(text: str) -> str:
    """A number that a spreadsheet has saved as 9.05E+01. Any other text is left as it is."""
    scientific = re.fullmatch(r"\d(?:[.,]\d{1,15})?[Ee][-+]\d\d", text)
    return Number(f"{Decimal(text.replace(',', '.')).normalize():f}") if scientific else text


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._content = content
        with _reading():
            _check_size(content)
            self._book = self._open(data_only=False)

    @property
    def sheets(self) -> list[str]:
        return [sheet.title for sheet in self._book.worksheets if sheet.sheet_state == "visible"]

    @property
    def day_0(self) -> date:
        """From which it counts a date that has no format. Old Macs count from 1904."""
        epoch: datetime = self._book.epoch
        return epoch.date()

    def rows(self, name: str) -> Iterator[Row]:
        results: Iterator[tuple[int, Any]] | None = None
        with _reading():
            for line, cells in _cells(self._book[name]):
                if any(cell.data_type == "f" for cell in cells):
                    results = results or _cells(self._results[name])
                    computed = next(found for number, found in results if number == line)
                    yield line, [_result(*pair) for pair in zip(cells, computed, strict=True)]
                else:
                    yield line, [_text(cell) for cell in cells]

    @cached_property
    def _results(self) -> Any:
        return self._open(data_only=True)

    def _open(self, *, data_only: bool) -> Any:
        from openpyxl import load_workbook

        return load_workbook(io.BytesIO(self._content), read_only=True, data_only=data_only, keep_links=False)


@contextmanager
def _reading() -> Iterator[None]:
    # openpyxl warns of each feature that it passes over, and meets damage with any kind of error.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        yield
    except Refusal:
        raise
    except Exception:
        raise Refusal("the file is damaged, or is no .xlsx workbook: save it again as .xlsx or CSV") from None


def _check_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        # zipfile never unpacks more than a part declares.
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
            raise Refusal(
                f"the file unpacks to over {LARGEST_UNPACKED >> 20} MB: split it, or save it as CSV"
            )
        for name in archive.namelist():
            if "worksheets/" in name and archive.read(name).count(b"</row>") > MOST_LINES:
                raise too_many_lines()


def _cells(sheet: Any) -> Iterator[tuple[int, Any]]:
    # Some programs state a sheet's size wrongly, and openpyxl would stop there.
    sheet.reset_dimensions()
    for line, cells in enumerate(sheet.iter_rows(), 1):
        # Formatting alone can reach down to a sheet's last row.
        if line > _LAST_ROW or (line > MOST_LINES and any(cell.value is not None for cell in cells)):
            raise too_many_lines()
        yield line, cells[:MOST_COLUMNS]


def _result(cell: Any, computed: Any) -> str:
    if cell.data_type == "f" and computed.value is None and computed.data_type == "n":
        return Uncomputed(getattr(cell.value, "text", cell.value))
    return _text(computed)


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str() | bool():
            return str(value)
        case int() | float():
            # Excel shows 15 digits, and those after them are noise.
            return Number(f"{Decimal(f'{value:.15g}'):f} {sign_of(cell.number_format)}".strip())
        case datetime() if value.time() == time() and not shows_time(cell.number_format):
            return value.date().isoformat()
        case datetime():
            return (value + timedelta(seconds=0.5)).isoformat(" ", "seconds")
        case time():
            return _clock(datetime.combine(date.min, value) - datetime.min)  # noqa: DTZ901
        case timedelta():
            return _clock(value)
        case _:
            return str(value)


def _clock(span: timedelta) -> str:
    # A spreadsheet keeps a time as a fraction of a day, which is often a hair short.
    minutes, seconds = divmod(round(span.total_seconds()), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
