"""Durations and counts as people read them."""

from itertools import pairwise

from ..store.queries.backlog import MOST_COUNTED

UNITS = ((86_400, "d"), (3_600, "h"), (60, "min"), (1, "s"))


def span(seconds: float) -> str:
    """The largest unit, and the next one while it still matters: `3 h 20 min`, `14 h`."""
    whole = int(abs(seconds))
    for (size, unit), (smaller, lesser) in pairwise(UNITS):
        if whole >= size:
            count, rest = whole // size, whole % size // smaller
            return f"{count} {unit} {rest} {lesser}" if rest and count < 5 else f"{count} {unit}"
    return f"{whole} s"


def duration(milliseconds: float) -> str:
    if milliseconds < 999.5:
        return f"{milliseconds:.0f} ms"
    return f"{milliseconds / 1000:.3g} s" if milliseconds < 60_000 else span(milliseconds / 1000)


def exact(seconds: float | None) -> str:
    """For a field that is read back: `90 min`. Empty for nothing."""
    size, unit = next((each for each in UNITS if not (seconds or 0) % each[0]), UNITS[-1])
    return f"{seconds / size:.12g} {unit}" if seconds else ""


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def capped(count: int) -> str:
    """A count of waiting or failed runs, which stops at a bound."""
    return f"{count:,}{'+' if count >= MOST_COUNTED else ''}"
