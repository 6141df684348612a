"""What a job is handed."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Generic

from typing_extensions import TypeVar

from scheduler.database import is_outage
from scheduler.errors import describe_error
from scheduler.log import log

if TYPE_CHECKING:
    from scheduler.scheduler import Scheduler

Context = TypeVar("Context", default=Any)

BAD_ROWS_KEPT = 20


@dataclass(slots=True)
class Run(Generic[Context]):
    """One attempt at one tick."""

    id: int
    job: str
    schedule: str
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
