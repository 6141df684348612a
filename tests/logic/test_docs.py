"""The docs' links lead somewhere, and the files that the design names exist."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in (*ROOT.glob("*.md"), ROOT / "scheduler/README.md", *(ROOT / "docs").rglob("*.md")):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert not broken, "\n".join(broken)


def test_the_design_names_files_that_exist():
    named = re.findall(r"`(\w+/[\w/]+\.py)`", (ROOT / "docs/development.md").read_text())
    folders = (ROOT, ROOT / "scheduler", ROOT / "scheduler/store")
    assert named and not [name for name in named if not any((each / name).exists() for each in folders)]
