"""Listings: a table for a person, or JSON alone on standard output."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import zip_longest
from typing import Any

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))} | {10: "\\n", 13: "\\r"}


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return text.translate(_CONTROLS)


def show(
    rows: Sequence[Mapping[str, Any]],
    columns: str,
    *,
    as_json: bool,
    notes: Sequence[Sequence[str]] | None = None,
) -> None:
    """The JSON has every field of the rows.

    The table has the named columns, with each row's notes below it.
    """
    if as_json:
        print(json.dumps(rows, indent=2, default=datetime.isoformat))
        return
    lines = [columns.split(), *([_cell(row[name]) for name in columns.split()] for row in rows)]
    widths = [min(max(map(len, column)), 48) for column in zip(*lines, strict=True)]
    for line, below in zip_longest(lines, [(), *(notes or ())], fillvalue=()):
        print("  ".join(map(str.ljust, line, widths)).rstrip(), *map(printable, below), sep="\n    ")


def _cell(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, dict):
        value = " ".join(f"{name}={_figure(figure)}" for name, figure in value.items()) or None
    return "-" if value is None else printable(_figure(value))


def _figure(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
