"""What a job is handed."""

from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import isfinite
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Protocol, TypeAlias, overload

from typing_extensions import TypeVar

from .database import is_outage
from .errors import InvalidArgument, InvalidStep, describe_error
from .hosts.django_orm import is_in_atomic
from .hosts.unawaited import noting_calls
from .log import log
from .values import Duration, seconds

if TYPE_CHECKING:
    from .declaration import Call
    from .scheduler import Scheduler

# Under an alias, it does not keep mypy from choosing between the overloads of `job`.
Untyped: TypeAlias = Any
Context = TypeVar("Context", default=Untyped)
P = ParamSpec("P")
T = TypeVar("T")

BAD_ROWS_KEPT = 20


class Later(BaseException):
    """Raise this from a job to put its run back in the queue for so long. It uses up no retry.

    It is no `Exception`, so that a job's own handlers let it through.
    """

    def __init__(self, delay: Duration = 0) -> None:
        past = (
            delay < timedelta()
            if isinstance(delay, timedelta)
            else isinstance(delay, int | float) and delay < 0
        )
        super().__init__(delay)
        self.delay = timedelta(seconds=0 if past else seconds("delay", delay, zero=True))


class Flow(Protocol):
    """Does a run's steps."""

    async def step(self, name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any: ...
    async def transaction(self, name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any: ...
    async def sleep(self, name: str, length: Duration | datetime) -> None: ...
    async def gather(self, name: str, calls: "Iterable[Call]") -> list[Any]: ...
    def blocking_step(self, name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any: ...
    def block(self, work: Coroutine[Any, Any, Any]) -> Any: ...


class Setting(Protocol):
    """Where a run is at work."""

    @property
    def stopping(self) -> bool: ...
    def flow_of(self, run: "Run[Any]") -> Flow: ...
    def without_slot(self, run: "Run[Any]") -> AbstractAsyncContextManager[None]: ...


@noting_calls
@dataclass(slots=True)
class Run(Generic[Context]):
    """One attempt at a run."""

    id: int
    job: str
    schedule: str
    """Its schedule's key. For a one-off run its own key, or else its job's name."""
    tick: datetime
    """The intended time, in UTC, however late the run is. For a manual run, when it was asked for."""
    latest_tick: datetime
    """The same as `tick`, except that a manual run gets the schedule's last tick before it."""
    attempt: int
    manual: bool
    args: dict[str, Any]
    context: Context
    scheduler: "Scheduler"
    _setting: Setting = field(repr=False)
    bad_rows: int = 0
    bad_row_errors: tuple[str, ...] = field(default=(), repr=False)
    _cancelled: bool = field(default=False, repr=False)
    _heeded: bool = field(default=False, repr=False)
    _progress: tuple[float, float | None, str] | None = field(default=None, repr=False)

    @property
    def cancelled(self) -> bool:
        """True once it should stop: it was cancelled, has timed out, or the process is ending.

        Work that has seen this true counts as cut short, and work that has not as having run to its end.
        """
        self._heeded |= (cancelled := self._cancelled)
        return cancelled

    @property
    def stopping(self) -> bool:
        """True from the start of a shutdown, while there is still time to save work and raise `Later`."""
        return self._setting.stopping

    @property
    def sync(self) -> "BlockingRun":
        """`step`, `transaction`, `sleep` and `gather` for a plain job."""
        return BlockingRun(self._setting.flow_of(self))

    @overload
    async def step(
        self, name: str, function: Callable[P, Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    @overload
    async def step(self, name: str, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T: ...
    async def step(self, name: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call a function and record its result. From then on this returns that result without the call."""
        return await self._setting.flow_of(self).step(name, function, args, kwargs)

    @overload
    async def transaction(
        self,
        name: str,
        function: Callable[Concatenate[Any, P], Awaitable[T]],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T: ...
    @overload
    async def transaction(
        self, name: str, function: Callable[Concatenate[Any, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    async def transaction(self, name: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """A step whose function first gets a connection.

        Its writes commit with the record, so exactly once.
        """
        return await self._setting.flow_of(self).transaction(name, function, args, kwargs)

    async def sleep(self, name: str, duration: Duration | datetime) -> None:
        """Go back to the queue for so long, or until an instant. The job then starts again from its top."""
        await self._setting.flow_of(self).sleep(name, duration)

    async def gather(self, name: str, calls: "Iterable[Call]") -> list[Any]:
        """Queue these once, and go on with their results, in order. Raises `RunFailed` if any has none."""
        return await self._setting.flow_of(self).gather(name, calls)

    def progress(self, done: float, total: float | None = None, text: str = "") -> None:
        """Say how far the run is. Cheap enough for a tight loop: the latest is written once a second."""
        try:
            fine = done >= 0 and isfinite(done) and (total is None or (total >= 0 and isfinite(total)))
        except (TypeError, OverflowError):
            fine = False
        if not fine:
            raise InvalidArgument(
                "progress", f"progress is {done!r:.40} of {total!r:.40}: use numbers from 0"
            )
        self._progress = done, total, text if type(text) is str else str(text or "")

    def pass_over(self, row: str, error: Exception) -> None:
        """Report a row that could not be handled, and go on. The run succeeds, and health is degraded.

        A database outage is no fault of the row, so it is raised again.
        """
        if is_outage(error):
            raise error
        self.bad_rows += 1
        if self.bad_rows <= BAD_ROWS_KEPT:
            self.bad_row_errors += (f"{row}: {describe_error(error)}",)
            log.error(
                "run.bad_row", job=self.job, tick=self.tick.isoformat(), run=self.id, row=row, exc_info=error
            )


class BlockingRun:
    def __init__(self, flow: Flow) -> None:
        self._steps = flow

    @property
    def _flow(self) -> Flow:
        # A rollback would undo work that is on record, and on SQLite the record would wait for ever.
        if is_in_atomic():
            raise InvalidStep(
                "name",
                "a step cannot be inside an atomic block: move the block into the step's function, or use "
                "run.sync.transaction",
            )
        return self._steps

    @overload
    def step(
        self, name: str, function: Callable[P, Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    @overload
    def step(self, name: str, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T: ...
    def step(self, name: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return self._flow.blocking_step(name, function, args, kwargs)

    @overload
    def transaction(
        self,
        name: str,
        function: Callable[Concatenate[Any, P], Awaitable[T]],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T: ...
    @overload
    def transaction(
        self, name: str, function: Callable[Concatenate[Any, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    def transaction(self, name: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return self._flow.block(self._flow.transaction(name, function, args, kwargs))

    def sleep(self, name: str, duration: Duration | datetime) -> None:
        self._flow.block(self._flow.sleep(name, duration))

    def gather(self, name: str, calls: "Iterable[Call]") -> list[Any]:
        return list(self._flow.block(self._flow.gather(name, calls)))
