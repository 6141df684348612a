"""What a job is handed."""

from dataclasses import dataclass, field
from datetime import datetime
from math import isfinite
from typing import TYPE_CHECKING, Any, Generic

from typing_extensions import TypeVar

from .database import is_outage
from .errors import InvalidArgument, describe_error
from .log import log

if TYPE_CHECKING:
    from .scheduler import Scheduler

Context = TypeVar("Context", default=Any)

BAD_ROWS_KEPT = 20


@dataclass(slots=True)
class Run(Generic[Context]):
    """One attempt at a run."""

    id: int
    job: str
    schedule: str
    """Its schedule's key. For a one-off run its own key, or else its job's name."""
    tick: datetime
    """The intended time, in UTC, however late the run is. For a manual run, when it was asked for."""
    latest_tick: datetime
    """The same as `tick`, except that a manual run gets the schedule's last tick before it."""
    attempt: int
    manual: bool
    args: dict[str, Any]
    context: Context
    scheduler: "Scheduler"
    bad_rows: int = 0
    bad_row_errors: tuple[str, ...] = field(default=(), repr=False)
    _cancelled: bool = field(default=False, repr=False)
    _heeded: bool = field(default=False, repr=False)
    _progress: tuple[float, float | None, str] | None = field(default=None, repr=False)

    @property
    def cancelled(self) -> bool:
        """True once it should stop: it was cancelled, has timed out, or the process is ending.

        Work that has seen this true counts as cut short, and work that has not as having run to its end.
        """
        self._heeded |= (cancelled := self._cancelled)
        return cancelled

    def progress(self, done: float, total: float | None = None, text: str = "") -> None:
        """Say how far the run is. Cheap enough for a tight loop: the latest is written once a second."""
        try:
            fine = done >= 0 and isfinite(done) and (total is None or (total >= 0 and isfinite(total)))
        except (TypeError, OverflowError):
            fine = False
        if not fine:
            raise InvalidArgument(
                "progress", f"progress is {done!r:.40} of {total!r:.40}: use numbers from 0"
            )
        self._progress = done, total, text if type(text) is str else str(text or "")

    def pass_over(self, row: str, error: Exception) -> None:
        """Report a row that could not be handled, and go on. The run succeeds, and health is degraded.

        A database outage is no fault of the row, so it is raised again.
        """
        if is_outage(error):
            raise error
        self.bad_rows += 1
        if self.bad_rows <= BAD_ROWS_KEPT:
            self.bad_row_errors += (f"{row}: {describe_error(error)}",)
            log.error(
                "run.bad_row", job=self.job, tick=self.tick.isoformat(), run=self.id, row=row, exc_info=error
            )
