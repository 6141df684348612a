"""Which minutes of the hour the declared jobs start on, and which of them start together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import combinations_with_replacement, cycle

from cronsim import CronSim

from ..cron import Cron
from ..cron.zones import offset_at
from ..database import MICROSECOND
from ..declaration import Job
from ..records import Schedule
from ..timing import Timing

YEAR = timedelta(days=366)
MOST_WARNINGS = 5


def as_scheduled(jobs: Mapping[str, Job], schedules: Iterable[Schedule]) -> list[Job]:
    """The jobs with the timings that hold, which an operator may have edited."""
    found = dict(jobs)
    for row in schedules:
        if not row.rescheduled:
            continue
        if row.cron and not row.unreadable:
            cron, job = Cron.parse(row.cron, row.timezone), jobs[row.key]
            found[row.key] = replace(
                job, cron=cron, every=None, start=row.start, end=row.end, jitter=row.jitter
            )
        else:
            del found[row.key]
    return list(found.values())


def start_minutes(jobs: Iterable[Job], now: datetime) -> dict[str, set[int]]:
    """In UTC. A job that starts every minute is left out, because no other could keep clear of it."""
    found = {}
    for job in jobs:
        if job.cron:
            shift = offset_at(job.cron.zone, now) // timedelta(minutes=1)
            minutes = {(minute - shift) % 60 for minute in CronSim(job.cron.expression, now).minutes}
            if len(minutes) < 60:
                found[job.name] = minutes
    return found


def meetings(jobs: Iterable[Job], now: datetime) -> dict[tuple[str, ...], set[int]]:
    """The groups of jobs that really start together in the coming year, each with its minutes of the hour."""
    jobs = list(jobs)
    minutes = start_minutes(jobs, now)
    names: dict[Timing, list[str]] = defaultdict(list)
    for job in jobs:
        if job.name in minutes and job.timing and not job.jitter:
            names[job.timing].append(job.name)
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    together: dict[datetime, set[str]] = defaultdict(set)
    for one, other in combinations_with_replacement(names, 2):
        pair = {*names[one], *names[other]}
        if (
            len(pair) > 1
            and minutes[names[one][0]] & minutes[names[other][0]]
            and (at := _meeting(one, other, today))
        ):
            together[at] |= pair
    found = {}
    for at, group in sorted(together.items()):
        if not any(group < larger for larger in together.values()):
            found[tuple(name for name in minutes if name in group)] = {at.minute}.union(
                set.intersection(*(minutes[name] for name in group))
            )
    return found


def clashes(jobs: Iterable[Job], now: datetime) -> list[str]:
    jobs = list(jobs)
    free = sorted(set(range(60)).difference(*start_minutes(jobs, now).values()))
    advice = f"; free minutes include {_list(free[:8])}" if free else ""
    sentences = []
    for names, minutes in meetings(jobs, now).items():
        last = names[-1] if len(names) <= 6 else f"{len(names) - 5} more"
        who = f"{', '.join(names[:-1][:5])} and {last} {'all' if names[2:] else 'both'}"
        sentences.append(f"{who} start at minute {_list(sorted(minutes))}{advice}")
    if len(sentences) > MOST_WARNINGS:
        sentences[MOST_WARNINGS - 1 :] = [
            f"{len(sentences) - MOST_WARNINGS + 1} more groups of jobs start together"
        ]
    return sentences


@lru_cache(maxsize=4096)
def _meeting(one: Timing, other: Timing, today: datetime) -> datetime | None:
    """The first minute in which both tick. Each in turn leaps to the other's next tick."""
    if not _times_of_day(one, today) & _times_of_day(other, today):
        return None
    minute = today
    for turn, timing in zip(range(800), cycle((one, other)), strict=False):
        tick = timing.after(minute - MICROSECOND)
        if tick is None or tick > today + YEAR:
            return None
        if turn and tick.replace(second=0) == minute:
            return minute
        minute = tick.replace(second=0)
    return None


@lru_cache(maxsize=1024)
def _times_of_day(timing: Timing, today: datetime) -> set[int]:
    """Minutes from midnight in UTC, in any season."""
    assert timing.cron
    parsed = CronSim(timing.cron.expression, today)
    shifts = {
        offset_at(timing.cron.zone, today + month * YEAR / 12) // timedelta(minutes=1) for month in range(12)
    }
    return {
        (60 * hour + minute - shift) % 1440
        for hour in parsed.hours
        for minute in parsed.minutes
        for shift in shifts
    }


def _list(minutes: list[int]) -> str:
    return ", ".join(map(str, minutes))
