"""Arguments as people type them, one text for each parameter."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import IntEnum
from typing import Annotated, Any, Literal

import msgspec
import pytest

from scheduler import InvalidArgument, job
from scheduler.operating.parameters import arguments


class Level(IntEnum):
    LOW = 1


@dataclass
class Box:
    width: int


def stored(kind, text):
    def work(it: kind, other: int = 0): ...

    declared = job("work")(work)
    return declared.signature.encode(arguments(declared, {"it": text}, {}))


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        (str, ' "007" ', ' "007" '),
        (str | None, "null", "null"),
        (int | None, " 7 ", 7),
        (Decimal, "19.90", "19.90"),
        (float, "2.5", 2.5),
        (bool, "no", False),
        (bool, "true", True),
        (Level, "1", 1),
        (Literal["a", "b"], "b", "b"),
        (datetime, "2027-01-04 09:00 utc", "2027-01-04T09:00:00Z"),
        (list[int], "[1, 2]", [1, 2]),
        (Box, '{"width": 3}', {"width": 3}),
        (Any, "7", 7),
        (Any, "seven", "seven"),
    ],
)
def test_a_text_is_read_as_its_parameter_is_annotated(kind, text, value):
    assert msgspec.json.decode(stored(kind, text)) == {"it": value}


@pytest.mark.parametrize(
    ("kind", "text", "advice"),
    [
        (int, "1.5", "is '1.5': give a whole number"),
        (date, "04/01/2027", "give a date, as in 2027-01-04"),
        (datetime, "2027-01-04 09:00", "give a time with its offset"),
        (Literal["a", "b"], "c", "give one of a, b"),
        (list[int], "1, 2", r"give JSON for list\[int\]"),
        (Box, '{"width": "wide"}', r"at `\$.width`"),
        (Annotated[int, msgspec.Meta(ge=1)], "0", ">= 1"),
    ],
)
def test_a_text_that_does_not_fit_is_refused_with_the_fix(kind, text, advice):
    with pytest.raises(InvalidArgument, match=f"^it of 'work' .*{advice}"):
        stored(kind, text)
