"""What the operator says about a file."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from mentoring.domain.fields import Currency, Input, Keyword, OneLine, Role, Zone
from mentoring.importing.cells.zones import zone_name


def _text_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("use a name such as utf-8, windows-1252 or windows-1250") from None
    return name


class Options(Input):
    kind: Annotated[Literal["members", "sessions"], Keyword]
    dry_run: bool = False
    mail: bool = False
    update: bool = False
    past: Annotated[Literal["history", "unattended", "skip"], Keyword] = "history"
    encoding: Annotated[str, Field(max_length=40), OneLine, AfterValidator(_text_encoding)] | None = None
    sheet: Annotated[str, Field(max_length=100), OneLine] | None = None
    dates: Annotated[Literal["day-first", "month-first", "year-first"], Keyword] | None = None
    decimal: Annotated[Literal["point", "comma"], Keyword] | None = None
    role: Role | None = None
    timezone: Annotated[Zone, BeforeValidator(zone_name)] | None = None
    currency: Currency | None = None
    ignore: Annotated[str, Field(max_length=1_000), OneLine] | None = None
    """Headings, with commas between them."""

    @property
    def ignored(self) -> list[str]:
        return (
            [heading for heading in (self.ignore, *self.ignore.split(",")) if heading] if self.ignore else []
        )
