"""The rows of `jobs` and `history`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from ..errors import UnknownName
from ..operating.words import counted, duration
from ..records import DeclaredJob, RunRecord, Step
from ..scheduler import Scheduler
from ..store.queries.history import attempts_at, find_run
from ..store.queries.sequels import Sequel, as_runs, children, sequels
from ..store.queries.steps import with_steps
from ..store.queries.summaries import summarize
from ..store.queries.waiting import explained

STEPS_SHOWN = 10
"""The latest of each run, in a list of many."""


async def jobs(scheduler: Scheduler) -> list[dict[str, Any]]:
    declared = {each.name: each for each in await scheduler.declared()}
    async with scheduler.reading() as connection:
        found = await connection.run_sync(summarize, scheduler.jobs, scheduler.clock.now())
    rows, order = [], [*declared, *sorted(scheduler.jobs)]
    for each in sorted(found, key=lambda each: order.index(each.name)):
        job = scheduler.jobs[each.name]
        plain = DeclaredJob(job.name, None, job.timezone, each.paused, each.next_tick, each.last_success)
        counts = {status: each.unfinished.get(status, 0) for status in ("queued", "running")}
        rest = {"failed": each.unresolved, "queue": job.queue, "parameters": str(job.signature) or None}
        rows.append(asdict(declared.get(job.name, plain)) | counts | rest)
    return rows


async def runs(scheduler: Scheduler, name: str | None, status: str | None, limit: int) -> list[RunRecord]:
    if not name or scheduler.jobs.find(name) or await scheduler.history(name, limit=1):
        return await scheduler.history(name, status=status, limit=limit)
    # A deleted schedule is known only by its runs, as a retired job is.
    if not (await scheduler.history(schedule=name, limit=1) or await scheduler.schedule(name)):
        raise UnknownName("job", name, scheduler.jobs)
    return await scheduler.history(schedule=name, status=status, limit=limit)


async def one_run(scheduler: Scheduler, run: int, limit: int) -> list[RunRecord]:
    """Its attempts, the last first, and then its children."""

    def read(connection: sa.Connection) -> list[RunRecord]:
        if not (asked := find_run(connection, run)):
            raise UnknownName("run", str(run))
        found = attempts_at(connection, run, limit)[::-1] if asked.attempt else [asked]
        found += children(connection, asked.run_id, limit)
        return with_steps(connection, explained(connection, found, scheduler.clock.now()))

    async with scheduler.reading() as connection:
        return await connection.run_sync(read)


async def annotated(
    scheduler: Scheduler, found: Sequence[RunRecord], *, fold: bool, all_steps: bool
) -> tuple[list[RunRecord], list[list[str]]]:
    """The rows to show, and the lines to put below each."""
    async with scheduler.reading() as connection:
        known = await connection.run_sync(sequels, found)
    shown, now = as_runs(found, known) if fold else [*found], scheduler.clock.now()
    return shown, [[*_notes(run, known.get(run.id), now, all_steps=all_steps)] for run in shown]


def _notes(run: RunRecord, sequel: Sequel | None, now: datetime, *, all_steps: bool) -> Iterator[str]:
    if run.parent_id:
        yield f"It is a child of run {run.parent_id}."
    if sequel and sequel.crashes:
        yield f"It went on after {counted(sequel.crashes, 'crash', 'crashes')}."
    yield from filter(None, (run.why_waiting, run.note))
    if sequel and (last := sequel.last):
        yield f"It went on as attempt {last.attempt} (id {last.id}): {last.status}."
        return
    if earlier := 0 if all_steps else len(run.steps[:-STEPS_SHOWN]):
        yield f"`history --run {run.id}` has its earlier steps."
    for step in run.steps[earlier:]:
        began = step.started_at.isoformat(timespec="seconds")
        yield f"{step.kind} {step.name!r}, {began}: {_outcome(step, now)}"


def _outcome(step: Step, now: datetime) -> str:
    if step.kind == "gather":
        failed = f", {step.children_failed:,} failed" if step.children_failed else ""
        return f"{step.children_done:,} of {counted(step.children, 'child', 'children')} done{failed}"
    end = step.ended_at or now
    if step.kind == "sleep":
        return f"until {end.isoformat(timespec='seconds')}"
    result = json.dumps(step.result, ensure_ascii=False)
    returned = "" if step.result is None else f", returned {result[:200]}{'…' * bool(result[200:])}"
    return f"took {duration((end - step.started_at).total_seconds() * 1000)}{returned}"
