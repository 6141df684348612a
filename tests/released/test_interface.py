"""A program written against a release keeps working: additions pass, and a removal fails."""

from pathlib import Path

from tests.released import interface


def needs_less_now(line, today):
    """A parameter that was required may have become optional."""
    call, _, needed = line.removesuffix(")").partition("(")
    now = [each.removesuffix(")").partition("(")[2] for each in today if each.startswith(f"{call}(")]
    return any(set(each.split(", ")) - {""} <= set(needed.split(", ")) for each in now)


def test_nothing_that_was_released_is_gone():
    released = set(Path(interface.__file__).with_suffix(".txt").read_text().splitlines())
    today = interface.today()
    assert sorted(line for line in released - today if not needs_less_now(line, today)) == []
