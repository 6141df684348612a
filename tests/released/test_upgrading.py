"""The step from the last release, with its real processes."""

import sys

import pytest
import sqlalchemy as sa

from tests.support.server import eventually

pytestmark = [pytest.mark.slow, pytest.mark.stages("sqlite", "postgres"), pytest.mark.fresh_python]

PYTHON = [sys.executable, "-c"]
SCHEDULER = """
import sys
from scheduler import Scheduler, job

scheduler = Scheduler(sys.argv[1], [job("work")(lambda run: None)])
"""
FILL = "scheduler.sync.enqueue_many('work', ({'n': n} for n in range(2000)), delay=9999)"
# It stands still once it has copied its first rows, to be killed there.
STALL = """
import logging, time

class Stall(logging.Handler):
    def emit(self, record):
        print(record.getMessage(), flush=True)
        time.sleep(60)

logging.getLogger().addHandler(Stall())
scheduler.sync.migrate()
"""
COUNT = "print(len(scheduler.sync.history('work', status='queued', limit=9999)))"


def revisions(database_url):
    engine = sa.create_engine(
        database_url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool
    )
    with engine.connect() as connection:
        return [
            connection.scalar(sa.text(f"SELECT * FROM {each}_version")) for each in ("scheduler", "mentoring")
        ]


def test_it_changes_nothing_while_an_older_process_lives_and_shuts_that_out_afterwards(
    site, database_url, released
):
    old = site.serve(env=released)
    refusal = site.run("serve", "--port", 0, code=2).stderr
    assert f"pid {old.process.pid}" in refusal and "Stop every process of the older release" in refusal
    assert revisions(database_url) == ["0004", "0008"]
    old.post("users", email="ada@example.com", name="Ada", role="mentee")

    old.kill()
    assert site.serve().api.get("/api/users/1").json()["name"] == "Ada"
    assert "newer than this code" in site.run("serve", "--port", 0, env=released, code=2).stderr


def test_a_kill_in_the_middle_leaves_the_old_database_whole(site, database_url, released):
    def run(code, env=None):
        return site.run(SCHEDULER + code, database_url, program=PYTHON, env=env).stdout.strip()

    run(FILL, released)
    upgrading = site.start(SCHEDULER + STALL, database_url, program=PYTHON)
    eventually(lambda: "migration.progress runs=2000 of=2000" in upgrading.log(), explain=upgrading.log)
    upgrading.kill()
    assert [run(COUNT, released), run(COUNT)] == ["2000", "2000"]
