"""Declaring a job."""

import inspect
import math
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Concatenate, Generic, Literal, Protocol, cast, overload

from typing_extensions import ParamSpec, TypeVar

from .cron import Cron
from .errors import InvalidArgument
from .hosts.imports import refuse_if_missed
from .run import Run
from .signature import Signature
from .timing import Timing
from .values import Duration, checked_name, checked_priority, checked_rate, seconds

P = ParamSpec("P", default=...)
R = TypeVar("R", default=Any)
Result = TypeVar("Result", covariant=True, default=Any)

LONGEST_RETRY_DELAY = 30 * 86_400

Overlap = Literal["skip", "queue", "replace"]


@dataclass(frozen=True, slots=True)
class Call(Generic[Result]):
    """A job with its arguments, to queue or to gather."""

    job: "Job"
    args: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Job(Generic[P, R]):
    """What `@job` makes of a function. Calling it calls the function, which is handy in a test."""

    name: str
    function: Callable[..., Any]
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
    retry_on: tuple[type[BaseException], ...] = (BaseException,)
    aliases: tuple[str, ...] = ()
    isolate: bool = False

    @cached_property
    def signature(self) -> Signature:
        return Signature(self.name, self.function, self.per)

    @property
    def place(self) -> str:
        """Where its function is."""
        return f"{self.function.__module__}:{getattr(self.function, '__qualname__', '<unnamed>')}"

    @cached_property
    def timing(self) -> Timing | None:
        """None for a job that has no schedule of its own."""
        zone = self.cron.timezone if self.cron else self.timezone
        timing = Timing(self.cron, self.every, zone, self.start, self.end, self.jitter)
        return timing if self.cron or self.every else None

    @cached_property
    def is_async(self) -> bool:
        return inspect.iscoroutinefunction(self.function)

    @overload
    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __call__(self, run: Run[Any], /, *args: P.args, **kwargs: P.kwargs) -> R: ...
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def with_args(self, /, *args: P.args, **kwargs: P.kwargs) -> Call[R]:
        """The arguments as the function takes them, without the run. They are checked when this is queued."""
        return Call(self, self.signature.by_name(args, kwargs))

    def delay_after(self, attempt: int) -> float:
        """Seconds from the end of a failed attempt to its retry."""
        growth = math.exp(min((attempt - 1) * math.log(self.backoff), 50))
        return round(min(self.retry_delay * growth, LONGEST_RETRY_DELAY), 6)


class Declare(Protocol):
    @overload
    def __call__(self, function: Callable[Concatenate[Run[Any], P], R], /) -> Job[P, R]: ...
    @overload
    def __call__(self, function: Callable[P, R], /) -> Job[P, R]: ...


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
    rate: str | None = None,
    per: str | None = None,
    priority: int = 0,
    queue: str | None = None,
    retry_on: type[BaseException] | Iterable[type[BaseException]] = BaseException,
    aliases: Iterable[str] = (),
    isolate: bool = False,
    idempotent: bool = False,
    critical: bool = False,
) -> Declare:
    """Declare a job. Without `cron` or `every` it is run by stored schedules and by `enqueue`.

    `catch_up` is how late a tick may still run: by default any, and with 0 or False only a tick on time.
    With "all", every tick runs. `backoff` multiplies each retry's delay. `limit` is how many of its runs go
    on at once and `rate` how many start, as in "10/s", in all processes together and for each value of the
    argument that `per` names. `idempotent` lets a run that was interrupted run again, as `retries` does.
    `aliases` are its former names. With `isolate` each run has a process of its own.
    """
    if callable(name) or "* " in str(name):
        raise InvalidArgument(
            "name", f"invalid job name {name!r:.60}: the name comes first, as in @job('tidy', '0 6 * * *')"
        )
    former = tuple(
        checked_name("aliases", each) for each in ([aliases] if isinstance(aliases, str) else aliases)
    )
    if checked_name("name", name) in former:
        raise InvalidArgument("aliases", f"aliases of {name!r} has its own name: give only former ones")
    errors = tuple(retry_on) if isinstance(retry_on, Iterable) else (retry_on,)
    if not all(isinstance(each, type) and issubclass(each, BaseException) for each in errors):
        raise InvalidArgument(
            "retry_on", f"retry_on of {name!r} is {retry_on!r:.80}: use classes, as in (ConnectionError,)"
        )
    if per is not None and not (isinstance(per, str) and (limit or rate)):
        raise InvalidArgument(
            "per",
            f"per of {name!r} is {per!r:.80}: name an argument, and give a limit or a rate to hold for it",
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

    def declare(function: Callable[..., Any], /) -> Job:
        refuse_if_missed(name)
        if isinstance(function, Job):
            # Discovery would find only the outer one.
            raise InvalidArgument(
                "job",
                f"{name!r} and {function.name!r} decorate one function: give each a function of its own",
            )
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise InvalidArgument("job", f"the job {name!r} yields, so its body would never run: use return")
        declared: Job = Job(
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
            rate=None if rate is None else checked_rate(rate),
            per=per,
            priority=checked_priority(priority),
            queue=None if queue is None else checked_name("queue", queue),
            retry_on=errors,
            aliases=former,
            isolate=isolate,
        )
        if isolate and (why := _why_not_isolated(declared)):
            raise InvalidArgument("isolate", f"{name!r} cannot have a process of its own, because {why}")
        if declared.signature.required and declared.timing:
            raise InvalidArgument(
                "job",
                f"{name!r} has a schedule, which cannot give it {declared.signature.required[0]!r}: "
                "give that "
                "parameter a default, or call it run if it is to get the run",
            )
        return declared

    return cast(Declare, declare)


def _why_not_isolated(job: Job) -> str | None:
    """That process has to find the function by importing it."""
    if not hasattr(os, "fork") or getattr(sys, "frozen", False):
        return "that needs an ordinary Python on Linux or macOS: leave out isolate"
    if "<" in job.place or not inspect.isfunction(job.function):
        return (
            f"{job.place} cannot be imported: use a function at the top of a module, not a closure or a "
            "method"
        )
    if not hasattr(sys.modules.get(job.function.__module__), "__file__"):
        return "it is not in a file: put it in a module or a script"
    return None
