"""The one release: records how attempts end, lets go of their permits, and queues those that follow."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from ...database import MICROSECOND, micros
from ...database.prepared import Prepared
from ...declaration import Job
from ...log import log
from ..tables import FAILURES, UNRESOLVED, runs
from . import inserts, permits
from .attempts import Ended, Result, cancel_children, give_way
from .claims import held_by

BUCKET = timedelta(minutes=5)
MILLISECOND = timedelta(milliseconds=1)
MOST_CRASHES = 3
"""So often in a row, with no step finished between, a run whose process has died is run again."""

r = runs.c
_LOCK = Prepared("SELECT id, cancel_at FROM scheduler_runs WHERE id IN :runs FOR UPDATE SKIP LOCKED")
_SUCCESS = (
    "UPDATE OR FAIL scheduler_runs SET status = 'succeeded', owed = false, ended_at = {0}now, duration_ms = "
    "{0}took, result = {0}value"
)
_SUCCEED = Prepared(
    f"{_SUCCESS.format('')} FROM unnest(CAST(:now AS bigint[]), CAST(:took AS bigint[]), CAST(:value AS "
    "text[]), CAST(:run AS bigint[])) AS ended(now, took, value, run) WHERE id = run",
    sqlite=f"{_SUCCESS.format(':')} WHERE id = :run",
)
_RECORD = Prepared(
    "UPDATE scheduler_runs SET status = :status, stuck = :stuck, owed = :owed, ended_at = :ended_at, "
    "duration_ms = :duration_ms, result = :value, error = :error, stack = :stack, bad_rows = :bad_rows, "
    "note = :note, progress = coalesce(:progress, progress) WHERE id = :run"
)
_GO_BACK = Prepared(
    "UPDATE scheduler_runs SET status = 'queued', process = NULL, stuck = false, ready_at = :at, part = '', "
    "blocked_by = :blocked_by, duration_ms = :took, used_ms = :used, cuts = cuts + :cuts, progress = "
    "coalesce(:progress, progress) WHERE id = :run"
)
_MADE_UP = Prepared(
    "UPDATE scheduler_runs SET owed = false WHERE id IN ONCE((SELECT id FROM scheduler_runs INDEXED BY "
    f"scheduler_runs_unresolved WHERE {UNRESOLVED} AND job IN :jobs AND status = 'succeeded' AND lock IN "
    ":locks FOR UPDATE SKIP LOCKED))"
)
_TALLY = Prepared(
    "INSERT INTO scheduler_tallies AS old (job, bucket, status, process, runs, duration_ms, lateness_ms) "
    "VALUES (:job, :bucket, :status, :me, :runs, :took, :late) ON CONFLICT (job, bucket, status, process) "
    "DO UPDATE SET "
    + ", ".join(f"{name} = old.{name} + excluded.{name}" for name in ("runs", "duration_ms", "lateness_ms"))
)
_PROGRESS = Prepared(
    "UPDATE scheduler_runs SET progress = :progress "
    "WHERE id = (SELECT id FROM scheduler_runs WHERE id = :run FOR UPDATE SKIP LOCKED)"
)
_CANCELLING = Prepared("SELECT id FROM scheduler_runs WHERE id IN :runs AND cancel_at IS NOT NULL")


class Recorded(NamedTuple):
    left: Sequence[Ended] = ()
    """Those whose rows a host's open transaction has locked."""
    released: Sequence[str] = ()
    """The names of their permits, and those that their parents wait under."""
    queued: bool = False
    """Whether another attempt follows any."""


def record(
    connection: sa.Connection,
    process: str,
    now: datetime,
    results: Sequence[Ended],
    jobs: Mapping[str, Job] | None,
) -> Recorded:
    """The caller has locked the process's lease, so no verdict of another process can be overwritten."""
    left: list[Ended] = []
    cancelled: Mapping[int, int | None] = {}
    if connection.dialect.name != "sqlite" or any(result.status != "succeeded" for _, result in results):
        cancelled = dict(_LOCK(connection, runs=[claim.id for claim, _ in results]))
        left = [each for each in results if each[0].id not in cancelled]
        results = [
            (claim, result._replace(status="cancelled", retry_at=None))
            if cancelled[claim.id] and result.status != "succeeded"
            else (claim, result)
            for claim, result in results
            if claim.id in cancelled
        ]
    over = [claim for claim, result in results if not result.stuck]
    # A schedule's bad rows are a problem until its next run.
    if ticks := [claim for claim in over if not claim.owed]:
        _MADE_UP(connection, jobs=list({claim.job for claim in ticks}), locks=[claim.lock for claim in ticks])
    plain, queued, at = [], False, micros(now)
    parents = {claim.parent_id for claim in over}
    for claim, result in results:
        if result.status == "succeeded" and not (
            result.bad_rows or result.progress or result.note or result.stuck
        ):
            plain.append((at, result.duration_ms, result.value, claim.id))
        else:
            queued |= _record_one(connection, now, (claim, result), jobs)
            if result.gathers:
                parents.add(claim.first_id or claim.id)
    if plain:
        _SUCCEED.many(connection, plain)
    _tally(connection, process, results)
    freed = [*permits.release(connection, over, jobs), *map(permits.of_children, filter(None, parents))]
    return Recorded(left, freed, queued)


def lock_all(connection: sa.Connection, process: str, *, patient: bool) -> bool:
    """Lock a process's runs, and say whether that has got all. A host's open transaction may have one."""
    ids = [claim.id for claim in held_by(connection, process)]
    its = sa.select(r.id).where(r.id.in_(ids)).with_for_update(skip_locked=not patient)
    return not ids or len(connection.execute(its).all()) == len(ids)


def interrupt(
    connection: sa.Connection,
    process: str,
    now: datetime,
    last_seen: datetime,
    idempotent: Collection[str],
    why: str,
    *,
    crashed: bool,
) -> list[int]:
    """End the runs of a process that has lost or given up its lease, or put them back. Returns their ids."""
    claims = {claim.id: claim for claim in held_by(connection, process)}
    since = sa.func.coalesce(r.resumed_at, r.started_at)
    held = sa.select(r.id, since, r.stuck, r.error, r.stack, r.crashes).where(r.id.in_(claims))
    results = []
    for run, began, stuck, error, stack, crashes in connection.execute(held) if claims else ():
        claim, took = claims[run], max((last_seen - began) // MILLISECOND, 0)
        result = Result(began, "interrupted", took + (claim.duration_ms or 0), error=why)
        if stuck:
            result = Result(began, "timed_out", took, error=error, stack=stack)
        elif claim.job in idempotent and not crashed:
            result = result._replace(
                status="queued", error=None, retry_at=now, used_ms=claim.used_ms or 0, cuts=1
            )
            log.warning("run.cut_short", **claim.for_log)
        else:
            if claim.job in idempotent and crashes < MOST_CRASHES:
                result = result._replace(retry_at=now, crashes=crashes + 1)
            log.error("run.interrupted", **claim.for_log, error=why)
        results.append((claim, result))
    if results:
        permits.wake(connection, now, record(connection, process, now, results, None).released, {})
    return list(claims)


def write_progress(connection: sa.Connection, progress: Mapping[int, str]) -> None:
    for run, reached in progress.items():
        _PROGRESS(connection, run=run, progress=reached)


def asked_to_stop(connection: sa.Connection, ids: Collection[int]) -> list[int]:
    return [run for (run,) in _CANCELLING(connection, runs=list(ids))] if ids else []


def _record_one(
    connection: sa.Connection, now: datetime, ended: Ended, jobs: Mapping[str, Job] | None
) -> bool:
    claim, result = ended
    if result.status == "queued" and not result.stuck:
        waits = permits.of_children(claim.first_id or claim.id) if result.gathers else None
        times = {"at": result.retry_at, "took": result.duration_ms, "used": result.used_ms}
        _GO_BACK(
            connection, run=claim.id, blocked_by=waits, cuts=result.cuts, progress=result.progress, **times
        )
        return True
    if result.status == "cancelled":
        cancel_children(connection, now, [claim.id], patient=False)
    lost = bool(claim.owed) and result.status in FAILURES and not result.retry_at
    values = result._asdict() | {"run": claim.id, "ended_at": now}
    values["owed"] = lost or (result.status == "succeeded" and result.bad_rows > 0)
    if result.stuck:
        values |= {"status": "running", "ended_at": None, "owed": bool(claim.owed)}
    _RECORD(connection, **values)
    failures = claim.failures + (result.status != "interrupted")
    at = None if result.stuck else result.retry_at
    if not (at and inserts.again(connection, claim.id, now, at, failures, crashes=result.crashes)):
        return False
    if claim.lock and jobs and permits.gives_way(claim.lock, jobs[claim.job]):
        give_way(connection, now, [claim.lock])
    return True


def _tally(connection: sa.Connection, process: str, results: Sequence[Ended]) -> None:
    sums: dict[tuple[str, int, str], list[int]] = defaultdict(lambda: [0, 0, 0])
    width, instant, started = BUCKET // MICROSECOND, None, 0
    for claim, result in results:
        goes_on = result.status == "queued" or (result.status == "interrupted" and result.retry_at)
        if not (result.stuck or goes_on):
            if result.started_at is not instant:
                started = micros(instant := result.started_at)
            total = sums[claim.job, (started if claim.owed else claim.tick) // width, result.status]
            total[0] += 1
            total[1] += result.duration_ms
            total[2] += max(started - claim.ready_at, 0) // 1000
    for (job, bucket, status), (count, took, late) in sums.items():
        _TALLY(
            connection,
            job=job,
            bucket=bucket * width,
            status=status,
            me=process,
            runs=count,
            took=took,
            late=late,
        )
