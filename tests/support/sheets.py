"""Files to import."""

import io

from openpyxl import Workbook
from openpyxl.utils.datetime import MAC_EPOCH


def workbook(*rows, formats=None, from_1904=False, **more_sheets):
    book = Workbook()
    if from_1904:
        book.epoch = MAC_EPOCH
    for sheet, lines in [(book.active, rows), *((book.create_sheet(n), r) for n, r in more_sheets.items())]:
        for row in lines:
            sheet.append(row)
    for cell, shown_as in (formats or {}).items():
        book.active[cell].number_format = shown_as
    book.save(file := io.BytesIO())
    return file.getvalue()
