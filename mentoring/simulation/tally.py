"""The audit's count of one kind of thing."""

from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal["missed", "duplicate", "wrong"]


@dataclass
class Tally:
    once: int = 0
    explained: int = 0
    """Missed, as an outage allows."""
    faults: list[tuple[Verdict, str]] = field(default_factory=list)

    def add(self, what: str, times: int, *, owed: bool = True, excused: bool = False) -> None:
        """Count something that should have happened once if it was owed, and never twice."""
        if times == 1:
            self.once += 1
        elif times > 1:
            self.faults.append(("duplicate", what))
        elif owed and excused:
            self.explained += 1
        elif owed:
            self.faults.append(("missed", what))

    def count(self, verdict: Verdict) -> int:
        return sum(found == verdict for found, _ in self.faults)
