"""What an import did, or would do, in words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest
from typing import Any, Literal

from mentoring.importing.options import Options
from mentoring.importing.wording import Ask

Action = Literal["add", "update", "differs", "unchanged", "repeated", "skip", "cancelled"]

_REST = {
    "unchanged": "already there",
    "differs": "already there with other details, and left alone",
    "repeated": "repeated in the file",
    "skip": "past, and skipped",
    "cancelled": "cancelled in the file, and left out",
}
_PAST = {
    "completed": "history, at no charge: in no statement, report or mail",
    "unattended": "unattended: each is billed if its mentor or an operator confirms it",
}
_NOTABLE = {"update": 0, "differs": 0, "add": 1}


@dataclass(frozen=True)
class Outcome:
    options: Options
    rows: Sequence[Any]
    """Members or sessions, each with its `action`."""
    remarks: list[str]
    """About how the file was read."""

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(row.action for row in self.rows)

    @property
    def columns(self) -> list[str]:
        if self.options.kind == "members":
            details = "email name role timezone hourly_rate currency meeting_url"
        else:
            details = "mentor mentee local_start timezone minutes topic status"
        differs = ["differs"] if self.counts["differs"] or self.counts["update"] else []
        return ["line", "action", *details.split(), *differs]

    def shown(self, most: int | None = None) -> list[dict[str, Any]]:
        """In the file's order. If they are too many, those that change or differ are chosen first."""
        rows = self.rows
        if most is not None and len(rows) > most:
            chosen = nsmallest(most, rows, key=lambda row: _NOTABLE.get(row.action, 2))
            rows = sorted(chosen, key=lambda row: row.line)
        return [row.shown() | {"differs": ", ".join(row.differs) or None} for row in rows]

    def tally(self, *, done: bool) -> str:
        added, noun = self.counts["add"], self.options.kind
        words = {"update": "updated" if done else "to update"} | _REST
        first = f"{added:,} {noun[:-1] if added == 1 else noun} {'added' if done else 'to add'}"
        return ", ".join(
            [first, *(f"{self.counts[key]:,} {words[key]}" for key in words if self.counts[key])]
        )

    @property
    def summary(self) -> str:
        if self.options.dry_run:
            return f"Dry run, so nothing was changed: {self.tally(done=False)}."
        return f"{self.tally(done=True)}."

    @property
    def notes(self) -> list[str]:
        notes, mail = list(self.remarks), self.options.mail
        # A second import adds nobody, so it is too late for the option once the rows are in.
        how = f" To send mail, {Ask.MAIL}." if self.options.dry_run and not mail else ""
        if self.options.kind == "members":
            if self.counts["differs"] and not self.options.update:
                notes.append(f"To take the other details from the file, {Ask.UPDATE}.")
            if self.counts["add"]:
                notes.append("New members get an invitation." if mail else f"Nobody is invited.{how}")
            return notes
        new = Counter(row.status for row in self.rows if row.action == "add")
        notes += [
            f"{new[status]:,} in the past, as {words}." for status, words in _PAST.items() if new[status]
        ]
        if new["scheduled"]:
            told = "confirmed by mail" if mail else "with no confirmation"
            notes.append(f"{new['scheduled']:,} to come, {told}, and reminded like any other.{how}")
        return notes
