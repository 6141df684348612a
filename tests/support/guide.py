"""The manual's examples as files, and the package under the name that they import."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MANUAL = ROOT / "docs/everytick"
# These three have tests of their own.
PAGES = [page for page in sorted(MANUAL.glob("*.md")) if page.stem not in ("django", "dashboard", "commands")]
GUIDE = "".join(page.read_text() for page in PAGES)


def write_examples(folder):
    blocks = re.findall(r"`(\w+\.py)`(, continued)?:\n\n```python\n(.*?)```", GUIDE, re.DOTALL)
    assert len(blocks) == GUIDE.count("```python")
    for name, continued, source in sorted(blocks, key=lambda block: block[1]):
        with (folder / name).open("a" if continued else "x") as file:
            file.write(source)


@pytest.fixture(scope="session")
def everytick(tmp_path_factory):
    """A folder for the import path."""
    ((folder := tmp_path_factory.mktemp("path")) / "everytick").symlink_to(ROOT / "scheduler")
    return folder
