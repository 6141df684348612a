"""Commands that only read."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mentoring.cli.running import on_platform

if TYPE_CHECKING:
    from mentoring.wiring import Platform


def mail(
    to: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Only this recipient.")] = None,
    limit: Annotated[
        int, typer.Option(min=1, max=1_000_000, metavar="N", help="How many, newest first.")
    ] = 50,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON array.")] = False,
) -> None:
    """List the mail log."""
    from mentoring.mail import MailLog
    from scheduler.cli.output import show

    entries = on_platform(lambda platform: MailLog(platform.context.database).entries(to, limit=limit))
    rows = [asdict(entry) | {"provider_id": entry.provider_id} for entry in entries]
    show(rows, "recipient template status message_id provider_id sent_at next_try why", as_json=as_json)


def token(kind: Annotated[Literal["admin", "watchdog"], typer.Argument(case_sensitive=False)]) -> None:
    """Print the admin's or the watchdog's token."""

    async def read(platform: "Platform") -> str:
        return platform.admin_token if kind == "admin" else platform.watchdog_token

    print(on_platform(read))
