"""Input as people type it, made clean or refused with the field, the value and the fix."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    ValidationError,
    computed_field,
)
from pydantic_core import ErrorDetails

from mentoring.currencies import exponent
from mentoring.domain.lengths import in_minutes
from mentoring.domain.refusals import Invalid
from scheduler import InvalidSchedule
from scheduler.cron.zones import find_zone
from scheduler.errors import storable

MOST_FIELDS = 50
SECRET_FIELDS = ("password", "current_password", "token")
"""A refusal never repeats their values."""
YEARS = range(2000, 2200)

_ADVICE = {
    "int_": "use a whole number",
    "finite_number": "use a whole number",
    "greater_than_equal": "use {ge:,} or more",
    "less_than_equal": "use at most {le:,}",
    "less_than": "use a smaller number",
    "string_too_short": "use at least {min_length} characters",
    "too_short": "use at least {min_length} characters",
    "string_too_long": "use at most {max_length:,} characters",
    "too_long": "use at most {max_length:,} characters",
    "string_": "use plain text",
    "bool_": "use true or false",
    "literal_error": "use {expected}",
}
"""Our words for pydantic's errors, by how the name of the error starts."""


class Input(BaseModel):
    """What a caller sends."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def parse(cls, data: object) -> Self:
        """Raises `Invalid`, with a message for each field at fault."""
        known = ", ".join(cls.model_fields)
        if not isinstance(data, Mapping) or len(data) > MOST_FIELDS:
            raise Invalid(f"send one JSON object, with no other fields than {known}")
        if unknown := [storable(name, 80) for name in data if name not in cls.model_fields]:
            raise Invalid(**dict.fromkeys(unknown, f"there is no such field; use {known}"))
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise Invalid(**{str(fault["loc"][0]): _explain(fault) for fault in error.errors()}) from None


class Change(Input):
    """What a caller sends to edit something. Fields that are left out stay as they are."""

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)


def unchanged() -> Any:
    """The default of a `Change` field that may be left out, but may not be null."""
    return Field(default_factory=lambda: None)


class Record(BaseModel):
    """What a caller is answered with, made from a row."""

    model_config = ConfigDict(from_attributes=True, frozen=True, defer_build=True)


class Priced(Record):
    """A record with a `currency`."""

    @computed_field(description="Its amounts are in minor units: divide by ten to this power.")  # type: ignore[prop-decorator]
    @property
    def currency_exponent(self) -> int | None:
        currency = vars(self)["currency"]
        return exponent(currency) if currency else None


def advice_on(fault: ErrorDetails) -> str:
    """What to do about one of pydantic's errors, in our words."""
    context = fault.get("ctx", {})
    if isinstance(cause := context.get("error"), ValueError):
        return storable(str(cause), 300)
    known = (words for kind, words in _ADVICE.items() if fault["type"].startswith(kind))
    return next(known, "use another value").format(**context)


def _explain(fault: ErrorDetails) -> str:
    if fault["type"] == "missing":
        return "this field is required"
    advice, cause, value = advice_on(fault), fault.get("ctx", {}).get("error"), fault["input"]
    if isinstance(cause, InvalidSchedule) or fault["loc"][0] in SECRET_FIELDS:
        return advice
    if value is None:
        return "null will not do: give a value, or leave the field out"
    if isinstance(value, str) and not value.strip():
        return "this field is required, and cannot be empty"
    return f"{_shown(value)} will not do: {advice[0].lower()}{advice[1:]}"


def _shown(value: object) -> str:
    """As it was typed, or as JSON has it."""
    if isinstance(value, str):
        return repr(value[:80])[:100]
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return json.dumps(value, default=str)[:100]


def _one_line(value: object) -> object:
    if not isinstance(value, str):
        return value
    line = " ".join(value.replace("\ufeff", "").split())
    if found := re.search("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", line):
        raise ValueError(f"remove the character {found[0]!r}")
    return line


def _keyword(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _not_a_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("use a whole number")
    return value


def _minor_units(value: object) -> object:
    """90.00 is a whole number too, but whoever writes it means a hundred times as much."""
    if isinstance(value, float | Decimal) or (isinstance(value, str) and re.search("[.,]", value)):
        raise ValueError(
            "use a whole number of minor units, such as cents, with no decimal point or comma: "
            "9000 for 90.00 EUR"
        )
    return value


def _instant(value: object) -> datetime:
    example = "write it as in 2026-03-06T15:00:00+01:00, or with Z for UTC"
    instant = value
    if isinstance(value, str):
        with suppress(ValueError):
            instant = datetime.fromisoformat(" ".join(value.upper().split()))
    if not isinstance(instant, datetime):
        raise ValueError(f"it is no ISO 8601 time; {example}")
    if instant.tzinfo is None:
        raise ValueError(f"it has no offset from UTC; {example}")
    if instant.year not in YEARS:
        raise ValueError(f"use a year from {YEARS[0]} to {YEARS[-1]}")
    return instant.astimezone(UTC)


def _email(text: str) -> str:
    from email_validator import validate_email

    # The test environment admits .test domains, and asks no name server.
    return validate_email(text, test_environment=True, allow_display_name=True).normalized.lower()


def _currency(text: str) -> str:
    from babel.numbers import is_currency

    if not is_currency(text.upper()):
        raise ValueError("use an ISO 4217 code such as EUR")
    return text.upper()


def _link(text: str) -> str | None:
    try:
        return str(HttpUrl(text)) if text else None
    except ValidationError:
        raise ValueError("use a whole link that starts with https:// or http://") from None


OneLine = BeforeValidator(_one_line)
Keyword = BeforeValidator(_keyword)
Whole = BeforeValidator(_not_a_boolean)
Length = BeforeValidator(in_minutes)

Id = Annotated[int, Field(ge=1, lt=10**18), Whole]
Instant = Annotated[datetime, BeforeValidator(_instant)]
Name = Annotated[str, Field(min_length=1, max_length=100), OneLine]
Email = Annotated[str, Field(max_length=254), OneLine, AfterValidator(_email)]
Role = Annotated[Literal["mentor", "mentee"], Keyword]
Zone = Annotated[
    str, Field(min_length=1, max_length=100), OneLine, AfterValidator(lambda name: find_zone(name).key)
]
Money = Annotated[
    int,
    Field(ge=0, le=10**12, description="In minor units, such as cents."),
    Whole,
    BeforeValidator(_minor_units),
]
Currency = Annotated[str, OneLine, AfterValidator(_currency)]
Link = Annotated[str, Field(max_length=2000), OneLine, AfterValidator(_link)]
