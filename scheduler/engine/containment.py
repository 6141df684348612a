"""Calls a job's code so that nothing it does reaches the server."""

import asyncio
import contextvars
import inspect
import sys
import threading
import traceback
import types
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterator
from concurrent.futures import Future
from typing import Any

from ..errors import tellable
from ..hosts.django_orm import close_connections, own_connections
from ..hosts.lent_thread import jobs_thread
from ..hosts.unawaited import refuse_forgotten, watch_this_thread

at_work: contextvars.ContextVar[Any] = contextvars.ContextVar("at_work", default=None)
"""The run whose code this is."""
_in_job = contextvars.ContextVar("in_job", default=False)
_abandoned: list[object] = []
"""Collecting a suspended coroutine would run more of its code."""


class Invocation:
    """One call of a job's function: a coroutine on the loop, or a plain function in a thread."""

    abandoned = False
    """Once true, the next cancellation ends the task even if the job's code would swallow it."""
    thread: "asyncio.Future[Any] | None" = None
    """Outlives a cancelled call, because a thread cannot be stopped."""
    slack = 0.0
    """Further seconds that it may take to stop."""
    _work: object = None

    def begin_shutdown(self) -> None:
        """For work that cannot see its process's shutdown by itself."""

    async def make(self, function: Callable[[], Any], *, is_async: bool) -> Any:
        _in_job.set(True)
        if is_async:
            return await self._await(function())
        made: list[Any] = []
        self._work, self.thread = _in_thread(function, made)
        value, error = await asyncio.shield(self.thread)
        if error is not None:
            raise error
        value = await self._await(value) if inspect.isawaitable(value) else value
        refuse_forgotten(made)
        return value

    def frames(self) -> Iterator[tuple[types.FrameType, int]]:
        """Where the job's code stands now, outermost first."""
        work = self._work
        if isinstance(work, threading.Thread) and (frame := sys._current_frames().get(work.ident or 0)):
            yield from reversed(list(traceback.walk_stack(frame)))
        while isinstance(work, types.CoroutineType) and work.cr_frame:
            yield work.cr_frame, work.cr_frame.f_lineno
            work = work.cr_await

    def _await(self, work: Awaitable[Any]) -> Awaitable[Any]:
        return self._drive_with_orm(work) if "django.db" in sys.modules else self._drive(work)

    async def _drive_with_orm(self, work: Awaitable[Any]) -> Any:
        with own_connections():
            return await self._drive(work)

    @types.coroutine
    def _drive(self, work: Awaitable[Any]) -> Generator[Any, None, Any]:
        """`await work`, except that it can be walked away from."""
        self._work, steps = work, work.__await__()
        thrown: BaseException | None = None
        while True:
            try:
                waiting_for = steps.send(None) if thrown is None else steps.throw(thrown)
            except StopIteration as stop:
                return stop.value
            try:
                thrown = None
                yield waiting_for
            except BaseException as error:
                if self.abandoned:
                    _abandoned.append(steps)
                    raise
                thrown = error


def stack_of(error: BaseException) -> str:
    """From the job's own code on."""
    try:
        frames, ours = error.__traceback__, (__package__, __name__.partition(".")[0])
        while frames and frames.tb_next and frames.tb_frame.f_globals.get("__package__") in ours:
            frames = frames.tb_next
        return tellable("".join(traceback.format_exception(error.with_traceback(frames))), 20_000)
    except BaseException:
        return "(the stack cannot be printed)"


def _in_thread(
    function: Callable[[], Any], made: list[Any]
) -> tuple[threading.Thread, "asyncio.Future[Any]"]:
    """A daemon thread of its own: a pool would fill up with stuck jobs, and be waited for at exit."""
    outcome: Future[Any] = Future()

    def work() -> None:
        watch_this_thread(made)
        try:
            outcome.set_result((function(), None))
        except BaseException as error:
            outcome.set_result((None, error))
        watch_this_thread(None)

    def alone() -> None:
        work()
        close_connections()

    if lent := jobs_thread.get():
        lent.submit(contextvars.copy_context().run, work)
        return lent.thread, asyncio.wrap_future(outcome)
    thread = threading.Thread(target=contextvars.copy_context().run, args=(alone,), name="job", daemon=True)
    thread.start()
    return thread, asyncio.wrap_future(outcome)


class _TaskFactory:
    def __init__(self, previous: Any) -> None:
        self.previous = previous
        self.users = 0

    def __call__(self, loop: asyncio.AbstractEventLoop, work: Any, **options: Any) -> Any:
        contained = _without_exit(work) if _in_job.get() else work
        if self.previous:
            task = self.previous(loop, contained, **options)
        else:
            task = asyncio.Task(contained, loop=loop, **options)
        if contained is not work:
            # Cancelled before its first step, the wrapper never awaits it, and Python would warn.
            task.add_done_callback(lambda _: work.close())
        return task


def contain_child_tasks() -> Callable[[], None]:
    """asyncio ends the loop on a `SystemExit` in any task, such as one that a job's `gather` starts.

    Returns what to call when done. The last to call it gives the loop its own factory back.
    """
    loop = asyncio.get_running_loop()
    installed: Any = loop.get_task_factory()
    factory = installed if isinstance(installed, _TaskFactory) else _TaskFactory(installed)
    loop.set_task_factory(factory)
    factory.users += 1

    def release() -> None:
        factory.users -= 1
        if not factory.users and loop.get_task_factory() is factory:
            loop.set_task_factory(factory.previous)

    return release


def contain_this_task() -> None:
    """From here on, the tasks that this one starts cannot end the loop."""
    _in_job.set(True)


async def _without_exit(work: Coroutine[Any, Any, Any]) -> Any:
    try:
        return await work
    except (SystemExit, KeyboardInterrupt) as error:
        raise RuntimeError(f"a child task raised {type(error).__name__}") from error
