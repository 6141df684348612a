"""What the back office's commands share, and the one that lists what operators have done."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from mentoring.cli.running import on_platform

if TYPE_CHECKING:
    from mentoring.domain.fields import Record
    from mentoring.domain.transaction import Transaction
    from mentoring.wiring import Platform

T = TypeVar("T")

AsJson = Annotated[bool, typer.Option("--json", help="Print a JSON array, with amounts in minor units.")]
Limit = Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="How many.")]
Id = Annotated[int, typer.Argument(min=1, max=10**18 - 1, metavar="ID")]

_AMOUNTS = ("hourly_rate", "billed_amount", "amount")


def group(help: str) -> typer.Typer:
    return typer.Typer(help=help, no_args_is_help=True, rich_markup_mode=None)


def in_transaction(work: Callable[[Transaction], Awaitable[T]], *, writing: bool = True) -> T:
    from mentoring.transactions import read, write

    async def opened(platform: Platform) -> T:
        async with (write if writing else read)(platform) as tx:
            return await work(tx)

    return on_platform(opened)


async def do(tx: Transaction, action: Callable[..., Awaitable[T]], *arguments: Any) -> T:
    from mentoring.domain.operations import perform

    return await perform(tx, "command", action, *arguments)


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def show(records: Sequence[Record | dict[str, Any]], columns: str, as_json: bool) -> None:
    """The table has amounts in major units, and the JSON has them as the API does."""
    from mentoring.currencies import major_units
    from scheduler.cli import output

    rows = [each if isinstance(each, dict) else each.model_dump() for each in records]
    for row in [] if as_json else rows:
        amounts = [name for name in _AMOUNTS if row.get(name) is not None]
        row.update({name: f"{major_units(row[name], row['currency']):f}" for name in amounts})
    output.show(rows, columns, as_json=as_json)


def actions(
    on: Annotated[
        str | None,
        typer.Option(metavar="SUBJECT", help="As in 'session 4', or parts of a member's name or address."),
    ] = None,
    via: Annotated[
        Literal["dashboard", "api", "command"] | None,
        typer.Option(case_sensitive=False, help="Only this way in."),
    ] = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List what operators have done, newest first."""
    from mentoring.domain import operations
    from mentoring.domain.operation_words import action_in_words, detail_in_words

    def latest(tx: Transaction) -> Awaitable[list[operations.Operation]]:
        subject = operations.OperationPage.parse({"subject": on}).subject
        return operations.latest(tx, limit, subject=subject, via=via)

    rows = [each.model_dump() for each in in_transaction(latest, writing=False)]
    for row in [] if as_json else rows:
        row.update(action=action_in_words(row["action"]), detail=detail_in_words(row["detail"]))
    show(rows, "at via action subject detail", as_json)
