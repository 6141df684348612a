"""The code of the last release, for tests of what an upgrade does to it."""

import subprocess
import tarfile
from io import BytesIO
from pathlib import Path

import pytest

LAST_RELEASE = "fdb6289"


def unpack(folder):
    """Returns whether this checkout has that code."""
    archive = subprocess.run(
        ["git", "archive", LAST_RELEASE, "scheduler", "mentoring", "jobs"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
    )
    if not archive.returncode:
        with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
    return not archive.returncode


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The environment in which a process runs that code, as in `site.serve(env=released)`."""
    if not unpack(folder := tmp_path_factory.mktemp("released")):
        pytest.xfail(f"this checkout has no commit {LAST_RELEASE}: fetch the whole history")
    return {"PYTHONPATH": str(folder)}
