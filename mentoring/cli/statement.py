"""The month's statement."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from mentoring.cli.running import on_platform

if TYPE_CHECKING:
    from mentoring.wiring import Platform


def statement(
    month: Annotated[str, typer.Argument(metavar="MONTH", help="As in 2027-01. Months are UTC's.")],
    by: Annotated[
        str, typer.Option(metavar="session|mentor|mentee", help="Each entry, or each person's sums.")
    ] = "session",
) -> None:
    """Print a month's bills and corrections as CSV."""
    from mentoring.domain.money.statement import Statement, as_csv
    from mentoring.domain.refusals import Invalid

    try:
        asked = Statement.parse({"month": month, "by": by})
    except Invalid as error:
        raise typer.BadParameter(str(error)) from None

    async def write(platform: "Platform") -> None:
        async for piece in await as_csv(platform.scheduler, asked, platform.context.clock.now(), "command"):
            # As bytes, so that neither the locale nor the system's line ending changes the file.
            sys.stdout.buffer.write(piece.encode())
        sys.stdout.buffer.flush()

    on_platform(write)
