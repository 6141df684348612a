"""A real process in which a job lets nothing else run for several leases, beside one that watches it."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from scheduler import Clock, job
from scheduler.hosts.stalls import TouchedLocks
from scheduler.store.tables import processes
from tests.mechanics.monitoring.test_outages import Heard
from tests.support.ledger import Probe, eventually, execute, problems, statuses

pytestmark = pytest.mark.slow

PROGRAM = """
import ctypes, os, sys, time
from scheduler import Scheduler, job

async def blocks_the_loop(run):
    print("working", flush=True)
    os.read(0, 1)

def keeps_the_gil(run):
    # Just after a renewal no transaction is open, which on SQLite would lock the other process out.
    last = scheduler._process.renewals._last
    while last == scheduler._process.renewals._last:
        time.sleep(0.001)
    ctypes.PyDLL(None).write(1, b"working\\n", 8)
    ctypes.PyDLL(None).read(0, ctypes.create_string_buffer(1), 1)

scheduler = Scheduler(sys.argv[1], [job("sync", idempotent=True)(globals()[sys.argv[2]])], lease=3)
scheduler.sync.enqueue("sync", key="one")
scheduler.run_forever()
"""


@contextmanager
def program(database_url, how):
    command, pipes = [sys.executable, "-c", PROGRAM, database_url, how], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipes, stdout=pipes) as process:
        try:
            assert b"working\n" in process.stdout
            yield process
        finally:
            process.kill()


async def ends(scheduler, expected):
    async def is_so():
        return await statuses(scheduler, "sync") == expected

    await eventually(is_so)


@pytest.mark.stages("sqlite", "postgres")
@pytest.mark.parametrize("how", ["blocks_the_loop", "keeps_the_gil"])
async def test_it_keeps_its_run_and_the_other_takes_its_duties_and_names_the_job(
    make_scheduler, database_url, how, monkeypatch
):
    async def told():
        return [alert.problem for alert in heard.alerts if alert.problem.key == "loop-blocked:sync"]

    monkeypatch.setattr("scheduler.monitoring.alerts.INTERVAL", 0.5)
    if how == "blocks_the_loop":
        monkeypatch.setattr(TouchedLocks, "is_stalled", lambda *_: False)  # as on another host
    with program(database_url, how) as blocked:
        sync, heard = Probe("sync", None, idempotent=True), Heard()
        await (other := make_scheduler(sync, clock=Clock(), lease=3, alert_channels=[heard])).start()
        (problem,) = await eventually(told)
        assert f"process {blocked.pid}" in problem.summary and "has been blocked" in problem.summary
        await asyncio.sleep(2)
        os.write(blocked.stdin.fileno(), b"!")
        await ends(other, ["succeeded"])

        async def is_free():
            return "was blocked" in (await problems(other))["loop-blocked:sync"].summary

        await eventually(is_free)
        assert sync.runs == [] and len(await execute(other, processes.select())) == 2
        assert problem.job == "sync" and bool(problem.run) == (how == "blocks_the_loop")


async def test_one_that_is_stopped_is_taken_over(make_scheduler, database_url):
    with program(database_url, "keeps_the_gil") as frozen:
        frozen.send_signal(signal.SIGSTOP)
        await (other := make_scheduler(Probe("sync", None), clock=Clock(), lease=3)).start()
        await ends(other, ["interrupted", "succeeded"])


async def test_so_is_one_that_lives_and_is_cut_off(make_scheduler, monkeypatch):
    async def refuse(work):
        raise ConnectionError

    await (first := make_scheduler(Probe("sync", None, takes=600), clock=Clock(), lease=3)).start()
    await first.enqueue("sync")
    await ends(first, ["running"])
    monkeypatch.setattr(first.database, "transact", refuse)
    await (other := make_scheduler(clock=Clock(), lease=3)).start()
    await ends(other, ["interrupted"])


async def test_a_process_that_is_alone_tells_of_it_afterwards(make_scheduler):
    @job("sync")
    async def sync(run):
        async def child():
            time.sleep(2)

        await asyncio.gather(child())

    await (scheduler := make_scheduler(sync, clock=Clock(), lease=1)).start()
    await scheduler.enqueue("sync")
    await ends(scheduler, ["succeeded"])
    assert "while only sync was running" in (await problems(scheduler))["loop-blocked:sync"].summary
