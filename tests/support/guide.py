"""The guide's examples as files, and the package under the name that they import."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GUIDE = "".join((ROOT / "docs/everytick" / name).read_text() for name in ("guide.md", "runs.md"))


def write_examples(folder):
    blocks = re.findall(r"`([\w/]+\.py)`(?:, continued)?:\n\n```python\n(.*?)```", GUIDE, re.DOTALL)
    assert len(blocks) == GUIDE.count("```python")
    for name, source in blocks:
        (folder / name).parent.mkdir(exist_ok=True)
        with (folder / name).open("a") as file:
            file.write(source)


@pytest.fixture(scope="session")
def everytick(tmp_path_factory):
    """A folder for the import path."""
    ((folder := tmp_path_factory.mktemp("path")) / "everytick").symlink_to(ROOT / "scheduler")
    return folder
