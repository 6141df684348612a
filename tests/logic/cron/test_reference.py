"""`Cron` against a daemon that wakes every minute, as Debian's does, around every zone's clock changes."""

import random
from bisect import bisect_left, bisect_right
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo, available_timezones

import pytest

from scheduler import Cron

MINUTE, HOUR, WEEK = timedelta(minutes=1), timedelta(hours=1), timedelta(weeks=1)
ZONES = sorted(available_timezones() - {"localtime"})
RANGES = [(0, 59), (0, 23), (1, 31), (1, 12), (0, 6)]


def daemon(line, minutes):
    """The instants at which a crontab line fires, given each minute with what the wall clock shows."""
    fields = line.split()
    minute, hour, day, month, weekday = (expand(f, *span) for f, span in zip(fields, RANGES, strict=True))
    days_agree = all if "*" in fields[2][0] + fields[4][0] else any

    def matches(wall):
        if not (wall.minute in minute and wall.hour in hour and wall.month in month):
            return False
        return days_agree([wall.day in day, wall.isoweekday() % 7 in weekday])

    if "*" in fields[0][0] + fields[1][0]:
        return [instant for instant, wall in minutes if matches(wall)]
    # A fixed time: each minute of the wall clock is dealt with once, as soon as it has been reached.
    fired, next_wall = set(), minutes[0][1]
    for instant, wall in minutes:
        while next_wall <= wall:
            if matches(next_wall):
                fired.add(instant)
            next_wall += MINUTE
    return sorted(fired)


def expand(field, low, high):
    values = set()
    for term in field.split(","):
        span, _, step = term.partition("/")
        ends = [low, high] if span == "*" else [int(end) for end in span.split("-")]
        values.update(range(ends[0], ends[-1] + 1, int(step or 1)))
    return values


def last_changes(zone):
    """The zone's last change forward and last change back, from 1980 to 2026."""
    changes, later = {}, datetime(2027, 1, 1, tzinfo=UTC)
    while later.year >= 1980 and len(changes) < 2:
        earlier = later - WEEK
        before = earlier.astimezone(zone).utcoffset()
        shift = later.astimezone(zone).utcoffset() - before
        # Debian takes a change of three hours or more for a correction, to which its rule does not apply.
        if shift and abs(shift) < 3 * HOUR:
            unchanged = bisect_left(
                range(WEEK // MINUTE),
                True,
                key=lambda n: (earlier + n * MINUTE).astimezone(zone).utcoffset() != before,
            )
            changes.setdefault(shift > timedelta(), earlier + unchanged * MINUTE)
        later = earlier
    return changes.values()


def lines(chance, wall):
    """Lines aimed at the hours around a change: two with fixed times, and two that follow the wall clock."""

    def hours():
        return ",".join(str((wall.hour + n) % 24) for n in chance.sample(range(-2, 3), chance.randint(1, 3)))

    def minutes():
        return chance.choice(["0", "30", "59", "15,45", "0-59/20", str(chance.randrange(60))])

    def days():
        day, weekday = (
            chance.choice([wall.day, wall.day % 28 + 1]),
            (wall.weekday() + chance.randint(1, 2)) % 7,
        )
        return chance.choice(["* * *", "* * *", f"{day} * *", f"{day} * {weekday}", f"*/2 * {weekday}"])

    yield f"{minutes()} {hours()} * * *"
    yield f"{minutes()} {chance.choice([hours(), '0-23'])} {days()}"
    yield f"*/{chance.choice([7, 20, 30])} {hours()} {days()}"
    yield f"{minutes()} {chance.choice(['*', '*/2', '*/5'])} {days()}"


@pytest.mark.parametrize("share", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 4))])
def test_cron_agrees_with_a_minute_by_minute_daemon_in_every_zone(share):
    compared = 0
    for name in ZONES[share::4]:
        zone, chance = ZoneInfo(name), random.Random(name)
        for change in last_changes(zone):
            instants = [change + n * MINUTE for n in range(-4 * 60, 26 * 60)]
            minutes = [(instant, instant.astimezone(zone).replace(tzinfo=None)) for instant in instants]
            for line in lines(chance, change.astimezone(zone)):
                cron, expected, case = Cron.parse(line, name), daemon(line, minutes), (line, name, change)
                ticks = takewhile(instants[-1].__ge__, cron.ticks(instants[0] - MINUTE))
                assert list(ticks) == expected, case
                for _ in range(4):
                    probe = (change + chance.uniform(-2, 2) * HOUR).astimezone(zone)
                    passed = bisect_right(expected, probe)
                    if passed:
                        assert cron.latest(probe) == expected[passed - 1], (case, probe)
                    if passed < len(expected):
                        assert cron.after(probe) == expected[passed], (case, probe)
                compared += len(expected)
    assert compared > 5000
