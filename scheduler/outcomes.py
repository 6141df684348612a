"""What an ended run gives to whoever has waited for it."""

import json
from typing import Any

from .conversion import Unfit
from .declaration import Job
from .errors import RunFailed
from .records import RunRecord

NOT_KEPT = "Its result was not kept"
"""How the note of such a run begins."""

_HOW = {"timed_out": "timed out", "failed": "failed"}


def value_of(job: Job | None, run: int, result: str | None, note: str | None) -> Any:
    """Of a run that has succeeded, as its function is annotated."""
    if result is None:
        if note and NOT_KEPT in note:
            raise RunFailed(f"run {run} has succeeded, but has no result to give. {note}")
        return None
    try:
        return job.signature.returns.load(json.loads(result)) if job else json.loads(result)
    except Unfit as error:
        raise RunFailed(f"run {run} has succeeded, but its result {error}") from None


def failure_of(record: RunRecord) -> str:
    how = _HOW.get(record.status, f"was {record.status}")
    return f"run {record.run_id} of {record.job} {how}{f': {record.error}' if record.error else ''}"
