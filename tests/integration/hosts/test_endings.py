"""Signals, exits and outages at the start, in programs that hold a scheduler."""

import signal
import sys

import pytest

from scheduler import Scheduler
from tests.support.server import eventually

pytestmark = pytest.mark.slow

PYTHON = [sys.executable]
HOST = """
import asyncio, multiprocessing, os, signal, sys, threading, time
from pathlib import Path
from scheduler import Scheduler, job

def wait_for(name):
    while not Path(name).exists():
        time.sleep(0.02)

@job("children")
def children(run):
    fork, codes = multiprocessing.get_context("fork"), set()
    for _ in range(10):
        (child := fork.Process(target=time.sleep, args=[60])).start()
        child.terminate()
        child.join(20)
        codes.add(child.exitcode)
        child.kill()
    print("children ended with", codes, flush=True)

@job("pools")
def pools(run):
    print("pools began", flush=True)
    wait_for("release")
    from concurrent.futures import ProcessPoolExecutor
    with ProcessPoolExecutor(1) as pool:
        return {"sum": pool.submit(abs, -1).result() + asyncio.run(asyncio.to_thread(abs, -2))}

scheduler = Scheduler("sqlite:///app.db", [children, pools])
"""


def launch(site, code):
    (site.folder / "host.py").write_text(HOST + code)
    return site.start("-u", "host.py", program=PYTHON)


def hear(server, words):
    eventually(lambda: words in server.log(), explain=server.log)


def results(site):
    return [run.metrics for run in Scheduler(f"sqlite:///{site.folder}/app.db").sync.history("pools")]


@pytest.mark.parametrize(
    "start",
    [
        "scheduler.run_forever()",
        "scheduler.start_in_thread(); wait_for('never')",
        "from scheduler.cli.serving import serve; serve(scheduler, '127.0.0.1', 0)",
    ],
    ids=["run_forever", "start_in_thread", "serve"],
)
def test_sigterm_ends_a_jobs_children_and_after_the_drain_a_program_with_a_thread(site, start):
    code = f"""
threading.Thread(target=wait_for, args=["never"]).start()
def order():
    while signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        time.sleep(0.05)
    scheduler.sync.enqueue("children"), scheduler.sync.enqueue("pools")
threading.Thread(target=order).start()
import logging; logging.basicConfig(level="INFO")
{start}
"""
    host = launch(site, code)
    hear(host, "children ended with")
    hear(host, "pools began")
    assert "children ended with {-15}" in host.log()
    host.process.terminate()
    hear(host, "scheduler.stopping")
    (site.folder / "release").touch()
    assert host.process.wait(30) == 0, host.log()
    assert results(site) == [{"sum": 3}]


def test_the_platforms_jobs_can_terminate_their_children(site):
    site.add_jobs(HOST.replace("scheduler = ", "# ").replace('@job("children")', '@job("children", every=1)'))
    hear(server := site.serve(), "children ended with")
    assert "children ended with {-15}" in server.log()


@pytest.mark.parametrize(
    ("serve", "end"),
    [
        ("threading.Thread(target=serve).start()", "return"),
        ("(pool := ThreadPoolExecutor()).submit(serve)", "return"),
        ("threading.Thread(target=serve).start()", "SIGTERM"),
    ],
    ids=["thread", "pool", "SIGTERM"],
)
def test_it_runs_for_as_long_as_a_thread_outlives_the_main_one(site, serve, end):
    code = f"""
from concurrent.futures import ThreadPoolExecutor
def serve():
    threading.main_thread().join()
    scheduler.sync.enqueue("pools")
    wait_for("return")
(idle := ThreadPoolExecutor()).submit(int)
import logging; logging.basicConfig(level="INFO")
scheduler.start_in_thread()
{serve}
"""
    hear(host := launch(site, code), "pools began")
    (site.folder / end).touch() if end == "return" else host.process.terminate()
    hear(host, "scheduler.stopping")
    (site.folder / "release").touch()
    assert host.process.wait(30) == 0, host.log()
    assert results(site) == [{"sum": 3}] and "Traceback" not in host.log()


def test_sigterm_ends_a_program_that_catches_every_exception(site):
    code = """
scheduler.start_in_thread()
while True:
    try:
        print("serving")
        wait_for("never")
    except BaseException:
        pass
"""
    hear(host := launch(site, code), "serving")
    assert host.stop() == 128 + signal.SIGTERM


def test_run_forever_tells_the_hosts_own_handler(site):
    code = """
done = threading.Event()
signal.signal(signal.SIGTERM, lambda *_: done.set())
threading.Thread(target=done.wait).start()
scheduler.sync.enqueue("pools")
scheduler.run_forever()
"""
    hear(host := launch(site, code), "pools began")
    (site.folder / "release").touch()
    assert host.stop() == 0
