"""Times, money and schedules as members type them, in the form that the domain takes."""

import re
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from mentoring.currencies import exponent
from mentoring.domain.accounts.users import User
from mentoring.domain.fields import Currency, Input
from mentoring.domain.refusals import Invalid
from scheduler import InvalidSchedule
from scheduler.cron.zones import find_zone

FORTNIGHTLY = "every two weeks "
"""Before a weekly cron."""
AS_IT_IS = "keep"
"""In the list, for an interval that an operator has set and that no cron can say."""
PRESETS = {
    "0 6 * * *": "Every day at 6 AM",
    "0 8 * * 1-5": "Weekdays at 8 AM",
    "0 6 * * 1": "Mondays at 6 AM",
    "0 12 * * 1": "Mondays at noon",
    "0 17 * * 5": "Fridays at 5 PM",
    f"{FORTNIGHTLY}0 6 * * 1": "Every two weeks, Mondays at 6 AM",
    f"{FORTNIGHTLY}0 17 * * 5": "Every two weeks, Fridays at 5 PM",
    "0 6 1 * *": "The 1st of each month at 6 AM",
    "*/15 9-16 * * 1-5": "Every 15 minutes in business hours",
}


class _Priced(Input):
    currency: Currency


def zone_of(user: User) -> ZoneInfo:
    """UTC for a zone that is no longer known, since the member page is where it is mended."""
    try:
        return find_zone(user.timezone)
    except InvalidSchedule:
        return ZoneInfo("UTC")


def instant(text: str, zone: ZoneInfo) -> datetime:
    """A time on the member's own clock."""
    try:
        day, clock = text.upper().replace("T", " ").split(maxsplit=1)
        time = datetime.fromisoformat(f"{day}T{clock.strip()}")
    except ValueError:
        raise Invalid(
            starts_at=f"{text[:80]!r} is no date and time; write it as in 2026-03-06 15:00"
        ) from None
    if time.tzinfo:
        return time
    before, after = (zone.utcoffset(time.replace(fold=fold)) for fold in (0, 1))
    if before != after:
        raise Invalid(
            starts_at=f"the clocks change in {zone.key} and skip or repeat {time:%H:%M}; choose another time"
        )
    return time.replace(tzinfo=zone)


def currency_code(text: str) -> str:
    return _Priced.parse({"currency": text}).currency


def minor_units(text: str, currency: str) -> int | None:
    if not text.strip():
        return None
    places = exponent(currency_code(currency))
    amount = Decimal(text) if re.fullmatch(r"\s*[0-9]{1,13}(\.[0-9]{1,9})?\s*", text) else None
    if amount is None or amount != round(amount, places):
        example = f"90 or {90.5:.{places}f}" if places else "9000"
        raise Invalid(hourly_rate=f"{text[:80]!r} will not do: write the amount alone, as in {example}")
    return int(amount.scaleb(places))


def price_shown(form: Mapping[str, str]) -> dict[str, str]:
    """The chosen mentor's, of those that the page listed in `prices` as id:rate:currency."""
    for price in form.get("prices", "").split():
        match price.split(":"):
            case [id, rate, currency] if id == form.get("mentor_id", "").strip():
                return {"hourly_rate": rate, "currency": currency}
    return {}


def timing(form: Mapping[str, str]) -> dict[str, str | bool]:
    """Of the list and the box, the one that was changed counts. `was` and `was_preset` are as first shown."""
    line, preset = form.get("cron", "").strip(), form.get("preset", "")
    typed = bool(line) and line != form.get("was")
    if typed and preset not in ("", line, form.get("was_preset", preset)):
        raise Invalid(cron="you chose a time and also wrote a cron; empty this box, or choose 'By my cron'")
    chosen = line if typed else preset or line
    if chosen == AS_IT_IS:
        return {}
    if not chosen:
        raise Invalid(cron="choose a time from the list, or write a cron such as 30 7 * * MON")
    line, found = re.subn(r"(?i)^(every\s+(two|2|other)\s+weeks?|fortnightly)[\s,:]+", "", chosen)
    return {"cron": line, "fortnightly": bool(found)}


@cache
def zone_names() -> list[str]:
    """One for each region's clocks, without the old aliases."""
    lines = (files("tzdata") / "zoneinfo" / "zone.tab").read_text("utf-8").splitlines()
    return ["UTC", *sorted(line.split("\t")[2] for line in lines if not line.startswith("#"))]
