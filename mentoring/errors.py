"""What the platform answers an operator's mistake with."""

from scheduler import SchedulerError
from scheduler.database import UNAVAILABLE


class Refusal(Exception):
    """Nothing was changed. The message names the cause and the fix, and holds no secret."""


def explain(error: BaseException) -> str | None:
    """A message for an error that an operator can mend, or None for a bug, which deserves its stack."""
    if isinstance(error, Refusal | SchedulerError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"cannot use {error.filename} ({error.strerror}): check the path and its permissions"
    cause = database_fault(error)
    return cause and f"the database cannot be used ({cause}): check MENTORING_DATABASE_URL"


def database_fault(error: BaseException) -> str | None:
    # asyncpg's errors on connecting, such as a wrong password, are not wrapped by SQLAlchemy.
    if isinstance(error, UNAVAILABLE) or type(error).__module__.startswith("asyncpg"):
        return str(getattr(error, "orig", error)) or "no answer"
    return None
