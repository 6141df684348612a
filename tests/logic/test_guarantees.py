"""Each promise in docs/guarantees.md is tied to a test."""

import re
from pathlib import Path

TESTS = Path(__file__).parents[1]


def test_each_promise_names_tests_that_exist():
    rows = re.findall(r"(?m)^\| (?!promise \|).*\|(.*)\|$", (TESTS.parent / "docs/guarantees.md").read_text())
    assert rows
    for cell in rows:
        files = [TESTS / name for name in re.findall(r"`(.+?)`", cell)]
        assert files and all(file.with_name(f"test_{file.name}.py").is_file() for file in files), cell
