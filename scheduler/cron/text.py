"""Turns cron as people type it into the one spelling that cronsim reads."""

import re
from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

from ..errors import InvalidSchedule
from .dialects import foreign

MAX_LENGTH = 500

_MACROS = {
    "@YEARLY": "0 0 1 1 *",
    "@ANNUALLY": "0 0 1 1 *",
    "@MONTHLY": "0 0 1 * *",
    "@WEEKLY": "0 0 * * 0",
    "@DAILY": "0 0 * * *",
    "@MIDNIGHT": "0 0 * * *",
    "@HOURLY": "0 * * * *",
}
_FIELDS = {
    "second": "0-59",
    "minute": "0-59",
    "hour": "0-23",
    "day of month": "1-31 or L",
    "month": "1-12 or JAN-DEC",
    "day of week": "0-7 or SUN-SAT",
}
# Spelled out, because the calendar module's names follow the host's locale.
_DAYS = ("SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY")
_MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"
_DAY_NUMBERS = {name[:3]: number for number, name in enumerate(_DAYS)} | {str(n): n for n in range(8)}
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_RANGES = (range(60), range(60), range(24), range(1, 32), range(1, 13))
_UNITS = ("seconds", "minutes", "hours", "days", "days")
_ANY_INSTANT = datetime(2000, 1, 1, tzinfo=UTC)


def normalize(typed: str) -> str:
    if len(typed) > MAX_LENGTH:
        raise invalid(typed, f"it must be text of at most {MAX_LENGTH} characters")
    text = re.sub(r"\s*([,/-])\s*", r"\1", typed.strip().upper())
    if cause := foreign(typed.strip(), text):
        raise invalid(typed, cause)
    if text.startswith("@") and text not in _MACROS:
        raise invalid(typed, f"the shorthands are {', '.join(_MACROS).lower()}")
    text = re.sub("[A-Z]{4,}", _shorten_name, _MACROS.get(text, text))
    fields = ["*" if field == "?" else field for field in text.split()]
    if len(fields) not in (5, 6):
        raise invalid(
            typed,
            f"it needs five fields (minute, hour, day of month, month, day of week), not {len(fields)}, "
            "as in '0 6 * * MON'",
        )
    fields[-1] = ",".join(map(_unwrap_days, fields[-1].split(",")))
    for place, position in enumerate(range(6 - len(fields), 6)):
        if position < len(_RANGES):
            fields[place] = ",".join(_unwrap(term, _RANGES[position]) for term in fields[place].split(","))
        _check_field(typed, position, fields[place])
    return " ".join(fields)


def without_long_steps(expression: str) -> tuple[str, str | None]:
    """Spell out steps that are too long to repeat, such as `*/90`. Also gives the interval meant."""
    fields, meant = expression.split(), None
    for place, position in enumerate(range(6 - len(fields), 5)):
        match, values = re.fullmatch(r"(\*|\d+)(?:-(\d+))?/(\d+)", fields[place]), _RANGES[position]
        if match and (step := int(match[3])) > len(values) / 2:
            first = values[0] if match[1] == "*" else int(match[1])
            # Beside a weekday, a day of the month that starts with * means something else than a list.
            if position != 3 or fields[-1] == "*":
                fields[place] = ",".join(map(str, range(first, int(match[2] or values[-1]) + 1, step)))
            if step != len(values):
                meant = f"timedelta({_UNITS[position]}={step * 30 if position == 4 else step})"
    return " ".join(fields), meant


def invalid(typed: object, why: str) -> InvalidSchedule:
    return InvalidSchedule("cron", f"invalid cron {str(typed)[:80]!r}: {why}")


def _shorten_name(word: re.Match[str]) -> str:
    return word[0][:3] if any(name.startswith(word[0]) for name in (*_DAYS, *_MONTHS.split())) else word[0]


def _unwrap_days(term: str) -> str:
    """Spell out a range that runs through the end of the week, such as MON-SUN or FRI-MON."""
    match = re.fullmatch(r"(\w+)-(\w+)(?:/([1-7]))?", term)
    if not match or not {match[1], match[2]} <= _DAY_NUMBERS.keys():
        return term
    first, last = _DAY_NUMBERS[match[1]], _DAY_NUMBERS[match[2]]
    if first <= last:
        return term
    if last == 0 and not match[3]:
        return f"{first}-7"
    return ",".join(str(day % 7) for day in range(first, last + 8, int(match[3] or 1)))


def _unwrap(term: str, values: range) -> str:
    """Spell out a range that runs through the end of its field, such as 22-2 or NOV-FEB."""
    match = re.fullmatch(r"([0-9]{1,2}|[A-Z]{3})-([0-9]{1,2}|[A-Z]{3})(?:/([1-9][0-9]?))?", term)
    if not match:
        return term
    names = _MONTH_NUMBERS if values is _RANGES[4] else {}
    first, last = (int(end) if end.isdigit() else names.get(end, -1) for end in match.group(1, 2))
    if first <= last or first not in values or last not in values:
        return term
    high, low = range(first, values.stop), range(values.start, last + 1)
    if match[3]:
        return ",".join(map(str, [*high, *low][:: int(match[3])]))
    return ",".join(f"{part[0]}-{part[-1]}" if part[1:] else str(part[0]) for part in (high, low))


def _check_field(typed: str, position: int, field: str) -> None:
    """Parse one field alone, because cronsim's errors leave out the value."""
    alone = ["*"] * 6
    alone[position] = field
    try:
        CronSim(" ".join(alone), _ANY_INSTANT)
    except (CronSimError, ValueError, TypeError, AssertionError):
        name, allowed = list(_FIELDS.items())[position]
        why = f"the {name} {field[:40]!r} is not valid; use {allowed}, or a list, range or step of those"
        raise invalid(typed, why) from None
