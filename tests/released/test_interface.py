"""A program written against a release keeps working: additions pass, and a removal fails."""

from pathlib import Path

from tests.released import interface


def test_nothing_that_was_released_is_gone():
    released = set(Path(interface.__file__).with_suffix(".txt").read_text().splitlines())
    assert sorted(released - interface.today()) == []
