"""The event loop of a blocking program: one for the process, in a thread that starts when first needed."""

import asyncio
import concurrent.futures
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar

from .forks import reset_in_children
from .lent_thread import result_of
from .servers import require_threads

T = TypeVar("T")


class Background:
    _running: tuple[threading.Thread, asyncio.AbstractEventLoop, asyncio.Event] | None

    def __init__(self) -> None:
        self._after_fork()
        reset_in_children(self)

    @contextmanager
    def loop(self) -> Iterator[asyncio.AbstractEventLoop]:
        with self._guard:
            if self._running is None:
                ready: concurrent.futures.Future[Any] = concurrent.futures.Future()
                thread = threading.Thread(
                    target=asyncio.run, args=[_idle(ready)], name="scheduler", daemon=True
                )
                thread.start()
                loop, done = ready.result()
                self._running = thread, loop, done
            self._users += 1
            loop = self._running[1]
        try:
            yield loop
        finally:
            with self._guard:
                self._users -= 1

    def run(self, work: Coroutine[Any, Any, T], loop: asyncio.AbstractEventLoop | None = None) -> T:
        """On another thread's loop, by default this one."""
        try:
            require_threads()
            target = loop or (self._running[1] if self._running else None)
            if target and target is running_loop():
                raise RuntimeError(
                    "this call would block the scheduler's own event loop: await it instead, without .sync"
                )
        except Exception:
            work.close()
            raise
        with nullcontext(loop) if loop else self.loop() as home:
            answer = asyncio.run_coroutine_threadsafe(work, home)
            try:
                return result_of(answer)
            finally:
                answer.cancel()

    def stop_residents(self) -> None:
        """They drain to their end even if this wait is interrupted."""

        async def stop_all() -> None:
            await asyncio.gather(*(stop() for stop in list(self.residents.values())))

        if self.residents:
            with self.loop() as loop:
                asyncio.run_coroutine_threadsafe(stop_all(), loop).result()

    def close(self) -> None:
        self.stop_residents()
        self._end_if_idle()

    def _after_fork(self) -> object:
        parents = dict(vars(self))
        self._guard, self._users = threading.Lock(), 0
        self._running = None
        self.residents: dict[object, Callable[[], Awaitable[None]]] = {}
        """What has been started on it, with how to stop that."""
        return parents

    def _end_if_idle(self) -> None:
        """Its connections close with it."""
        with self._guard:
            if self._running and not self._users and not self.residents:
                (thread, loop, done), self._running = self._running, None
                loop.call_soon_threadsafe(done.set)
                _see_off(thread, 2)


def _see_off(thread: threading.Thread, seconds: float) -> None:
    """Before Python 3.13 `join` returns while the thread is still cleaning up under a lock of greenlet's.

    A child that was forked just then would find that lock taken for good, and hang at its exit.
    """
    deadline = time.monotonic() + seconds
    thread.join(seconds)
    while Path(f"/proc/self/task/{thread.native_id}").exists() and time.monotonic() < deadline:
        time.sleep(0.001)


async def _idle(ready: "concurrent.futures.Future[Any]") -> None:
    ready.set_result((asyncio.get_running_loop(), done := asyncio.Event()))
    await done.wait()
    # A database that has just been dropped may still be closing its connections.
    if closing := asyncio.all_tasks() - {asyncio.current_task()}:
        await asyncio.wait(closing, timeout=1)


def running_loop() -> asyncio.AbstractEventLoop | None:
    with suppress(RuntimeError):
        return asyncio.get_running_loop()
    return None


background = Background()
