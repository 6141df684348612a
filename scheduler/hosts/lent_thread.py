"""A thread that waits for the event loop, and meanwhile does the work that only it can do.

Django keeps a connection, and so a transaction, for each thread.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

jobs_thread: ContextVar["LentThread | None"] = ContextVar("jobs_thread", default=None)
"""Where set, jobs get no thread or process of their own, since only this one sees the database."""


class LentThread(Executor):
    def __init__(self) -> None:
        self.thread = threading.current_thread()
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._guard, self._over = threading.Lock(), False

    def submit(self, function: Callable[..., T], /, *args: Any, **options: Any) -> "Future[T]":
        with self._guard:
            if self._over:
                raise RuntimeError("the call that this work belongs to has returned")
            outcome: Future[T] = Future()
            self._calls.put((outcome, partial(function, *args, **options)))
        return outcome

    def work_until(self, answer: "Future[Any]") -> None:
        """The work may wait in turn, and then goes on with the same line."""
        answer.add_done_callback(lambda _: self._calls.put(None))
        while not answer.done():
            if (call := self._calls.get()) and call[0].set_running_or_notify_cancel():
                try:
                    call[0].set_result(call[1]())
                except BaseException as error:
                    call[0].set_exception(error)
                    if isinstance(error, KeyboardInterrupt):
                        raise

    def end(self) -> None:
        with self._guard:
            self._over = True
        while not self._calls.empty():
            if call := self._calls.get():
                call[0].cancel()


class _Here(threading.local):
    lent: LentThread | None = None


_here = _Here()


@contextmanager
def lend_this_thread() -> Iterator[LentThread]:
    if _here.lent:
        yield _here.lent
        return
    lent = _here.lent = LentThread()
    try:
        yield lent
    finally:
        _here.lent = None
        lent.end()


def result_of(answer: "Future[T]") -> T:
    if _here.lent:
        _here.lent.work_until(answer)
    return answer.result()
