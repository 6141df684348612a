"""From a file's bytes to rows of text, within the limits on its size."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

from mentoring.errors import Refusal
from mentoring.importing.limits import MOST_LINES, too_many_lines

DELIMITERS = ",;\t|"
NAME_IT = "name its --encoding, such as windows-1250 for Polish or windows-1251 for Russian"

Row = tuple[int, list[str]]
"""The line on which it starts, and its cells."""

# Among the other code pages a few names cannot tell one from another, so those need `--encoding`.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_MISREAD = re.compile(r"[À-ÿ]{4}|[£¥³¹¼¾±¦ƒ][^\W\d]|[^\W\d][¿¯][^\W\d]|[^\W\d][³¹]|Ã[¡-¿]")
_END = "\uffff"


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=[encoding] if encoding else _ENCODINGS, threshold=float("inf"))
    # The ranking is made for prose, and in a list of names often puts valid UTF-8 behind its misreading.
    match = max(
        matches, key=lambda each: each.encoding == "utf_8" and each.multi_byte_usage > 0, default=None
    )
    if match is None:
        cause = f"is not {encoding} text" if encoding else "is not UTF-8, UTF-16 or Windows-1252 text"
        raise Refusal(f"the file {cause}: save it as CSV UTF-8 or .xlsx, or {NAME_IT}")
    text = str(match).lstrip("\ufeff")
    if max(text.count("\n"), text.count("\r")) > MOST_LINES:
        raise too_many_lines()
    return text, match.encoding


def csv_rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(
        chain(io.StringIO(text, newline=""), [_END]), delimiter=delimiter, skipinitialspace=True
    )
    line = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        pass
    raise Refusal(f'line {line} opens a quote (") that is never closed, or has a huge cell: mend that line')


def looks_misread(text: str) -> bool:
    """Whether a name or topic that was read as Windows-1252 shows the marks of another code page."""
    return bool(_MISREAD.search(text))
