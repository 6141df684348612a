"""The problem of a process whose event loop is blocked, or lately was."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import sqlalchemy as sa

from ..problem import Problem
from ..store.cluster.processes import ever_blocked

STANDS = timedelta(minutes=15)
"""After the loop has come free. A process that is alone can tell of it only then."""

_ADVICE = (
    "Write a job that blocks as a plain def, or move what keeps the GIL to a process of its own. The log's "
    "loop.blocked has the stack. The process keeps its runs meanwhile: restart it if it does not come free."
)


def blocked_loops(connection: sa.Connection, now: datetime) -> Iterator[Problem]:
    for row in ever_blocked(connection):
        if row.unblocked_at and abs(now - row.unblocked_at) > STANDS:
            continue
        job, run, verb = row.blocking_job, row.blocking_run, "was" if row.unblocked_at else "has been"
        by = f" by run {run} of {job}" if run else f", while only {job} was running" if job else ""
        summary = (
            f"The event loop of process {row.pid} on {row.host} {verb} blocked for "
            f"{row.blocked_for:,.0f} s or more{by}. Nothing else runs there meanwhile."
        )
        yield Problem(f"loop-blocked:{job}" if job else "loop-blocked", summary, _ADVICE, job=job, run=run)
