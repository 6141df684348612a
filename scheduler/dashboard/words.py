"""Instants and values as people read them, and the templates' filters."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime, tzinfo
from typing import Any

from ..operating.words import capped, duration, span
from ..operating.words import counted as counted

_TIME, _UTC = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?(?:\.\d+)?", r"(?: UTC(?![+-]\d)|\+00:00|Z)(?!\w)"
_IN_UTC = re.compile(rf"\b({_TIME})(?:{_UTC}|(?= (?:to|and|until) {_TIME}{_UTC}))")
"""A range may name its zone at its end alone."""
_WITHIN_A_DAY = re.compile(r"((\d{4}-\d\d-\d\d) \d\d:\d\d to) (?=\d\d:\d\d UTC)")


def ago(instant: datetime, now: datetime) -> str:
    seconds = (instant - now).total_seconds()
    if abs(seconds) < 1:
        return "now"
    return f"in {span(seconds)}" if seconds > 0 else f"{span(seconds)} ago"


def utc(instant: datetime) -> str:
    return f"{instant.astimezone(UTC):%Y-%m-%d %H:%M:%S}"


def local(instant: datetime, zone: tzinfo, seconds: bool = True) -> str:
    """`2026-01-05 09:00:00 JST`. The zone's short name tells the two passes of a repeated hour apart."""
    try:
        there = instant.astimezone(zone)
    except OverflowError:
        there = instant.astimezone(UTC)
    name = there.tzname() or ""
    return f"{there:%Y-%m-%d %H:%M{':%S' if seconds else ''}} {name if name.isalpha() else f'UTC{name}'}"


def localized(text: str, zone: tzinfo) -> str:
    """With each time that is written in UTC moved to the zone."""

    def moved(found: re.Match[str]) -> str:
        try:
            return local(datetime.fromisoformat(found[1]).replace(tzinfo=UTC), zone, bool(found[2]))
        except ValueError:
            return found[0]

    return _IN_UTC.sub(moved, _WITHIN_A_DAY.sub(r"\1 \2 ", text))


def figure(value: object) -> str:
    """A metric or an argument, which may be any JSON value."""
    if isinstance(value, str):
        return value
    return f"{value:,}" if type(value) is int else json.dumps(value, ensure_ascii=False)


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (span, duration, ago, utc, counted, capped, figure)
}
