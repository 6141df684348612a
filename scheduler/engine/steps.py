"""One pass of a run through its steps. Those that an earlier pass has recorded return at once."""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta
from functools import partial, wraps
from itertools import islice
from typing import Any, NamedTuple, NoReturn, TypeVar, cast

from ..conversion import Annotation, Unfit, result_annotation
from ..database import from_micros, micros
from ..database.lending import refuse_a_second_transaction
from ..declaration import Call
from ..errors import InvalidArgument, InvalidStep, RunFailed, storable
from ..hosts.background import background
from ..outcomes import failure_of, value_of
from ..run import Later, Run
from ..store.cluster.leases import LeaseLost
from ..store.runs.attempts import Claim
from ..store.runs.steps import MOST_CHILDREN, Child, StepRow, too_many
from ..values import MAX_KEY, Duration, encode_result, instant, seconds
from .containment import Invocation
from .journal import Journal

MOST_STEPS = 100_000


class Suspended(BaseException):
    """Ends a pass. It is no `Exception`, so that a job's own handlers let it through."""


class Return(NamedTuple):
    """A run goes back to the queue."""

    at: datetime
    gathers: bool = False
    counts: bool = True
    """Whether this pass has used up some of its timeout."""


_Call = TypeVar("_Call", bound=Callable[..., Coroutine[Any, Any, Any]])
_within: ContextVar["Steps | None"] = ContextVar("within", default=None)
"""Set where a call may be part of a step, and so must not wait for the steps to end."""


def _after_the_others(call: _Call) -> _Call:
    """Hold `Suspended` back while other steps are at work.

    A task group would cancel them half-way, and a `with` block would close what they use.
    """

    @wraps(call)
    async def patient(self: "Steps", *args: Any) -> Any:
        try:
            return await call(self, *args)
        except Suspended:
            if _within.get() is not self:
                await self._others_ended()
            raise

    return cast(_Call, patient)


class Steps:
    back: Return | None = None
    """Set once the run is to go back to the queue, whatever the job makes of `Suspended`."""
    over = False
    on_settled: Callable[[], None] | None = None

    def __init__(self, journal: Journal, claim: Claim, run: Run[Any]) -> None:
        self._journal, self._clock, self._run, self._id = (
            journal,
            journal.clock,
            run,
            claim.first_id or claim.id,
        )
        self._again = claim.id if claim.first_id or claim.used_ms is not None else None
        self._recorded: dict[str, StepRow] | None = None if self._again else {}
        self._used: set[str] = set()
        self._children: list[Child] | None = None
        self._one_at_a_time = asyncio.Lock()
        self._place = 0
        self.at_work = 0
        """Steps that have begun and not ended. The pass is not over before they are."""
        self._idle = asyncio.Event()

    @_after_the_others
    async def step(self, name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        if not (row := await self._find(name, "step")):
            work = partial(function, *args, **kwargs)
            row = await self._to_its_end(function, self._inside(self._step(name, work)))
        return _result(row, function)

    def blocking_step(self, name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        """A plain function runs in the caller's thread, which may hold the job's own connection."""
        if inspect.iscoroutinefunction(function):
            return self.block(self.step(name, function, args, kwargs))
        if self._recorded is None:
            self.block(self._load())
        if not (row := self._begin(name, "step")):
            began = self._clock.now()
            try:
                value = function(*args, **kwargs)
                row = self.block(self._finish(name, began, value))
            except BaseException:
                self._used.discard(name)
                raise
        return _result(row, function)

    @_after_the_others
    async def transaction(self, name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        if not (row := await self._find(name, "transaction")):
            row = await self._to_its_end(function, self._transaction(name, function, args, kwargs))
        return _result(row, function)

    @_after_the_others
    async def sleep(self, name: str, length: Duration | datetime) -> None:
        now, until = self._clock.now(), end_of(length, self._clock.now())
        if not (row := await self._find(name, "sleep")):
            with self._working(name):
                row = self._row(name, "sleep", now)._replace(ended_at=micros(until))
                await self._journal.record(row, self._again)
                self._keep(row)
        if (until := from_micros(row.ended_at or 0)) > now:
            self._suspend(until)

    @_after_the_others
    async def gather(self, name: str, calls: Iterable[Call]) -> list[Any]:
        if not (row := await self._find(name, "gather")):
            with self._working(name):
                encoded = [(each.job, each.job.signature.encode(each.args)) for each in listed(name, calls)]
                for job in {job for job, _ in encoded}:
                    self._run.scheduler.jobs.named(job)
                async with self._one_at_a_time:
                    row = self._row(name, "gather", self._clock.now())
                    self._keep(row := await self._journal.gather(row, encoded, self._again))
                    self._children = None
        gathers = bool(self.back and self.back.gathers)
        if self._children is None and not gathers:
            self._children = await self._journal.children(self._id)
        its = [
            each
            for each in self._children or ()
            if (row.first_child or 0) <= each.run <= (row.last_child or 0)
        ]
        if gathers or any(each.ended_at is None for each in its):
            self._suspend(self._clock.now(), gathers=True)
        if failed := [each for each in its if each.status != "succeeded"]:
            first = await self._journal.record_of(failed[0].id)
            raise RunFailed(
                f"{len(failed)} of the {len(its)} children of {name!r} did not succeed; {failure_of(first)}",
                first,
            )
        return [
            value_of(self._run.scheduler.jobs.find(each.job), each.id, each.result, each.note) for each in its
        ]

    def block(self, work: Coroutine[Any, Any, Any]) -> Any:
        if self.over:
            work.close()
            raise Suspended
        return background.run(self._inside(work), self._journal.loop)

    async def _inside(self, work: Awaitable[Any]) -> Any:
        token = _within.set(self)
        try:
            return await work
        finally:
            _within.reset(token)

    async def _others_ended(self) -> None:
        try:
            while self.at_work:
                self._idle.clear()
                await self._idle.wait()
        except asyncio.CancelledError:
            if self._run._cancelled:
                # A step was cut short, so the run has not stopped between two.
                self.back = None
            raise

    async def _step(self, name: str, work: "partial[Any]") -> StepRow:
        with self._working(name):
            began = self._clock.now()
            is_async = inspect.iscoroutinefunction(work)
            return await self._finish(
                name, began, await (work() if is_async else Invocation().make(work, is_async=False))
            )

    async def _finish(self, name: str, began: datetime, value: object) -> StepRow:
        value = await value if inspect.isawaitable(value) else value
        with self._working(name):
            await self._journal.record(row := self._row(name, "step", began, value), self._again)
        return self._keep(row)

    async def _transaction(self, name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> StepRow:
        began, rows = self._clock.now(), []

        def row_of(value: object) -> StepRow:
            rows.append(self._row(name, "transaction", began, value))
            return rows[0]

        with self._working(name):
            await self._journal.transact(with_connection(function, args, kwargs), row_of, self._again)
        return self._keep(rows[0])

    def _to_its_end(self, function: object, work: Coroutine[Any, Any, StepRow]) -> Awaitable[StepRow]:
        """A thread cannot be cancelled, so its work is recorded even if the job no longer waits for it."""
        if inspect.iscoroutinefunction(function):
            return work
        self.at_work += 1
        (task := self._journal.loop.create_task(work)).add_done_callback(self._ended)
        return asyncio.shield(task)

    @contextmanager
    def _working(self, name: str) -> Iterator[None]:
        self.at_work += 1
        try:
            yield
        except LeaseLost:
            self._suspend(self._clock.now())
        except BaseException:
            # The job may catch this and try the step again.
            self._used.discard(name)
            raise
        finally:
            self._ended()

    def _ended(self, task: "asyncio.Task[Any] | None" = None) -> None:
        if task and not task.cancelled():
            task.exception()
        self.at_work -= 1
        if self.at_work:
            return
        self._idle.set()
        if self.on_settled:
            self._journal.loop.call_soon(self.on_settled)
            self.on_settled = None

    async def _load(self) -> None:
        async with self._one_at_a_time:
            if self._recorded is None:
                found = await self._journal.load(self._id)
                self._place, self._recorded = max((row.place for row in found.values()), default=0), found

    async def _find(self, name: str, kind: str) -> StepRow | None:
        if self._recorded is None:
            await self._load()
        return self._begin(name, kind)

    def _begin(self, name: str, kind: str) -> StepRow | None:
        refuse_a_second_transaction()
        take_name(self._used, name)
        if row := (self._recorded or {}).get(name):
            if row.kind != kind and {row.kind, kind} != {"step", "transaction"}:
                raise InvalidStep(
                    "name", f"this run has recorded {name!r} as a {row.kind}, not a {kind}: use another name"
                )
            return row
        if self._place >= MOST_STEPS:
            raise InvalidStep(
                "name", f"{name!r} would be step {MOST_STEPS + 1:,} of its run: let each step do a batch"
            )
        # Sleeps and gathers that were begun side by side all start, though one has ended the pass.
        if self.over or (self.back and kind in ("step", "transaction")):
            raise Suspended
        if self._run.cancelled or self._journal.stopping:
            self._suspend(self._clock.now())
        return None

    def _row(self, name: str, kind: str, began: datetime, value: object = None) -> StepRow:
        self._place += 1
        ended_at = None if kind == "gather" else micros(self._clock.now())
        return StepRow(self._id, name, kind, self._place, micros(began), ended_at, result=stored(name, value))

    def _keep(self, row: StepRow) -> StepRow:
        self._again = None
        return row

    def _suspend(self, until: datetime, *, gathers: bool = False) -> NoReturn:
        so_far = self.back or Return(until)
        self.back = Return(min(until, so_far.at), gathers or so_far.gathers)
        raise Suspended from None


def return_of(error: BaseException, steps: Steps | None, now: datetime) -> Return | None:
    """What it means that a job has raised this, unless it has failed."""
    raised = [*_leaves(error)]
    if not all(isinstance(each, Later | Suspended | asyncio.CancelledError) for each in raised):
        return None
    for each in raised:
        if isinstance(each, Later):
            return Return(now + each.delay, counts=False)
        if isinstance(each, Suspended) and each.args:
            return Return(*each.args[0])
    return steps.back if steps else None


def _leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for each in error.exceptions:
            yield from _leaves(each)
    else:
        yield error


def with_connection(function: Callable[..., Any], args: Any, kwargs: Any) -> Callable[[Any], Any]:
    def plain(connection: object) -> Any:
        return function(connection, *args, **kwargs)

    async def awaited(connection: object) -> Any:
        return await plain(connection)

    return awaited if inspect.iscoroutinefunction(function) else plain


def take_name(used: set[str], name: str) -> None:
    if not isinstance(name, str) or not name or storable(name, MAX_KEY) != name:
        raise InvalidStep(
            "name", f"invalid step name {name!r:.80}: give text of 1 to {MAX_KEY} characters first"
        )
    if name in used:
        raise InvalidStep(
            "name",
            f"the step name {name!r} is used twice in one run: give each its own, as in f'pay {{person}}'",
        )
    used.add(name)


def end_of(length: Duration | datetime, now: datetime) -> datetime:
    if isinstance(length, datetime):
        return max(instant("until", length), now)
    past = (isinstance(length, timedelta) and length < timedelta()) or (
        isinstance(length, int | float) and length < 0
    )
    return now if past else now + timedelta(seconds=seconds("duration", length, zero=True))


def listed(name: str, calls: Iterable[Call]) -> list[Call]:
    found = [*islice(calls, MOST_CHILDREN + 1)] if isinstance(calls, Iterable) else [None]
    if len(found) > MOST_CHILDREN:
        raise too_many(name, len(found))
    if not all(isinstance(each, Call) for each in found):
        raise InvalidArgument(
            "calls", f"calls of {name!r} is {calls!r:.80}: use a list of job.with_args(...)"
        )
    return found


def stored(name: str, value: object) -> str | None:
    try:
        return None if value is None else encode_result(value)
    except ValueError as error:
        raise InvalidStep("result", f"the result of the step {name!r} cannot be kept: {error}") from None


def _result(row: StepRow, function: Callable[..., Any]) -> Any:
    return read_back(row.name, row.result, result_annotation(function))


def read_back(name: str, text: str | None, annotation: Annotation) -> Any:
    """The first pass gets this too, so that every pass sees the same."""
    try:
        return None if text is None else annotation.load(json.loads(text))
    except Unfit as error:
        raise InvalidStep("result", f"the result of the step {name!r} {error}") from None
