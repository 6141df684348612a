"""Declaring a job."""

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from .cron import Cron
from .errors import InvalidArgument
from .hosts.imports import refuse_if_missed
from .run import Run
from .timing import Timing
from .values import Duration, seconds

LONGEST_RETRY_DELAY = 30 * 86_400

Overlap = Literal["skip", "queue", "replace"]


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
    timezone: str = "UTC"
    every: float | None = None
    start: datetime | None = None
    end: datetime | None = None
    jitter: float = 0
    overlap: Overlap = "skip"
    every_tick: bool = False
    """It was declared with `catch_up="all"`."""
    limit: int | None = None
    rate: tuple[int, float] | None = None
    """So many starts in so many seconds."""
    per: str | None = None
    priority: int = 0
    queue: str | None = None

    @cached_property
    def timing(self) -> Timing | None:
        """None for a job that has no schedule of its own."""
        zone = self.cron.timezone if self.cron else self.timezone
        timing = Timing(self.cron, self.every, zone, self.start, self.end, self.jitter)
        return timing if self.cron or self.every else None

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
    every: Duration | None = None,
    timezone: str = "UTC",
    start: datetime | None = None,
    end: datetime | None = None,
    jitter: Duration | None = None,
    timeout: Duration | None = 300,
    retries: int = 0,
    retry_delay: Duration = 60,
    backoff: float = 2,
    catch_up: Duration | bool | Literal["all"] | None = None,
    overlap: Overlap = "skip",
    limit: int | None = None,
    idempotent: bool = False,
    critical: bool = False,
) -> Callable[[Callable[[Run[Any]], Any]], Job]:
    """Declare a job. Without `cron` or `every` it is run by stored schedules and by `enqueue`.

    `catch_up` is how late a tick may still run: by default any, and with 0 or False only a tick on time.
    With "all", every tick runs. `limit` is how many of its runs a process has at once.
    `idempotent` lets a run that was interrupted run once more. `backoff` multiplies each retry's delay.
    """
    if callable(name) or "* " in str(name):
        raise InvalidArgument(
            "name", f"invalid job name {name!r:.60}: the name comes first, as in @job('tidy', '0 6 * * *')"
        )
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.:-]{0,99}", name):
        raise InvalidArgument(
            "name", f"invalid job name {name!r}: use up to 100 letters, digits and dashes, as in @job('tidy')"
        )
    if not isinstance(retries, int) or retries < 0:
        raise InvalidArgument("retries", f"retries of {name!r} is {retries!r}: use a whole number from 0")
    if not isinstance(backoff, int | float) or not 1 <= backoff < math.inf:
        raise InvalidArgument("backoff", f"backoff of {name!r} is {backoff!r}: use a factor from 1")
    if overlap not in ("skip", "queue", "replace"):
        raise InvalidArgument(
            "overlap", f"overlap of {name!r} is {overlap!r}: use 'skip', 'queue' or 'replace'"
        )
    if limit is not None and (type(limit) is not int or limit < 1):
        raise InvalidArgument("limit", f"limit of {name!r} is {limit!r}: use a whole number from 1")
    if isinstance(catch_up, str) and catch_up != "all":
        raise InvalidArgument(
            "catch_up", f"catch_up of {name!r} is {catch_up!r}: use 'all', False, seconds or a timedelta"
        )
    if catch_up == "all" and overlap == "replace":
        raise InvalidArgument(
            "overlap", f"overlap of {name!r} is 'replace', but catch_up='all' runs every tick: drop one"
        )
    timing = Timing.parse(cron, every, timezone, start, end, jitter)

    def declare(function: Callable[[Run[Any]], Any]) -> Job:
        refuse_if_missed(name)
        if isinstance(function, Job):
            # Discovery would find only the outer one.
            raise InvalidArgument(
                "job",
                f"{name!r} and {function.name!r} decorate one function: give each a function of its own",
            )
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise InvalidArgument("job", f"the job {name!r} yields, so its body would never run: use return")
        try:
            inspect.signature(function).bind(None)
        except TypeError:
            raise InvalidArgument("job", f"the job {name!r} must take one argument, the run") from None
        return Job(
            name=name,
            function=function,
            cron=timing.cron,
            timeout=None if timeout is None else seconds("timeout", timeout),
            retries=retries,
            retry_delay=seconds("retry_delay", retry_delay, zero=True),
            backoff=backoff,
            catch_up=None
            if catch_up is None or catch_up is True or isinstance(catch_up, str)
            else seconds("catch_up", catch_up, zero=True),
            idempotent=idempotent,
            critical=critical,
            timezone=timing.timezone,
            every=timing.every,
            start=timing.start,
            end=timing.end,
            jitter=timing.jitter,
            overlap=overlap,
            every_tick=catch_up == "all",
            limit=limit,
        )

    return declare
