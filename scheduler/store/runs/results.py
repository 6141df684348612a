"""Records how attempts end and how far they are, and queues the attempts that follow."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from ...database import MICROSECOND, micros
from ...database.prepared import Prepared
from ...log import log
from ..tables import CANCELLING, FAILURES, runs
from .attempts import Ended, Result, give_way, queue_again
from .claims import held_by

BUCKET = timedelta(minutes=5)
MILLISECOND = timedelta(milliseconds=1)

r = runs.c

_CANCEL_REQUESTS = "SELECT id, cancel_at FROM scheduler_runs WHERE id IN :ids FOR UPDATE"
_LOCK = {True: Prepared(_CANCEL_REQUESTS), False: Prepared(f"{_CANCEL_REQUESTS} SKIP LOCKED")}
_SUCCEED = Prepared(
    "UPDATE scheduler_runs SET status = 'succeeded', flag = NULL, lock_name = NULL, duration_ms = took, "
    "metrics = result FROM unnest(CAST(:took AS bigint[]), CAST(:result AS text[]), CAST(:run AS "
    "bigint[])) AS ended(took, result, run) WHERE id = run",
    sqlite=(
        "UPDATE scheduler_runs SET status = 'succeeded', flag = NULL, lock_name = NULL, duration_ms = "
        ":took, metrics = :result WHERE id = :run"
    ),
)
_VERDICT = ("status", "duration_ms", "metrics", "error", "stack", "bad_rows")
_stuck = sa.bindparam("stuck", type_=sa.Boolean)
_RECORD = (
    runs.update()
    .where(r.id == sa.bindparam("run"))
    .values(flag=sa.case((_stuck, r.flag)), lock_name=sa.case((_stuck, r.lock_name)))
    .values(progress=sa.func.coalesce(sa.bindparam("reached", type_=sa.Text), r.progress))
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
_CANCELLING = Prepared(f"SELECT id FROM scheduler_runs WHERE {CANCELLING} AND process = :me")


def record(
    connection: sa.Connection, process: str, results: Sequence[Ended], *, patient: bool = True
) -> list[Ended]:
    """The caller has locked the process's lease, so no verdict of another process can be overwritten.

    Unless `patient`, it leaves the runs that a host's open transaction has locked, and returns those.
    """
    left: list[Ended] = []
    cancelled: Mapping[int, int | None] = {}
    if connection.dialect.name != "sqlite" or any(result.status != "succeeded" for _, result in results):
        cancelled = dict(_LOCK[patient](connection, ids=[claim.id for claim, _ in results]))
        left = [each for each in results if each[0].id not in cancelled]

    plain, others, written = [], [], []
    for claim, result in results:
        if left and claim.id not in cancelled:
            continue
        if result.status == "succeeded" and not (result.bad_rows or result.progress):
            plain.append((result.duration_ms, result.metrics, claim.id))
        else:
            if result.status != "succeeded" and cancelled.get(claim.id):
                result = result._replace(status="cancelled", retry_at=None)
            lost = (
                claim.origin != "schedule"
                and result.status in FAILURES
                and not (result.retry_at or result.stuck)
            )
            verdict = {name: getattr(result, name) for name in _VERDICT}
            others.append(
                verdict
                | {
                    "run": claim.id,
                    "stuck": result.stuck,
                    "reached": result.progress,
                    "unresolved": lost or None,
                }
            )
        written.append((claim, result))
    if plain:
        _SUCCEED.many(connection, plain)
    if others:
        connection.execute(_RECORD, others)
        for claim, result in written:
            failures = claim.failures + (result.status != "interrupted")
            if (
                result.retry_at
                and not queue_again(connection, claim.id, result.retry_at, failures)
                and claim.keyed
            ):
                give_way(connection, claim.id, result.retry_at)
    _tally(connection, process, written)
    return left


def interrupt(
    connection: sa.Connection, process: str, now: datetime, idempotent: Collection[str], why: str
) -> list[int]:
    """End the runs of a process that has lost or given up its lease. Returns their ids."""
    earlier = runs.alias("earlier").c
    repeated = sa.exists().where(
        earlier.schedule == r.schedule,
        earlier.tick == r.tick,
        earlier.status == "interrupted",
        earlier.id >= sa.func.coalesce(r.first_id, 0),
        r.attempt > 1,
    )
    claims = {claim.id: claim for claim in held_by(connection, process)}
    held = sa.select(r.id, r.started_at, r.status, r.duration_ms, r.error, r.stack, repeated).where(
        r.id.in_(claims)
    )
    results = []
    for run, started_at, status, duration_ms, error, stack, again in connection.execute(held):
        claim = claims[run]
        if status != "running":
            results.append((claim, Result(started_at, status, duration_ms, error=error, stack=stack)))
            continue
        retry_at = now if claim.job in idempotent and not again else None
        duration_ms = max((now - started_at) // MILLISECOND, 0)
        results.append((claim, Result(started_at, "interrupted", duration_ms, error=why, retry_at=retry_at)))
        log.error("run.interrupted", job=claim.job, tick=claim.tick.isoformat(), run=claim.id, error=why)
    if results:
        record(connection, process, results)
    return list(claims)


def write_progress(connection: sa.Connection, progress: Mapping[int, str]) -> None:
    for run, reached in progress.items():
        _PROGRESS(connection, run=run, progress=reached)


def asked_to_stop(connection: sa.Connection, process: str) -> list[int]:
    return [run for (run,) in _CANCELLING(connection, me=process)]


def _tally(connection: sa.Connection, process: str, results: Sequence[Ended]) -> None:
    sums: dict[tuple[str, datetime, str], list[int]] = defaultdict(lambda: [0, 0, 0])
    for claim, result in results:
        if not result.stuck:
            total = sums[
                claim.job, claim.tick if claim.origin == "schedule" else result.started_at, result.status
            ]
            total[0] += 1
            total[1] += result.duration_ms
            retried_tick = claim.attempt > 1 and claim.origin == "schedule" and not claim.requested
            total[2] += max(
                (result.started_at - (claim.tick if retried_tick else claim.ready_at)) // MILLISECOND, 0
            )
    for (job, at, status), (count, took, late) in sums.items():
        bucket = micros(at) - micros(at) % (BUCKET // MICROSECOND)
        _TALLY(
            connection, job=job, bucket=bucket, status=status, me=process, runs=count, took=took, late=late
        )
