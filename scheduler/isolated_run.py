"""Inside the process of an isolated run: imports the job, calls it, and tells the host how that goes."""

import asyncio
import base64
import faulthandler
import inspect
import json
import logging
import logging.handlers
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from functools import cache, partial
from typing import IO, Any, cast

from .clock import Clock
from .database import from_micros
from .declaration import Job, job
from .engine.containment import at_work, stack_of
from .engine.isolated import name_of_class
from .engine.journal import Journal
from .engine.steps import Steps, return_of
from .errors import Unrecoverable, describe_error
from .hosts import django_orm
from .hosts.background import background, running_loop
from .hosts.importing import Importer
from .hosts.job_logs import mark_lines
from .hosts.unawaited import refuse_forgotten, watch_this_thread
from .run import Run
from .scheduler import Scheduler
from .store.runs.attempts import Claim
from .values import encode_result

PROGRESS_INTERVAL = 0.1


class Host:
    """The run's setting, as far as this process can stand in for it."""

    stopping = False
    steps: Steps | None = None
    run: Run[Any] | None = None

    def __init__(self, orders: dict[str, Any], lines: IO[bytes]) -> None:
        self._orders, self._lines, self._pid = orders, lines, os.getpid()
        self.claim = Claim(*orders["claim"])
        self.clock = _Stopped(datetime.fromisoformat(orders["now"])) if orders["now"] else Clock()
        self._out, self._saying = os.fdopen(os.dup(lines.fileno()), "wb"), threading.RLock()
        self._state: object = None
        self._said_at = 0.0
        self._journal: Journal | None = None

    def say(self, kind: str, content: object) -> None:
        line = json.dumps([kind, content], default=str).encode() + b"\n"
        # A fork's lines could land in the middle of this process's.
        if os.getpid() == self._pid:
            with self._saying, suppress(OSError):
                self._out.write(line)
                self._out.flush()

    def say_how_far(self, unless_within: float = 0) -> None:
        if (run := self.run) and time.monotonic() >= self._said_at + unless_within:
            progress = run._progress and [
                *(each and float(each) for each in run._progress[:2]),
                run._progress[2],
            ]
            if (state := [progress, run.bad_rows, run.bad_row_errors]) != self._state:
                self._state, self._said_at = state, time.monotonic()
                self.say("state", state)

    def keep_in_touch(self) -> None:
        def listen() -> None:
            with suppress(OSError):
                self._lines.readline()
            self.stopping = True
            if self._journal:
                self._journal.stopping = True

        def tell() -> None:
            while True:
                time.sleep(PROGRESS_INTERVAL)
                self.say_how_far()

        for each in (listen, tell):
            threading.Thread(target=each, name="host", daemon=True).start()

    def flow_of(self, run: Run[Any]) -> Steps:
        if not self.steps:
            with background.loop() as beside:
                loop, process = running_loop() or beside, self._orders["process"]
            scheduler = run.scheduler
            self._journal = Journal(
                scheduler.database, self.clock, process, loop, lambda: None, scheduler._transact
            )
            self._journal.stopping = self.stopping
            self.steps = Steps(self._journal, self.claim, run)
        return self.steps

    @asynccontextmanager
    async def without_slot(self, run: Run[Any]) -> AsyncIterator[None]:
        self.say("waiting", True)
        try:
            yield
        finally:
            self.say("waiting", False)


class _Run(Run[Any]):
    """Its scheduler and context are made when first needed, since that may import much."""

    def __getattribute__(self, name: str) -> Any:
        found = super().__getattribute__(name)
        return found() if name in ("scheduler", "context") else found

    def progress(self, done: float, total: float | None = None, text: str = "") -> None:
        super().progress(done, total, text)
        # The next thing that it does may keep every other thread from running.
        cast(Host, self._setting).say_how_far(PROGRESS_INTERVAL)


class _Stopped(Clock):
    """The host's time is virtual, and stands still while a run is at work."""

    def __init__(self, now: datetime) -> None:
        self._now = now

    def now(self) -> datetime:
        return self._now


class _Forward(logging.handlers.QueueHandler):
    def __init__(self, host: Host) -> None:
        logging.Handler.__init__(self)
        self._host = host

    def enqueue(self, record: logging.LogRecord) -> None:
        self._host.say("log", vars(record))


def work(orders: dict[str, Any], lines: IO[bytes], stacks: int) -> None:
    faulthandler.enable(stacks)
    faulthandler.register(signal.SIGUSR2, stacks)
    os.register_at_fork(after_in_child=partial(signal.signal, signal.SIGTERM, signal.SIG_DFL))
    host, pid = Host(orders, lines), os.getpid()
    host.keep_in_touch()
    try:
        value = _call(host, orders)
        outcome = _returned(value, host)
    except BaseException as error:
        if os.getpid() != pid:
            raise
        kinds = [*map(name_of_class, type(error).__mro__)]
        back = return_of(error, host.steps, host.clock.now())
        outcome = ("back", back) if back else ("error", [describe_error(error), stack_of(error), kinds])
    if os.getpid() == pid:
        host.say_how_far()
        host.say(*outcome)
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        # Threads that the program's import has started must not keep the run from ending.
        os._exit(0)


def _returned(value: object, host: Host) -> tuple[str, object]:
    if host.steps and host.steps.back:
        return "back", host.steps.back
    try:
        return "value", encode_result(value)
    except ValueError as error:
        return "unkept", str(error)


def _call(host: Host, orders: dict[str, Any]) -> Any:
    claim, importer = host.claim, Importer(*orders["main"])
    with importer.importing():
        if orders["django"]:
            django_orm.set_up()
        its = _job(importer, claim.job, orders["places"][claim.job])
    _forward_the_log(host, orders["levels"])

    @cache
    def imported() -> Scheduler | None:
        return next(
            (
                each
                for each in Scheduler._made
                if each.jobs.get(claim.job, its).function is its.function and claim.job in each.jobs
            ),
            None,
        )

    @cache
    def scheduler() -> Scheduler:
        found = imported() or Scheduler(orders["database"])
        if found.database.address != orders["database"]:
            found = Scheduler(orders["database"])
        found.clock = host.clock
        found.jobs.fetch = partial(_other_job, importer, orders["places"])
        return found

    @cache
    def context() -> Any:
        if orders["context"]:
            return pickle.loads(base64.b64decode(orders["context"]))
        if found := imported():
            return found.context
        raise Unrecoverable(
            "run.context cannot be copied to the job's own process: open what the job needs inside it, or "
            "make the Scheduler at the top of the job's module"
        )

    tick, latest = from_micros(claim.tick), datetime.fromisoformat(orders["latest_tick"])
    manual, args = claim.origin == "manual", json.loads(claim.args or "{}")
    run = host.run = _Run(
        claim.id,
        claim.job,
        claim.name,
        tick,
        latest,
        claim.attempt,
        manual,
        args,
        context,
        cast(Scheduler, scheduler),
        host,
    )
    at_work.set(run)
    mark_lines(run.job, run.id)
    places, named = its.signature.decode(run)
    made: list[Any] = []
    if not its.is_async:
        watch_this_thread(made)
    value = its.function(*places, **named)
    if inspect.isawaitable(value):
        return asyncio.run(_to_its_end(value, host))
    refuse_forgotten(made)
    return value


async def _to_its_end(work: Any, host: Host) -> Any:
    try:
        return await work
    finally:
        if host.steps and host.steps.at_work:
            host.steps.on_settled = (settled := asyncio.Event()).set
            await settled.wait()


def _job(importer: Importer, name: str, place: str) -> Job:
    found = importer.find(place)
    return (
        found
        if isinstance(found, Job) and found.name == name
        else job(name)(getattr(found, "function", found))
    )


def _other_job(importer: Importer, places: dict[str, str], name: str) -> Job | None:
    if "<" in places.get(name, "<"):
        return None
    with importer.importing():
        return _job(importer, name, places[name])


def _forward_the_log(host: Host, levels: dict[str, int]) -> None:
    for each in (logging.root, *logging.root.manager.loggerDict.values()):
        if isinstance(each, logging.Logger):
            each.handlers, each.propagate = [], True
    for name, level in levels.items():
        logging.getLogger(name).setLevel(level)
    logging.root.addHandler(_Forward(host))
