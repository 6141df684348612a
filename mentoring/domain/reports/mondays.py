"""A member's own report stands in for the Monday mail, which must not begin because they stop that report."""

from datetime import datetime, time, timedelta

from scheduler import Cron, InvalidSchedule, Schedule
from scheduler.cron.zones import find_zone

DAY = timedelta(days=1)


def ticks_on_mondays(timing: Schedule, timezone: str, now: datetime) -> bool:
    """On a Monday of the next two weeks, in the member's zone. If that cannot be told, it is taken to."""
    try:
        zone = find_zone(timezone)
    except InvalidSchedule:
        return True
    today = datetime.combine(now.astimezone(zone).date(), time(), zone)
    mondays = [day for count in range(15) if (day := today + count * DAY).weekday() == 0]
    if timing.cron and not timing.unreadable:
        cron = Cron.parse(timing.cron, timing.timezone)
        return any(next(cron.ticks(day - timedelta(seconds=1))) < day + DAY for day in mondays)
    if not (timing.every and (first := timing.next_tick or timing.start)):
        return True
    # By the wall clock, which an interval of whole days keeps.
    beat, every = first.astimezone(zone), timedelta(seconds=timing.every)
    return any((beat - day) % every < DAY for day in mondays)
