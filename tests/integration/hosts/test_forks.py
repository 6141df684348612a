"""What a host's forks and copies do with the database, as real processes."""

import shutil
import sqlite3
import sys
from contextlib import closing, suppress

import pytest

from tests.support.server import eventually

PYTHON = [sys.executable]
HOST = """
import asyncio, multiprocessing, os, sqlite3, sys, threading, time, psutil
from pathlib import Path
from scheduler import Scheduler, job

def wait_for(name):
    while not Path(name).exists():
        time.sleep(0.02)

def own():
    return sqlite3.connect("app.db", isolation_level=None, timeout=30)

def write(connection, rows):
    for _ in range(rows):
        connection.execute("INSERT INTO orders VALUES (zeroblob(100))")

def outlive():
    print("inherited", [each.path for each in psutil.Process().open_files() if "app.db" in each.path])
    write(connection := own(), 10)
    Path("began").touch()
    wait_for("parent-gone")
    write(connection, 10)
    scheduler.sync.enqueue("later", delay=3600)
    Path("done").touch()

def fork(run=None):
    if not os.fork():
        outlive()
        os._exit(0)

@job("in-loop")
async def in_loop(run):
    async with scheduler.database.write() as connection:
        # More than SQLite's cache holds.
        await connection.exec_driver_sql("INSERT INTO orders VALUES (zeroblob(5000000))")
        fork()
        await connection.exec_driver_sql("INSERT INTO orders VALUES (1)")

own().execute("CREATE TABLE orders (body)").connection.close()
scheduler = Scheduler("sqlite:///app.db", [job("in-thread")(fork), in_loop, job("later")(print)])
"""
WAYS = {
    "main thread": "scheduler.start_in_thread(); scheduler.sync.health(); fork()",
    "unstarted": "scheduler.sync.history(); fork()",
    "the host's own connection open": """
scheduler.sync.migrate(); write(kept := own(), 1); fork(); wait_for("began")
scheduler.sync.stop(); kept.close()
""",
    "job's thread": "scheduler.start_in_thread(); scheduler.sync.run_now('in-thread', wait=True)",
    "event loop, in a transaction": """
async def main():
    async with scheduler:
        assert (await scheduler.run_now("in-loop", wait=True)).status == "succeeded"
asyncio.run(main())
""",
}


def ask(file, sql):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute(sql).fetchone()[0]


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_a_child_that_outlives_its_parent_loses_no_commit(site, way):
    parent = site.start("-uc", f"{HOST}\n{WAYS[way]}\nwait_for('began')", program=PYTHON)
    try:
        assert parent.process.wait(60) == 0, parent.log()
    finally:
        (site.folder / "parent-gone").touch()
    eventually((site.folder / "done").exists, explain=parent.log)
    file = site.folder / "app.db"
    assert parent.log() == "inherited []\n" or "host's" in way
    assert ask(file, "SELECT count(*) FROM orders") == 20 + ("host's" in way) + 2 * ("transaction" in way)
    assert ask(file, "SELECT count(*) FROM scheduler_runs WHERE job = 'later'") == 1
    assert ask(file, "PRAGMA integrity_check") == "ok"


BUSY = """
def child():
    assert not [each for each in psutil.Process().open_files() if "app.db" in each.path]
    write(own(), 1)

async def traffic(how):
    count = 0
    while not done.is_set():
        await how()
        count += 1
    return count

async def in_write():
    async with scheduler.database.write() as connection:
        await connection.exec_driver_sql("INSERT INTO orders VALUES (1)")
        await asyncio.sleep(0.002)
    await asyncio.sleep(0.005)

async def in_transact():
    await scheduler.database.transact(lambda on: write(on.connection.driver_connection, 1))
    await asyncio.sleep(0.005)

async def main():
    async with scheduler:
        counts = asyncio.gather(*map(traffic, (in_write, in_transact, scheduler.history)))
        for turn in range(30):
            process = multiprocessing.get_context("fork").Process(target=child)
            process.start() if turn % 2 else threading.Thread(target=process.start).start()
            while process.exitcode is None:
                await asyncio.sleep(0.003)
            assert process.exitcode == 0
        done.set()
        print(30 + sum((await counts)[:2]))

done = asyncio.Event()
asyncio.run(main())
"""


@pytest.mark.slow
def test_forks_amid_reads_and_writes_fail_neither_side(site):
    written = int(site.run("-c", HOST + BUSY, program=PYTHON).stdout)
    assert ask(site.folder / "app.db", "SELECT count(*) FROM orders") == written
    assert ask(site.folder / "app.db", "PRAGMA integrity_check") == "ok"


HOLDING = """
from concurrent.futures import ThreadPoolExecutor
scheduler.sync.migrate()
(connection := own()).execute("BEGIN IMMEDIATE")
waiting = ThreadPoolExecutor().submit(scheduler.sync.enqueue, "later")
while "_when_free" not in {frame.f_code.co_name for frame in sys._current_frames().values()}:
    time.sleep(0.01)
os.fork() or os._exit(0)
connection.execute("COMMIT")
print(waiting.result().status)
"""


@pytest.mark.slow
def test_a_fork_inside_the_hosts_transaction_does_not_wait_for_our_writer_to_give_up(site):
    assert site.run("-c", HOST + HOLDING, program=PYTHON).stdout == "queued\n"


SOCKETS = """
import os, sys, psutil
from scheduler import Scheduler, job

(scheduler := Scheduler(sys.argv[1], [job("tidy")(lambda run: None)])).start_in_thread()
scheduler.sync.run_now("tidy", wait=True)
if not os.fork():
    sys.exit(len(psutil.Process().net_connections("tcp")))
print(os.waitstatus_to_exitcode(os.wait()[1]), scheduler.sync.run_now("tidy", wait=True).status)
"""


@pytest.mark.stages("postgres")
@pytest.mark.parametrize("options", ["", "?keepalives=1"], ids=["asyncpg", "psycopg"])
def test_a_child_holds_no_socket_of_ours(site, database_url, options):
    assert site.run("-c", SOCKETS, database_url + options, program=PYTHON).stdout == "0 succeeded\n"


@pytest.mark.slow
@pytest.mark.parametrize("call", ["start_in_thread", "sync.migrate"])
def test_a_copy_of_a_file_at_rest_has_the_hosts_commits(site, call):
    def copy_is_whole():
        shutil.copy(site.folder / "app.db", site.folder / "copy.db")
        with suppress(sqlite3.DatabaseError):
            return ask(site.folder / "copy.db", "SELECT count(*) FROM orders") == 100

    code = f"{HOST}\nscheduler.{call}(); write(kept := own(), 100); print('written'); wait_for('never')"
    host = site.start("-uc", code, program=PYTHON)
    eventually(lambda: "written" in host.log(), explain=host.log)
    eventually(copy_is_whole, patience=10)
