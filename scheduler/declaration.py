"""Declaring a job."""

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from scheduler.cron import Cron
from scheduler.cron.zones import find_zone
from scheduler.errors import InvalidSchedule
from scheduler.run import Run

Duration = float | timedelta

LONGEST_RETRY_DELAY = 30 * 86_400
LONGEST = 100 * 365 * 86_400
"""Seconds. Any duration up to this can be added to an instant."""


@dataclass(frozen=True, eq=False)
class Job:
    """What `@job` makes of a function. Calling it calls the function, which is handy in a test."""

    name: str
    function: Callable[[Run[Any]], Any]
    cron: Cron | None
    timeout: float | None
    retries: int
    retry_delay: float
    backoff: float
    catch_up: float | None
    idempotent: bool
    critical: bool

    @cached_property
    def is_async(self) -> bool:
        return inspect.iscoroutinefunction(self.function)

    def __call__(self, run: Run[Any]) -> Any:
        return self.function(run)

    def delay_after(self, attempt: int) -> float:
        """Seconds from the end of a failed attempt to its retry."""
        growth = math.exp(min((attempt - 1) * math.log(self.backoff), 50))
        return round(min(self.retry_delay * growth, LONGEST_RETRY_DELAY), 6)


def job(
    name: str,
    cron: str | None = None,
    *,
    timezone: str = "UTC",
    timeout: Duration | None = 300,
    retries: int = 0,
    retry_delay: Duration = 60,
    backoff: float = 2,
    catch_up: Duration | bool | None = None,
    idempotent: bool = False,
    critical: bool = False,
) -> Callable[[Callable[[Run[Any]], Any]], Job]:
    """Declare a job. Without a cron it is run by stored schedules. Nothing is registered globally.

    `catch_up` is how late a tick may still run: by default any, and with 0 or False only a tick on time.
    `idempotent` lets a run that was interrupted run once more. `backoff` multiplies each retry's delay.
    """
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.:-]{0,99}", name):
        raise InvalidSchedule(
            "name", f"invalid job name {name!r}: use up to 100 letters, digits and dashes, as in @job('tidy')"
        )
    if not isinstance(retries, int) or retries < 0:
        raise InvalidSchedule("retries", f"retries of {name!r} is {retries!r}: use a whole number from 0")
    if not isinstance(backoff, int | float) or not 1 <= backoff < math.inf:
        raise InvalidSchedule("backoff", f"backoff of {name!r} is {backoff!r}: use a factor from 1")
    find_zone(timezone)

    def declare(function: Callable[[Run[Any]], Any]) -> Job:
        if isinstance(function, Job):
            # Discovery would find only the outer one.
            raise InvalidSchedule(
                "job",
                f"{name!r} and {function.name!r} decorate one function: give each a function of its own",
            )
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise InvalidSchedule("job", f"the job {name!r} yields, so its body would never run: use return")
        try:
            inspect.signature(function).bind(None)
        except TypeError:
            raise InvalidSchedule("job", f"the job {name!r} must take one argument, the run") from None
        return Job(
            name=name,
            function=function,
            cron=None if cron is None else Cron.parse(cron, timezone),
            timeout=None if timeout is None else seconds("timeout", timeout),
            retries=retries,
            retry_delay=seconds("retry_delay", retry_delay, zero=True),
            backoff=backoff,
            catch_up=None
            if catch_up is None or catch_up is True
            else seconds("catch_up", catch_up, zero=True),
            idempotent=idempotent,
            critical=critical,
        )

    return declare


def seconds(field: str, duration: Duration, *, zero: bool = False) -> float:
    value = duration.total_seconds() if isinstance(duration, timedelta) else duration
    if not isinstance(value, int | float) or not 0 <= value <= LONGEST or not (value or zero):
        least = "from 0" if zero else "above 0"
        raise InvalidSchedule(
            field, f"{field} is {duration!r}: use seconds or a timedelta {least}, up to 100 years"
        )
    return float(value)
