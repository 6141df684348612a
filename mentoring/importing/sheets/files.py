"""From a file's bytes to rows of text, within the limits on its size."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

from mentoring.errors import Refusal
from mentoring.importing.limits import MOST_LINES, too_many_lines
from mentoring.importing.wording import Ask

DELIMITERS = ",;\t|"
NAME_IT = f"{Ask.ENCODING}, such as windows-1250 for Polish or windows-1251 for Russian"

Row = tuple[int, list[str]]
"""The line on which it starts, and its cells."""

# Unicode, and the code pages that Excel writes on Windows, for MS-DOS and on a Mac.
_ENCODINGS = """
    utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1250 cp1252 cp1254 cp1257 cp1258
    cp932 cp949 gb18030 big5hkscs cp850 cp852 mac-roman
"""
# Cyrillic, Greek, Hebrew, Arabic and Thai, whose words have no letter of ASCII.
_OTHER_ALPHABETS = "cp1251 cp866 cp1253 cp1255 cp1256 cp874"
_WORD_WITHOUT_ASCII = re.compile(rb"(?<![A-Za-z\x80-\xff])[\x80-\xff]{2,}(?![A-Za-z\x80-\xff])")
_PLAIN_LINES = re.compile(rb"(?<![^\r\n])[\x01-\x7f]*[\r\n]")
_END = "\uffff"


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    import chardet

    # chardet weighs only the start of what it is given, and lines of plain ASCII tell it nothing.
    telling = _PLAIN_LINES.sub(b"", content)
    possible = _ENCODINGS + (_OTHER_ALPHABETS if _WORD_WITHOUT_ASCII.search(telling) else "")
    name = encoding or chardet.detect(telling, include_encodings=possible.split())["encoding"]
    try:
        text = content.decode(name or "utf-8").lstrip("\ufeff")
    except UnicodeError:
        cause = f"is not {encoding} text" if encoding else "is not text in one encoding"
        raise Refusal(f"the file {cause}: save it as CSV UTF-8 or .xlsx, or {NAME_IT}") from None
    if max(text.count("\n"), text.count("\r")) > MOST_LINES:
        raise too_many_lines()
    return text, name or "utf-8"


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
