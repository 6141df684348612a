"""Times as people and spreadsheets write them."""

import re
import unicodedata
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

from mentoring.domain.bookings import LONGEST
from mentoring.importing.cells.dates import EXAMPLE, Dates
from mentoring.importing.cells.zones import zone_name
from mentoring.importing.sheets.workbooks import Number

_CLOCK = (
    r"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?|(?= ?[ap]\.? ?m|h| uhr))"
    r"(?: ?(?P<half>[ap])\.? ?m\b\.?| ?h\b| uhr)?"
    r" ?(?:(?P<from>utc|gmt)?(?P<offset>[-+]\d\d?(?::?\d\d)?)"
    r"|(?P<utc>z|utc|gmt)|(?P<zone>[a-z]+/\S+|[a-z]{2,4}))?"
)
_TIME = re.compile(_CLOCK)
_MOMENT = re.compile(r"(?P<date>.+?)(?P<between>,? (?:at|um|à|a las|kl\.?|-) |,? |(?<=\d)t)" + _CLOCK)
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_PART_OF_DAY = re.compile(r"0(?:[.,]\d{3,}|[.,]\d)?")
_MIDNIGHT = re.compile(r",?[ t](?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? ?am)$")
# Spreadsheets give a time without a date their first day.
_NO_DAY = re.compile(r"^(?:1899-12-3[01]|190[04]-01-0[01]|(?:12/30|30[./]12)[./]1899)[ t]")
_NO_ZONE = re.compile(r"(?i)local( time)?|iso.*|(12|24)[ -]?h.*|am/pm|.*(yy|jj|aa|hh|h:mm).*|")
_HALVES = {"午前": "am", "上午": "am", "오전": "am", "午後": "pm", "下午": "pm", "오후": "pm"}
_HALF_FIRST = re.compile(f"({'|'.join(_HALVES)}) ?([\\d:]+)")


def join(day: str, clock: str, day_0: date) -> str:
    """One text of a date's cell and a time's. A spreadsheet may have filled either out with the other."""
    if not (day and clock):
        return _MIDNIGHT.sub("", day.lower()) if day else clock
    time = _time_of_day(clock)
    if not _TIME.fullmatch(time) and (_MOMENT.fullmatch(time) or _SERIAL.fullmatch(time)):
        return clock
    return f"{_MIDNIGHT.sub('', _plain(_unserial(day, day_0)))} {time}"


def is_time_of_day(text: str) -> bool:
    return bool(_TIME.fullmatch(_time_of_day(text)))


def is_day(text: str) -> bool:
    """Whether it has no time, or only the midnight that a spreadsheet gives a date."""
    return text.isdecimal() or not (
        _SERIAL.fullmatch(text) or _MOMENT.fullmatch(_MIDNIGHT.sub("", _plain(text)))
    )


class Times:
    """Reads the cells of one column. `units` are what its headings add, such as `UTC` or `dd/mm/yyyy`."""

    def __init__(self, column: list[str], dates: str | None, *units: str, day_0: date) -> None:
        found = (_MOMENT.fullmatch(_plain(text)) for text in set(column))
        self._dates = Dates({parts["date"] for parts in found if parts}, dates, " ".join(units))
        self._day_0 = day_0
        said = (part.strip() for unit in units for part in unit.split(","))
        self._zones = {part for part in said if not _NO_ZONE.fullmatch(part)}

    def read(self, text: str) -> datetime:
        """It has a zone only if the cell or its heading gives one."""
        if _SERIAL.fullmatch(text) and text.isdecimal():
            raise ValueError(f"it is a day without a time; {EXAMPLE}")
        if not (parts := _MOMENT.fullmatch(_plain(_unserial(text, self._day_0)))):
            raise ValueError(f"it is no date with a time; {EXAMPLE}")
        day, clock = self._dates.read(parts["date"]), _since_midnight(parts)
        if _may_be_a_span(parts, clock):
            raise ValueError(
                f"{parts['offset']} could be its end or an offset; put an end in a column of its own, or "
                f"write UTC{parts['offset']}"
            )
        return datetime(day.year, day.month, day.day, tzinfo=_zone(parts) or self._zone()) + clock

    def end(self, text: str, start: datetime) -> datetime:
        """A time without a date is the first such from the start on."""
        if not (parts := _TIME.fullmatch(_time_of_day(text))):
            return self.read(text)
        zone = _zone(parts) or self._zone() or start.tzinfo
        start = start.astimezone(zone) if start.tzinfo else start
        found = datetime(start.year, start.month, start.day, tzinfo=zone) + _since_midnight(parts)
        return found + timedelta(days=found.replace(tzinfo=None) < start.replace(tzinfo=None))

    def _zone(self) -> tzinfo | None:
        try:
            zones = {_zone_called(name) for name in self._zones}
        except ValueError as error:
            raise ValueError(f"its heading names a zone, but {error}") from None
        if len(zones) > 1:
            raise ValueError("the headings of its date and its time name different zones; mend one of them")
        return next(iter(zones), None)


def _plain(text: str) -> str:
    text = text[:100].lower()
    if text.isascii():
        return text
    text = re.sub(
        r"(\d)[時时시] ?(\d\d)?[分분]?",
        lambda m: f"{m[1]}:{m[2] or '00'}",
        unicodedata.normalize("NFKC", text),
    )
    text = re.sub(r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일] ?(?:\(.\))?", r"\1-\2-\3 ", text)
    return " ".join(_HALF_FIRST.sub(lambda m: f" {m[2]} {_HALVES[m[1]]}", text).split())


def _time_of_day(text: str) -> str:
    if _PART_OF_DAY.fullmatch(text) or (isinstance(text, Number) and re.fullmatch(r"0\.\d+", text)):
        minutes = round(Decimal(text.replace(",", ".")) * 24 * 60)
        return f"{minutes // 60}:{minutes % 60:02}"
    return _NO_DAY.sub("", _plain(text))


def _unserial(text: str, day_0: date) -> str:
    if not _SERIAL.fullmatch(text):
        return text
    days, minutes = divmod(round(Decimal(text.replace(",", ".")) * 24 * 60), 24 * 60)
    return f"{day_0 + timedelta(days)} {minutes // 60}:{minutes % 60:02}"


def _since_midnight(parts: re.Match[str]) -> timedelta:
    hour, minute = int(parts["hour"]), int(parts["minute"] or 0)
    second = Decimal((parts["second"] or "0").replace(",", "."))
    if parts["half"] and 1 <= hour <= 12:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    if (
        (hour, minute, second) > (24, 0, 0)
        or minute > 59
        or second >= 60
        or (parts["half"] == "a" and hour > 12)
    ):
        raise ValueError(f"there is no such time; {EXAMPLE}")
    return timedelta(hours=hour, minutes=minute, seconds=round(second))


def _may_be_a_span(parts: re.Match[str], clock: timedelta) -> bool:
    """As `9:00-10:00` may."""
    until = re.fullmatch(r"-(\d\d?)(?::(\d\d))?", parts["offset"] or "")
    if not until or parts["from"] or parts["second"] or parts["between"] == "t":
        return False
    # Without am and pm, 11:00-1:00 is a span too.
    span = (timedelta(hours=int(until[1]), minutes=int(until[2] or 0)) - clock) % timedelta(hours=12)
    return timedelta() < span <= LONGEST and (clock < timedelta(hours=13) or int(until[1]) > 12)


def _zone(parts: re.Match[str]) -> tzinfo | None:
    name = parts["offset"] or parts["zone"] or parts["utc"]
    return _zone_called(name) if name else None


def _zone_called(name: str) -> tzinfo:
    if offset := re.fullmatch(r"(?i)(?:utc|gmt)? ?([-+])(\d\d?):?(\d\d)?", name):
        hours, minutes = int(offset[2]), int(offset[3] or 0)
        if hours > 14 or minutes > 59:
            raise ValueError("there is no such offset from UTC; write it as in +01:00")
        return timezone(int(f"{offset[1]}1") * timedelta(hours=hours, minutes=minutes))
    return UTC if name.lower() in ("z", "utc", "gmt") else ZoneInfo(zone_name(name))


def instant(local: datetime) -> datetime:
    """In UTC. A time that daylight saving skips or repeats is refused."""
    early, late = local.astimezone(UTC), local.replace(fold=1).astimezone(UTC)
    if early > late:
        raise ValueError(f"the clocks skip this time in {local.tzinfo}, for daylight saving; use another")
    if early < late:
        ways = " or ".join(local.replace(fold=fold).isoformat(" ", "minutes") for fold in (0, 1))
        raise ValueError(f"this time comes twice in {local.tzinfo}, as daylight saving ends; write {ways}")
    return early
