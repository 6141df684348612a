"""Runs a server or a worker until a signal, then ends the process by its deadline."""

import asyncio
import faulthandler
import gc
import os
import signal
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import uvicorn

from mentoring.app import build_app
from mentoring.config.logs import log
from mentoring.errors import Refusal
from mentoring.wiring import Platform
from scheduler.hosts import signals

GRACE = 3
"""Seconds past the shutdown timeout, for recording what was stuck."""


def listen(host: str, port: int) -> socket.socket:
    """Take the port before anything else is done, so that a clash changes nothing."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise Refusal(
            f"cannot listen on {host} port {port} ({cause}): choose another --port or --host"
        ) from None
    # Connections inherit it. asyncio sets it only on sockets that name their protocol, and without it each
    # answer on a kept-alive connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def run_server(platform: Platform, listener: socket.socket) -> None:
    config = uvicorn.Config(
        build_app(platform),
        lifespan="off",
        ws="none",
        log_config=None,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=int(platform.context.settings.shutdown_timeout),
    )
    config.load()
    async with _on_duty(platform) as signalled:
        server = _Server(config, signalled)
        serving = asyncio.create_task(server.serve([listener]))
        serving.add_done_callback(lambda _: signalled.set())
        log.info("server.ready", url=url_of(listener))
        await signalled.wait()
        await asyncio.gather(serving, platform.scheduler.stop())


async def run_worker(platform: Platform) -> None:
    async with _on_duty(platform) as signalled:
        log.info("worker.ready")
        await signalled.wait()


@asynccontextmanager
async def _on_duty(platform: Platform) -> AsyncIterator[asyncio.Event]:
    scheduler, loop, signalled = platform.scheduler, asyncio.get_running_loop(), asyncio.Event()

    def on_signal(*_: object) -> None:
        # A plain handler and a timer in C, because a job may be blocking the loop or holding the GIL.
        # If the timer ends the process, it first prints where each thread stands.
        faulthandler.dump_traceback_later(platform.context.settings.shutdown_timeout + GRACE, exit=True)
        # Not SIG_IGN, which the programs that a job starts would inherit.
        signals.handle(signal.SIGTERM, lambda *_: None)
        signals.handle(signal.SIGINT, signal.SIG_DFL)
        loop.call_soon_threadsafe(scheduler.begin_shutdown)
        loop.call_soon_threadsafe(signalled.set)

    async with scheduler:
        signals.handle(signal.SIGTERM, on_signal)
        signals.handle(signal.SIGINT, on_signal)
        # What exists by now is never freed, and walking it at each full collection would stall the loop.
        gc.freeze()
        yield signalled
    if scheduler.stuck:
        os._exit(0)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, ending: asyncio.Event) -> None:
        super().__init__(config)
        self._ending = ending

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second. Once is enough to keep the Date header current."""
        while not await self.on_tick(0) and not self._ending.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ending.wait(), 1)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Left to `_on_duty`: uvicorn would keep the timers going for as long as a request is open."""
        yield
