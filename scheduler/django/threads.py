"""Runs a coroutine for blocking code, so that its queries reach the caller's connection."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from asgiref.sync import AsyncToSync, SyncToAsync, ThreadSensitiveContext

from ..hosts.background import background
from ..hosts.lent_thread import jobs_thread, lend_this_thread

T = TypeVar("T")


def block(
    work: Coroutine[Any, Any, T], loop: asyncio.AbstractEventLoop | None = None, *, with_jobs: bool = False
) -> T:
    """`with_jobs`, the plain jobs that it starts run in this thread too.

    Under WSGI `async_to_sync` would make a loop, and so a pool, for each call. Nor can it go on with the
    scheduler's queries while a job in this thread waits for them.
    """
    # asgiref leaves our loop here, and would run this thread's next async view on it.
    remembered = dict(vars(SyncToAsync.threadlocal))
    with lend_this_thread() as lent:
        context = ThreadSensitiveContext()  # type: ignore[no-untyped-call, unused-ignore]
        SyncToAsync.context_to_thread_executor[context] = lent

        async def routed() -> T:
            SyncToAsync.thread_sensitive_context.set(context)
            AsyncToSync.executors.current = None
            if with_jobs:
                jobs_thread.set(lent)
            return await work

        try:
            return background.run(routed(), loop)
        finally:
            vars(SyncToAsync.threadlocal).clear()
            vars(SyncToAsync.threadlocal).update(remembered)
