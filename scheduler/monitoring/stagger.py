"""Which minutes of the hour the declared jobs start on."""

from collections.abc import Iterable
from datetime import datetime
from itertools import combinations

from cronsim import CronSim

from scheduler.declaration import Job


def start_minutes(jobs: Iterable[Job], now: datetime) -> dict[str, set[int]]:
    """In UTC. A job that starts every minute is left out, because no other could keep clear of it."""
    found = {}
    for job in jobs:
        if job.cron:
            shift = int((now.astimezone(job.cron.zone).utcoffset() or now - now).total_seconds() // 60)
            minutes = {(minute - shift) % 60 for minute in CronSim(job.cron.expression, now).minutes}
            if len(minutes) < 60:
                found[job.name] = minutes
    return found


def clashes(jobs: Iterable[Job], now: datetime) -> list[str]:
    minutes = start_minutes(jobs, now)
    free = sorted(set(range(60)).difference(*minutes.values()))
    advice = f"; free minutes include {_list(free[:8])}" if free else ""
    return [
        f"{one} and {other} both start at minute {_list(sorted(shared))}{advice}"
        for one, other in combinations(minutes, 2)
        if (shared := minutes[one] & minutes[other])
    ]


def _list(minutes: list[int]) -> str:
    return ", ".join(map(str, minutes))
