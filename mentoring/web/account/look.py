"""The members' templates, in the dashboard's look."""

import re
from datetime import date, datetime
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

from mentoring.domain.refusals import Invalid, NotFound, Refusal
from mentoring.mail.content.filters import duration, money
from scheduler.dashboard.look import Look

TEMPLATES = Path(__file__).parents[2] / "templates" / "account"

_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+\+00:00")


@cache
def look() -> Look:
    made = Look(TEMPLATES, script=TEMPLATES / "page.js")
    made.templates.filters.update({each.__name__: each for each in (local, localized, month, plain, money)})
    made.templates.filters["minutes"] = duration
    return made


def local(instant: datetime, zone: ZoneInfo) -> str:
    there = instant.astimezone(zone)
    return f"{there:%a} {there.day} {there:%b %Y, %H:%M}"


def month(code: str) -> str:
    return f"{date.fromisoformat(f'{code}-01'):%B %Y}"


def plain(refusal: Refusal, field: str | None = None) -> str:
    """What a member is told, of the whole or beside one field. The API's own text may hold ids."""
    if refusal.plain:
        return refusal.plain
    if isinstance(refusal, NotFound):
        return "That could not be found."
    if isinstance(refusal, Invalid) and refusal.fields:
        faults = [refusal.fields[field]] if field else refusal.fields.values()
        return " ".join(localized(fault, None) for fault in faults)
    return "That cannot be done now. Nothing was changed."


def localized(message: str, zone: ZoneInfo | None) -> str:
    """A refusal as a sentence, with its times as the member typed them."""
    if zone:
        message = _INSTANT.sub(lambda found: local(datetime.fromisoformat(found[0]), zone), message)
    return f"{message[:1].upper()}{message[1:]}{'' if message.endswith(('.', '?')) else '.'}"
