"""The audit's rule that no harm is silent: a problem of its kind stood, or an outage was recorded."""

from datetime import datetime, timedelta

from mentoring.simulation.journal import Journal
from mentoring.simulation.tally import Tally

SLACK = timedelta(minutes=20)
"""The operator looks at health until a quarter of an hour after a fault."""
BRIEF = timedelta(minutes=1)
"""A fault that is over sooner needs an alarm only for what it cost."""

_NO_SERVER = ("outage", "database", "crash-loop", "clock-ahead")
TOLD_BY = {
    "tick": _NO_SERVER,
    "reminders": (*_NO_SERVER, "mail-held", "mail-critical", "mail-expired", "mail-refused"),
    "reports": (*_NO_SERVER, "schedules-failed:", "job-failed:weekly-reports"),
    "mail": ("mail-unconfirmed",),
    "crash": ("outage",),
    "database": ("database",),
    "full": ("database-unwritable",),
    "loop": ("crash-loop",),
    "clock": ("clock-ahead",),
}
"""For each kind of harm and of fault, how the keys begin that tell of it."""


class Alarms:
    def __init__(self, journal: Journal, tally: Tally) -> None:
        self._journal, self._tally = journal, tally
        for mail in journal.mails:
            if mail.lost:
                self.expect(f"{mail.subject!r} to {mail.to}, cut off at {mail.at}", "mail", mail.at, mail.at)
        for fault, start, end in journal.outages:
            if fault in TOLD_BY and end - start >= BRIEF:
                self.expect(f"the fault '{fault}' from {start} to {end}", fault, start, end)

    def expect(self, harm: str, kind: str, since: datetime, until: datetime) -> None:
        """In time is from the start of the fault that did it until soon after its end."""
        faults = [each for each in self._journal.outages if each.start <= until and since <= each.end + SLACK]
        first = min([since, *(each.start for each in faults)])
        last = max([until, *(each.end for each in faults)]) + SLACK
        told = any(
            key.startswith(TOLD_BY[kind]) and start <= last and first <= end
            for key, start, end in self._journal.alarms
        )
        self._tally.add(f"alarm for {harm}", told)
