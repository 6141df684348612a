"""Why a file is not imported."""

from typing import NamedTuple

from mentoring.errors import Refusal

MOST_FAULTS = 5_000


class Fault(NamedTuple):
    line: int
    column: str
    value: str
    fix: str

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}, value {self.value!r}: {self.fix}"


class BadRows(Refusal):
    def __init__(self, faults: list[Fault]) -> None:
        super().__init__(faults)
        self.faults = sorted(faults, key=lambda fault: fault.line)

    def __str__(self) -> str:
        rows = len({fault.line for fault in self.faults})
        count = f"{'at least ' if len(self.faults) >= MOST_FAULTS else ''}{rows:,}"
        return f"{count} bad row{'' if rows == 1 else 's'}; mend the file and import it again"


class Faults(list[Fault]):
    """Gathers them, so that one try shows all. It gives up on a file that is wrong throughout."""

    def add(self, line: int, column: str, value: object, fix: str) -> None:
        shown = str(value)
        self.append(Fault(line, column, shown if len(shown) <= 100 else f"{shown[:99]}…", fix))
        if len(self) >= MOST_FAULTS:
            raise BadRows(self)
