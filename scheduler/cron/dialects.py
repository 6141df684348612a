"""Other schedulers' ways to write a cron, which would be misread or refused without a cause."""

import re

_AWS_DAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_SECONDS = {"S": 1, "M": 60, "H": 3_600, "D": 86_400, "W": 604_800}


def foreign(typed: str, text: str) -> str | None:
    """What is foreign about a line, and what to write instead. `text` is the line in capitals."""
    if zoned := re.match(r"(?is)(CRON_TZ|TZ)\s*=\s*(\S*)\s*(.*)", typed):
        return (
            f"{zoned[1]}= is not read; write {zoned[3][:80]!r}, and give timezone={zoned[2][:80]!r} beside it"
        )
    if text.startswith(("@EVERY", "RATE(")):
        parts = re.findall(r"(\d{1,9}(?:\.\d{1,9})?) ?(?!MS)([SMHDW])", text)
        seconds = sum(float(count) * _SECONDS[unit] for count, unit in parts) or 5_400
        return f"an interval is not a cron; use every={seconds:.12g} (seconds, or a timedelta) instead"
    fields = text.removeprefix("CRON(").removesuffix(")").split()
    if len(fields) == 6 and ("?" in (fields[2], fields[4]) or re.fullmatch(r"\d{4}(-\d{4})?", fields[5])):
        years = "" if fields[5] == "*" else ", with start= and end= for the years"
        return (
            "this is AWS's form, which ends in a year, but here six fields start with seconds; write "
            f"{_from_aws(fields)!r}{years}"
        )
    if len(fields) == 7:
        return "it needs five fields, or six with seconds first, not 7; for years use start= and end="
    if len(fields) in (5, 6) and (nearest := re.search(r"\b(\d+)W\b", fields[-3])):
        return (
            f"W, the weekday nearest to day {nearest[1]}, is not supported; use {nearest[1]} for that very "
            "day, LW for the last weekday, or a weekday such as MON#3"
        )
    if any(re.fullmatch(r"H(\(.*\))?(/\d+)?", field) for field in fields):
        return "Jenkins's H is not supported; write a number, and spread the starts with jitter="
    return None


def doubt_about(expression: str) -> str | None:
    """For a stored cron that may have been pasted from AWS, whose `?` was stored as `*`."""
    fields = expression.split()
    if len(fields) != 6 or fields[5] != "*" or fields[0] == "*" or "*" not in (fields[2], fields[4]):
        return None
    if any(int(hour) > 23 for hour in re.findall(r"[0-9]+", fields[1])):
        return None
    return (
        f"{expression!r} is read with seconds first. If it was pasted from AWS, write {_from_aws(fields)!r}. "
        "If it is right, save it again to end this warning."
    )


def _from_aws(fields: list[str]) -> str:
    # AWS counts weekdays from Sunday as 1.
    days = re.sub(r"(?<![/#\d])[1-7](?![\dL])", lambda day: _AWS_DAYS[int(day[0]) - 1], fields[4])
    days = re.sub(r"[1-7](?=L)", lambda day: str(int(day[0]) - 1), days)
    return " ".join([*fields[:4], days]).replace("?", "*")
