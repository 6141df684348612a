"""What the scheduler raises."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from .secrecy import hide, message_of


class SchedulerError(Exception):
    """The base of every refusal. Its message is fit to show to a person."""


class InvalidArgument(SchedulerError, ValueError):
    """A call or a declaration was given what cannot work. `field` names the argument at fault."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class InvalidSchedule(InvalidArgument):
    """A schedule, or the timing of a job, cannot work."""


class WrongConnection(InvalidArgument):
    """The `connection` is not one that the call can join."""

    def __init__(self, message: str) -> None:
        super().__init__("connection", message)


class UnknownName(SchedulerError, LookupError, ValueError):
    """No job or schedule goes by this name."""

    def __init__(self, kind: str, name: str, known: Iterable[str] = ()) -> None:
        name, known = str(name), sorted(known)
        advice = did_you_mean(name, known) or (f"; choose from {', '.join(known[:20])}" if known else "")
        super().__init__(f"unknown {kind} {name[:80]!r}{advice}")


class AlreadyRunning(SchedulerError, RuntimeError):
    """The schedule's overlap lock is taken, or the scheduler has been started already."""


class UnusableDatabase(SchedulerError, ValueError):
    """The database URL is wrong, or the database is newer than this code."""


class QueueUnreachable(SchedulerError, ConnectionError):
    def __init__(self, cause: Exception) -> None:
        super().__init__(f"the queue is unreachable: {cause} Check the queue URL, and that Redis is up.")
        self.cause = cause


class RunFailed(SchedulerError, RuntimeError):
    """A run whose result was asked for has none. `record` is its last attempt."""

    def __init__(self, message: str, record: Any = None) -> None:
        super().__init__(message)
        self.record = record


class Unrecoverable(Exception):
    """Raise this from a job to fail it without a retry."""


class InvalidStep(InvalidArgument, Unrecoverable):
    """A step cannot be recorded as it was called, and another attempt would call it the same way."""


@contextmanager
def of_a_schedule() -> Iterator[None]:
    """Whatever is wrong with an argument in this block is wrong with the schedule that it is for."""
    try:
        yield
    except InvalidArgument as error:
        raise InvalidSchedule(error.field, str(error)) from None


@contextmanager
def needs_extra(extra: str, what: str, kind: Callable[[str], Exception] = ImportError) -> Iterator[None]:
    """Around the imports of an extra's libraries."""
    try:
        yield
    except ImportError as error:
        target = f"'everytick[{extra}]'" if __package__ == "everytick" else f"-e '.[{extra}]'"
        raise kind(f"{what} needs {error.name or 'more libraries'}: pip install {target}") from None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name[:80].lower(), list(known), n=1)
    return f"; did you mean {close[0]!r}?" if close else ""


def describe_error(error: BaseException) -> str:
    """One storable line without secrets about any exception, even one whose `__str__` raises."""
    name, message = type(error).__name__, message_of(error)
    return tellable(f"{name}: {message}" if message else name, 2_000)


def tellable(text: str, limit: int) -> str:
    """Storable, and without secrets. They go before the last cut, which could leave half of one."""
    return storable(hide(storable(text, limit + 20_000)), limit)


def storable(text: str, limit: int) -> str:
    """Cut to `limit`, and escape the NULs and lone surrogates that a database refuses."""
    if len(text) > limit:
        text = f"{text[: limit // 2]} … {text[-limit // 2 :]}"
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\0")
