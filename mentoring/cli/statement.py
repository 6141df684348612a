"""The month's statement."""

import codecs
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
        pieces = await as_csv(platform.scheduler, asked, platform.context.clock.now(), "command")
        # Without the byte order mark, Excel reads the file in the system's own encoding.
        sys.stdout.buffer.write(codecs.BOM_UTF8)
        async for piece in pieces:
            # As bytes, so that neither the locale nor the system's line ending changes the file.
            sys.stdout.buffer.write(piece.encode())
        sys.stdout.buffer.flush()

    on_platform(write)
