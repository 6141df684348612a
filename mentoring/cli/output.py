"""Listings: a table for a person, or JSON alone on standard output."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print a JSON array.")]
Limit = Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="How many, newest first.")]


def show(rows: Sequence[Mapping[str, Any]], columns: str, *, as_json: bool) -> None:
    """The JSON has every field of the rows; the table has the named columns."""
    if as_json:
        print(json.dumps(rows, indent=2, default=datetime.isoformat))
        return
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in columns.split()), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(_cell(row[name]) for name in columns.split()))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # One line a row, for grep.
    console.print(table)


def _cell(value: Any) -> str:
    from mentoring.config.logs import printable

    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, dict):
        value = " ".join(f"{name}={figure}" for name, figure in value.items()) or None
    return "-" if value is None else printable(str(value))
