"""A session's length, in the unit that its cell or its heading names."""

import re
from decimal import Decimal

from mentoring.domain.bookings import LONGEST, MINUTE
from mentoring.domain.lengths import in_minutes
from mentoring.importing.sheets.header import words
from mentoring.importing.sheets.workbooks import written_out

MOST = LONGEST // MINUTE
_UNITS = {
    "m|mins?|minute[ns]?|minutos|minuti": Decimal(1),
    # Time trackers call hours with a decimal point "decimal".
    "h|hrs?|hours?|std|stunden?|heures?|horas?|decimal": Decimal(60),
    "s|secs?|seconds?": Decimal(1) / 60,
}
_AMOUNT = re.compile(r"(\d*[.,]?\d+) ?([a-z]*)\.?")


def length(text: str, heading: str = "minutes") -> int:
    """Minutes, from `90`, `90 min`, `1.5 h` or `1:30`."""
    text = written_out(text)[:40].lower()
    if parts := _AMOUNT.fullmatch(text):
        number = Decimal(parts[1].replace(",", "."))
        unit = _unit([parts[2]]) if parts[2] else _unit(words(heading)) or _usual_unit(number, heading)
        minutes = number * (unit or 0)
        # 20 minutes are 0.33 hours.
        if abs(minutes - round(minutes)) <= (unit or 0) / 200:
            minutes = Decimal(round(minutes))
    else:
        minutes = Decimal(str(in_minutes(text)))
    if not 1 <= minutes <= MOST or minutes % 1:
        raise ValueError(f"use a whole number of minutes from 1 to {MOST}")
    return int(minutes)


def checked(minutes: float) -> int:
    if not 1 <= round(minutes) <= MOST:
        raise ValueError(f"the session must end from 1 to {MOST} minutes after its start")
    return round(minutes)


def _unit(among: list[str]) -> Decimal | None:
    found = (unit for names, unit in _UNITS.items() for word in among if re.fullmatch(names, word))
    return next(found, None)


def _usual_unit(number: Decimal, heading: str) -> Decimal:
    if 0 < number * 60 <= MOST or re.search(r"[(\[]", heading):
        raise ValueError(
            f"neither it nor its heading names a unit; write {number:f} h or {number:f} min, or "
            "head the column hours or minutes"
        )
    return Decimal(1)
