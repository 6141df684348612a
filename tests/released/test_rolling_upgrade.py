"""Today's code upgrades a database while a replica of the last release runs on it."""

import subprocess
import sys
import tarfile
from collections import Counter
from datetime import timedelta
from io import BytesIO
from itertools import pairwise
from pathlib import Path

import pytest

from scheduler import Scheduler
from tests.support import kinds, ledger
from tests.support.server import eventually

pytestmark = [pytest.mark.slow, pytest.mark.stages("sqlite", "postgres")]

LAST_RELEASE = "08071d5"
TICKS = """
import os
from scheduler import job

@job("tick", "* * * * * *")
async def tick(run):
    with open(f"{os.getpid()}.ticks", "a") as file:
        print(run.tick.isoformat(), file=file)
"""
# It knows the jobs by name, so nothing but the rows themselves keeps it off the new kinds of run.
UNAWARE = """
def wrongly(run):
    open("wrongly", "w").close()

once, again = (job(name)(wrongly) for name in ("once", "again"))
"""


@pytest.fixture
def released(tmp_path_factory):
    archive = subprocess.run(
        ["git", "archive", LAST_RELEASE], cwd=Path(__file__).parents[2], capture_output=True
    )
    if archive.returncode:
        pytest.xfail(f"this checkout has no commit {LAST_RELEASE}: fetch the whole history")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder := tmp_path_factory.mktemp("released"), filter="data")
    return {"PYTHONPATH": str(folder)}


async def test_no_tick_is_lost_or_doubled_and_no_new_run_is_harmed(site, database, released):
    def lines(server, kind):
        file = site.folder / f"{server.process.pid}.{kind}"
        return file.read_text().split("\n")[:-1] if file.exists() else []

    def goes_on(server, kind, count):
        wanted = len(lines(server, kind)) + count
        eventually(lambda: len(lines(server, kind)) >= wanted, explain=server.log)

    site.settings["lease"] = 4
    site.add_jobs(TICKS + UNAWARE, "old_jobs")
    old = site.serve(env=released)
    assert (
        "Client"
        not in site.run(
            "-c", "import scheduler as s; print(s.Scheduler.mro())", program=[sys.executable], env=released
        ).stdout
    )
    goes_on(old, "ticks", 2)

    site.add_jobs(TICKS + kinds.JOBS, "new_jobs")
    goes_on(new := site.serve(), "starts", 20)
    new.kill()
    old.wait_for("process.dead")
    goes_on(old, "ticks", 2)
    goes_on(new := site.serve(), "starts", 20)
    await (scheduler := Scheduler(database)).pause("feeder")

    async def calm():
        return not await kinds.unfinished(scheduler)

    await ledger.eventually(calm)
    assert (old.stop(), new.stop()) == (0, 0)
    await kinds.audit(scheduler, site.folder)
    assert not (site.folder / "wrongly").exists()
    assert max(Counter(line for server in site.servers for line in lines(server, "ticks")).values()) == 1
    spans = sorted(
        (run.tick, run.last_tick or run.tick) for run in await scheduler.history("tick", limit=9999)
    )
    assert {later[0] - earlier[1] for earlier, later in pairwise(spans)} == {timedelta(seconds=1)}
