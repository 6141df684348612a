"""The commands that act on a scheduler. A host's own command line can offer them too."""

import argparse
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import Any

from .. import typed
from ..errors import SchedulerError
from ..operating import actions, parameters
from ..scheduler import Scheduler
from ..store.tables import STATUSES
from . import listings
from .output import printable, show

Given = argparse.Namespace
Command = Callable[[Scheduler, Given], Awaitable[int | None]]
"""Returns the exit code, if that is not 0."""
_Argument = tuple[str, dict[str, Any]]

COMMANDS: dict[str, tuple[Command, tuple[_Argument, ...]]] = {}


def add_to(parser: argparse.ArgumentParser, name: str) -> None:
    command, arguments = COMMANDS[name]
    parser.description = command.__doc__
    parser.set_defaults(command=command)
    for flag, options in arguments:
        parser.add_argument(flag, **options)


def _command(*arguments: _Argument) -> Callable[[Command], Command]:
    def register(command: Command) -> Command:
        COMMANDS[command.__name__.replace("_", "-")] = command, arguments
        return command

    return register


def _takes(flag: str, metavar: str, help: str, **options: Any) -> _Argument:
    return flag, {"metavar": metavar, "help": help, **options}


def _count(text: str) -> int:
    if not text.strip().isdecimal() or not 1 <= int(text[:20]) <= 1_000_000:
        raise argparse.ArgumentTypeError(f"{text[:80]!r} will not do: use a whole number from 1 to 1000000")
    return int(text)


_JSON: _Argument = "--json", {"action": "store_true", "help": "Print a JSON array."}
_KEY = _takes("job", "JOB", "A job's name, or a stored schedule's key.")
_KINDS: list[_Argument] = [
    (
        f"--{kind}",
        {"action": "store_const", "const": kind, "dest": "kind", "help": f"Take a number as the {kind}."},
    )
    for kind in ("id", "key")
]
_QUEUED = "id job schedule tick status attempt"


@_command(_JSON)
async def jobs(scheduler: Scheduler, given: Given) -> None:
    """List every job, with its schedule, its parameters and what waits."""
    columns = (
        "name cron every timezone paused next_tick last_success rescheduled queued running failed parameters"
    )
    show(await listings.jobs(scheduler), columns, as_json=given.json)


@_command(
    _takes("job", "JOB", "Only this job, stored schedule or one-off key.", nargs="?"),
    _takes("--status", "STATUS", f"Only these: one of {', '.join(STATUSES)}."),
    _takes("--run", "ID", "One run's attempts, with all its steps, and its children.", type=int),
    _takes("--limit", "N", "How many, newest first.", type=_count, default=50),
    _JSON,
)
async def history(scheduler: Scheduler, given: Given) -> None:
    """List runs with their steps and why they wait, and the ticks that did not run."""
    if given.run is not None and (given.job or given.status):
        raise SchedulerError("--run names one run: leave out the job and --status")
    if given.run is None:
        found = await listings.runs(scheduler, given.job, given.status, given.limit)
    else:
        found = await listings.one_run(scheduler, given.run, given.limit)
    columns, notes = "job tick status attempt started_at duration_ms metrics error id origin progress", None
    if not given.json:
        found, notes = await listings.annotated(
            scheduler, found, fold=not given.status, all_steps=bool(given.run)
        )
    show([asdict(run) for run in found], columns, as_json=given.json, notes=notes)


@_command(_KEY, _JSON)
async def run(scheduler: Scheduler, given: Given) -> int:
    """Run a job now, with or without a server. Exits 1 if it fails."""
    with redirect_stdout(sys.stderr):
        record = await scheduler.run_now(given.job, wait=True)
    show([asdict(record)], "job status duration_ms metrics error", as_json=given.json)
    if scheduler.stuck:
        sys.stdout.flush()
        os._exit(1)
    return int(record.status != "succeeded")


@_command(_KEY)
async def pause(scheduler: Scheduler, given: Given) -> None:
    """Hold a job's ticks and runs until it is resumed, in every process."""
    _say(await actions.pause(scheduler, given.job))


@_command(_KEY)
async def resume(scheduler: Scheduler, given: Given) -> None:
    """Let a paused job run again, from now."""
    was_paused, schedule = await actions.is_paused(scheduler, given.job), await scheduler.resume(given.job)
    following = f", and runs next at {schedule.next_tick.isoformat()}" if schedule.next_tick else ""
    print(printable(f"{schedule.key} {'is resumed' if was_paused else 'was not paused'}{following}"))


@_command(
    _KEY,
    _takes("--cron", "CRON", "In quotes, as in '0 6 * * MON'."),
    _takes("--every", "DURATION", f"Seconds, or as in 90m or {typed.CLOCK}."),
    _takes("--tz", "ZONE", "The zone that it is read in."),
)
async def reschedule(scheduler: Scheduler, given: Given) -> None:
    """Change when a job ticks, across deploys too. With no option, go back to the code."""
    if (every := typed.duration("--every", given.every)) is None and given.every is not None:
        raise SchedulerError("--every is empty: write it as in 90m, or leave it out to go back to the code")
    schedule = await scheduler.reschedule(given.job, cron=given.cron, every=every, timezone=given.tz)
    following = schedule.next_tick.isoformat() if schedule.next_tick else "none"
    print(f"{schedule.key}: {schedule.description} ({schedule.timezone}); next tick: {following}")


@_command(
    _takes("job", "JOB", "A job's name."),
    _takes(
        "--arg", "NAME=VALUE", "One argument, as in order=7. Repeat it for more.", action="append", default=[]
    ),
    _takes("--args", "JSON", "Several, as in '{\"order\": 7}'."),
    _takes("--delay", "DURATION", f"Seconds, or as in 2h or {typed.CLOCK}."),
    _takes("--at", "INSTANT", "With an offset."),
    _takes("--key", "KEY", "Replaces the run that waits under it."),
    _JSON,
)
async def enqueue(scheduler: Scheduler, given: Given) -> None:
    """Queue a one-off run, for a server to run."""
    args, delay = typed.arguments("--args", given.args), typed.duration("--delay", given.delay)
    at = None if given.at is None else typed.instant("--at", given.at)
    args = parameters.arguments(scheduler.jobs.named(given.job), _pairs(given.arg), args)
    record = await scheduler.enqueue(given.job, args, delay=delay, at=at, key=given.key)
    show([asdict(record)], _QUEUED, as_json=given.json)
    if held := await actions.if_held(scheduler, record.job):
        print(held.strip(), file=sys.stderr)


@_command(
    _takes("run", "RUN", "A run's id or key, or a schedule's key.", nargs="?"),
    _takes("--job", "JOB", "All of this job's runs that wait or are running."),
    *_KINDS,
)
async def cancel(scheduler: Scheduler, given: Given) -> int:
    """Cancel what waits or is running, in any process. Exits 1 if there is nothing."""
    _one_or_all(given)
    if given.job is not None:
        return _say(await actions.cancel_all(scheduler, given.job))
    target = await _id_or_name(scheduler, given)
    if isinstance(target, int):
        return _say(await actions.cancel(scheduler, target))
    if not await scheduler.cancel(target):
        return _say(actions.Done(False, f"Nothing of {target} is waiting or running."))
    if await scheduler.history(schedule=target, status="running", limit=1):
        return _say(actions.Done(True, f"{target} has been asked to stop, and goes on until it does."))
    return _say(actions.Done(True, f"{target} is cancelled."))


@_command(
    _takes("run", "ID", "A run's id, from `history`.", type=int, nargs="?"),
    _takes("--job", "JOB", "All of this job's one-off and backfilled runs that have failed for good."),
    _JSON,
)
async def retry(scheduler: Scheduler, given: Given) -> int:
    """Queue one more attempt at a run that has ended without success. Exits 1 if a job has none."""
    _one_or_all(given)
    if given.job is None:
        show([asdict(await scheduler.retry(given.run))], _QUEUED, as_json=given.json)
        return 0
    if given.json:
        raise SchedulerError("--json is for one run: list a job's with `history JOB --status queued --json`")
    return _say(await actions.retry_failed(scheduler, given.job))


@_command(_takes("run", "RUN", "A run's id or key, or a job for all of its."), *_KINDS)
async def dismiss(scheduler: Scheduler, given: Given) -> int:
    """Let failed one-off runs stop being a problem. Exits 1 if there are none."""
    print(f"dismissed: {(count := await scheduler.dismiss(await _id_or_name(scheduler, given)))}")
    return int(not count)


@_command(
    _KEY,
    _takes("--from", "INSTANT", "With an offset.", dest="start", required=True),
    _takes("--to", "INSTANT", "Or `now`. A tick at this instant is left out.", dest="end", required=True),
    ("--again", {"action": "store_true", "help": "Also the ticks that have succeeded."}),
    ("--dry-run", {"action": "store_true", "help": "Only say how many would be queued."}),
)
async def backfill(scheduler: Scheduler, given: Given) -> None:
    """Queue past ticks that have not succeeded, for a server to run."""
    start = typed.instant("--from", given.start)
    end = scheduler.clock.now() if given.end.strip().lower() == "now" else typed.instant("--to", given.end)
    if not given.dry_run:
        print(f"queued: {await scheduler.backfill(given.job, start, end, again=given.again)}")
        return
    await scheduler.migrate()
    async with scheduler.database.write() as connection:
        count = await scheduler.backfill(given.job, start, end, again=given.again, connection=connection)
        await connection.rollback()
    print(f"would queue: {count}")


@_command()
async def confirm_date(scheduler: Scheduler, given: Given) -> int:
    """Say that the clock is right after a leap of over 30 days. Exits 1 if the date is not in doubt."""
    doubted, now = await scheduler.confirm_date(), f"{scheduler.clock.now():%Y-%m-%d %H:%M} UTC"
    print(f"confirmed: it is {now}" if doubted else f"the date is not in doubt: it is {now}")
    return int(not doubted)


def _say(done: actions.Done) -> int:
    print(printable(done.sentence))
    return int(not done.changed)


def _one_or_all(given: Given) -> None:
    if (given.run is None) == (given.job is None):
        raise SchedulerError("give either one run, or --job JOB for all of a job's")


def _pairs(given: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in given:
        name, equals, text = pair.partition("=")
        if not (equals and (name := name.strip())):
            raise SchedulerError(f"--arg is {pair[:80]!r}: write NAME=VALUE, as in order=7")
        if name in found:
            raise SchedulerError(f"--arg has {name[:80]!r} twice: give it once")
        found[name] = text
    return found


async def _id_or_name(scheduler: Scheduler, given: Given) -> int | str:
    text: str = given.run
    if given.kind == "key" or not text.strip().isdecimal() or len(text) > 18:
        return text
    if given.kind is None and (
        await scheduler.history(schedule=text, limit=1) or await scheduler.schedule(text)
    ):
        if [run.id for run in await scheduler.history(limit=1, before=int(text) + 1)] == [int(text)]:
            raise SchedulerError(f"{text} is both a run's id and a key: add --id or --key")
        return text
    return int(text)
