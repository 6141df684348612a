"""The verdict, derived from rows when asked."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..clock import SKEW, Clock
from ..declaration import Job
from ..errors import describe_error
from ..health import Health
from ..problem import Check, Problem
from ..store.queries import vitals
from ..store.queries.failures import Whose
from .blocked import blocked_loops
from .checks import own_problems

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncConnection

MAX_HEARTBEAT_AGE = timedelta(minutes=15)
CHECK_TIMEOUT = 5.0

Reading = Callable[[], AbstractAsyncContextManager["AsyncConnection"]]

OWN = "alerts"
"""The duty of looking for the scheduler's own problems."""


class Findings(NamedTuple):
    health: Health
    by_check: dict[str, list[Problem]]
    """By the duty of the check that found them."""


async def examine(
    reading: Reading,
    clock: Clock,
    jobs: Mapping[str, Job],
    checks: Mapping[str, Check],
    unwritable: str | None,
    whose: Whose | None,
) -> Findings:
    try:
        async with asyncio.timeout(CHECK_TIMEOUT), reading() as connection:
            database_id, beat, watchdog_seen_at = await connection.run_sync(vitals.vitals)
    except Exception as error:
        summary = f"The database cannot be read: {describe_error(error).splitlines()[0]}"
        advice = "See that the database is up and its disk has room. Nothing starts until it is back."
        lost = [Problem("database", summary, advice, critical=True)]
        return Findings(Health("down", None, None, lost), {OWN: lost})

    async def scheduler_check(now: datetime) -> list[Problem]:
        async with reading() as connection:
            return await connection.run_sync(
                lambda on: [*own_problems(on, jobs, now, whose), *blocked_loops(on, now)]
            )

    now = clock.now()
    age = now - beat
    silence = _silence(age)
    found = {OWN: [*_unwritable(unwritable), *silence, *await _contained(scheduler_check, now)]}
    found |= {duty: await _contained(check, now) for duty, check in checks.items()}
    problems = [problem for each in found.values() for problem in each]
    problems.sort(key=lambda problem: not problem.critical)
    seconds = round((age if silence else max(age, timedelta())).total_seconds(), 3)
    status: Literal["ok", "degraded", "down"] = "down" if silence else "degraded" if problems else "ok"
    return Findings(Health(status, seconds, database_id, problems, watchdog_seen_at), found)


def _unwritable(cause: str | None) -> list[Problem]:
    summary = f"The database cannot be written, so no job starts and no change is saved: {cause}"
    advice = (
        "Make room on its disk, or end the program that holds its write lock. Work then resumes by itself."
    )
    return [Problem("database-unwritable", summary, advice, critical=True)] if cause else []


def _silence(age: timedelta) -> list[Problem]:
    if age > MAX_HEARTBEAT_AGE:
        summary = f"No heartbeat for {age // timedelta(minutes=1)} minutes: jobs are not running."
        advice = (
            "See that a server is running with crons enabled and can write to its database; read its log."
        )
    elif age < -SKEW:
        summary = f"The last heartbeat lies {-age // timedelta(minutes=1)} minutes in the future."
        advice = "The clock has stepped back, or was wrong. Check it. Ticks that have run do not run again."
    else:
        return []
    return [Problem("heartbeat", summary, advice, critical=True)]


async def _contained(check: Check, now: datetime) -> list[Problem]:
    try:
        async with asyncio.timeout(CHECK_TIMEOUT):
            problems = list(await check(now))
        if not all(isinstance(problem, Problem) for problem in problems):
            raise TypeError("a check returns a list of Problem")
        return problems
    except (Exception, SystemExit) as error:
        name = getattr(getattr(check, "func", check), "__name__", type(check).__name__)
        summary = f"The check {name} raised {describe_error(error)}"
        return [Problem(f"check-failed:{name}", summary, "Fix it: the problems that it looks for go unseen.")]
