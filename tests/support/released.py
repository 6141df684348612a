"""The code of the last release, for tests of what an upgrade does to it."""

import subprocess
import tarfile
from io import BytesIO
from pathlib import Path

import pytest

LAST_RELEASE = "fdb6289"


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The environment in which a process runs that code, as in `site.serve(env=released)`."""
    archive = subprocess.run(
        ["git", "archive", LAST_RELEASE, "scheduler", "mentoring", "jobs"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
    )
    if archive.returncode:
        pytest.xfail(f"this checkout has no commit {LAST_RELEASE}: fetch the whole history")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder := tmp_path_factory.mktemp("released"), filter="data")
    return {"PYTHONPATH": str(folder)}
