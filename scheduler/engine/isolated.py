"""The executor of a job with `isolate`: starts a fresh Python for the run, and listens to it."""

import asyncio
import base64
import json
import logging
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from datetime import datetime
from typing import Any

from ..declaration import Job
from ..errors import describe_error, tellable
from ..hosts import guard
from ..hosts.django_orm import is_set_up
from ..run import Run
from ..store.runs.attempts import Claim
from .containment import Invocation
from .journal import Journal
from .steps import Return, Suspended

LONGEST_LINE = 2**26
_PACKAGE = __name__.rpartition(".engine.")[0]


class ChildError(Exception):
    """How the work failed in its own process. Its class is known here by name alone."""

    def __init__(self, error: str, stack: str, kinds: list[str]) -> None:
        super().__init__(error)
        self.stack, self._kinds = stack, kinds

    def is_a(self, kind: type) -> bool:
        return name_of_class(kind) in self._kinds


class Unkept(ValueError):
    """In place of a result that cannot be stored."""


def told(error: BaseException) -> str:
    return str(error) if isinstance(error, ChildError) else describe_error(error)


def name_of_class(kind: type) -> str:
    return f"{kind.__module__.replace('__mp_main__', '__main__')}.{kind.__qualname__}"


class Isolated(Invocation):
    slack = 4.0
    last_stack = ""
    """Where the work stood when it crashed or was killed."""
    _writer: asyncio.StreamWriter | None = None

    def __init__(self, job: Job, claim: Claim, run: Run[Any], journal: Journal) -> None:
        self._job, self._claim, self._run, self._journal = job, claim, run, journal

    def begin_shutdown(self) -> None:
        if self._writer and not self._writer.is_closing():
            self._writer.write(b"stopping\n")

    async def make(self, function: Callable[[], Any], *, is_async: bool) -> Any:
        """The child finds the function by its name."""
        said: dict[str, Any] = {}
        orders = self._orders(await asyncio.to_thread(_pickled, self._run.context))
        (ours, theirs), (lifeline, its_end) = socket.socketpair(), socket.socketpair()
        with ours, lifeline, tempfile.TemporaryFile() as stacks:
            with theirs, its_end:
                files = [theirs.fileno(), its_end.fileno(), stacks.fileno()]
                command = [sys.executable, "-P", guard.__file__, *map(str, files)]
                child = subprocess.Popen(
                    command, pass_fds=files, stdin=subprocess.DEVNULL, start_new_session=True
                )
            try:
                reader, self._writer = await asyncio.open_connection(sock=ours, limit=LONGEST_LINE)
                self._writer.write(orders)
                if self._journal.stopping:
                    self.begin_shutdown()
                await self._listen(reader, said)
            finally:
                # Unlike closing it, this reaches the guard even if a fork of the host has a copy.
                with suppress(OSError):
                    lifeline.shutdown(socket.SHUT_RDWR)
                if self._writer:
                    self._writer.transport.abort()
                while child.poll() is None:
                    await asyncio.sleep(0.005)
                stacks.seek(0)
                self.last_stack = tellable(stacks.read(100_000).decode(errors="replace"), 20_000)
        if "value" in said:
            return json.loads(said["value"])
        if "unkept" in said:
            return Unkept(said["unkept"])
        if "back" in said:
            at, *rest = said["back"]
            raise Suspended(Return(datetime.fromisoformat(at), *rest))
        if "error" in said:
            raise ChildError(*said["error"])
        kinds = [*map(name_of_class, ChildProcessError.__mro__)]
        raise ChildError(
            f"ChildProcessError: {_ending(said.get('exit', child.wait()))}", self.last_stack, kinds
        )

    async def _listen(self, reader: asyncio.StreamReader, said: dict[str, Any]) -> None:
        run, waits = self._run, []
        with suppress(ConnectionError):
            while "exit" not in said and (line := await reader.readline()):
                try:
                    kind, content = json.loads(line)
                except ValueError:  # It was killed in the middle of a line.
                    continue
                if kind == "log":
                    logging.getLogger(content["name"]).handle(logging.makeLogRecord(content))
                elif kind == "state":
                    progress, run.bad_rows, errors = content
                    run._progress, run.bad_row_errors = progress and tuple(progress), tuple(errors)
                elif kind == "waiting" and content:
                    waits.append(wait := AsyncExitStack())
                    await wait.enter_async_context(run._setting.without_slot(run))
                elif kind == "waiting":
                    await waits.pop().aclose()
                else:
                    said[kind] = content

    def _orders(self, context: str | None) -> bytes:
        run, clock, main = self._run, self._journal.clock, sys.modules["__main__"]
        loggers = {"": logging.root, **logging.root.manager.loggerDict}
        orders = {
            "entry": f"{_PACKAGE}.isolated_run",
            "path": sys.path,
            "argv": sys.argv,
            "main": [getattr(main, "__file__", None), getattr(main, "__package__", None)],
            "django": is_set_up(),
            "places": {name: job.place for name, job in run.scheduler.jobs.items()},
            "database": self._journal.database.address,
            "process": self._journal.process,
            "claim": self._claim,
            "latest_tick": run.latest_tick.isoformat(),
            "now": clock.now().isoformat() if clock.virtual else None,
            "context": context,
            "levels": {
                name: each.level
                for name, each in loggers.items()
                if isinstance(each, logging.Logger) and each.level
            },
        }
        return json.dumps(orders, default=str).encode() + b"\n"


def _pickled(context: object) -> str | None:
    """It goes straight to a process of the same program, and is never stored."""
    try:
        return base64.b64encode(pickle.dumps(context)).decode()
    except Exception:
        return None


def _ending(code: int) -> str:
    if code >= 0:
        return f"the job's process exited with code {code} before the job had ended"
    name = signal.Signals(-code).name if -code in list(signal.Signals) else f"signal {-code}"
    why = "as happens when memory runs out" if name == "SIGKILL" else signal.strsignal(-code)
    return f"the job's process was killed by {name} ({why})"
