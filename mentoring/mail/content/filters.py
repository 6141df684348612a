"""Times, lengths and money as a reader wants them, and the shaping of a body that is written once."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from jinja2 import pass_context
from jinja2.runtime import Context

from mentoring.currencies import exponent, major_units


@pass_context
def day(context: Context, instant: datetime) -> str:
    local = instant.astimezone(_zone(context))
    return f"{local:%A} {local.day} {local:%B %Y}"


@pass_context
def time(context: Context, instant: datetime) -> str:
    zone = _zone(context)
    return f"{instant.astimezone(zone):%H:%M} ({zone.key})"


@pass_context
def when(context: Context, instant: datetime) -> str:
    return f"{day(context, instant)}, {time(context, instant)}"


def duration(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    if not hours:
        return f"{rest} min"
    return f"{hours} h {rest} min" if rest else f"{hours} h"


def money(minor_units: int, currency: str) -> str:
    from babel.numbers import format_currency

    pattern = f"¤#,##0.{'0' * exponent(currency)}".rstrip(".")
    return format_currency(major_units(minor_units, currency), currency, pattern, "en", currency_digits=False)


def paragraphs(text: str) -> list[str]:
    """Split at blank lines, without the template's indentation."""
    lines = "\n".join(line.strip() for line in text.splitlines())
    return re.split(r"\n{2,}", lines.strip())


def one_line(text: object) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", str(text)).split())


def _zone(context: Context) -> ZoneInfo:
    return ZoneInfo(context["_message"].timezone)


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (day, time, when, duration, money, paragraphs, one_line)
}
