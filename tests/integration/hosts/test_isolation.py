"""A job with `isolate=True` has a process of its own, which ends when it should and harms nobody."""

import asyncio
import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from decimal import Decimal
from pathlib import Path

import psutil
import pytest
import sqlalchemy as sa

from scheduler import Clock, InvalidArgument, Later, Run, job
from tests.support import ledger
from tests.support.daemons import free_port
from tests.support.server import eventually

pytestmark = pytest.mark.slow


@job("double")
def double(n: int) -> Decimal:
    return Decimal(2 * n)


@job("whole", isolate=True)
def whole(run: Run, n: Decimal) -> tuple[int, Decimal, list[Decimal], str]:
    logging.getLogger("host").warning("pass of %s", n)
    first = run.sync.step("pid", os.getpid)
    run.sync.transaction(
        "pay", lambda connection: connection.execute(sa.text("INSERT INTO paid VALUES (1)")).rowcount
    )
    doubled = run.sync.gather("children", [double.with_args(2)])
    doubled.append(run.scheduler.sync.result(run.scheduler.sync.enqueue("double", {"n": 3}).id))
    run.progress(3, 4, "nearly")
    run.pass_over("row 7", KeyError("name"))
    return first, n, doubled, run.context["name"]


@job("fails", isolate=True, retries=1, retry_delay=0, retry_on=OSError)
async def fails(run: Run, how: str) -> None:
    run.progress(1, 2)
    if how == "segfault":
        ctypes.string_at(0)
    elif how == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    elif how == "exit":
        os._exit(3)
    raise {"refused": ConnectionRefusedError, "bug": KeyError}[how](how)


def spin(folder: Path):
    """Holds the GIL, and has a child in its own group and one that has left it."""
    children = [subprocess.Popen(["sleep", "600"], start_new_session=apart) for apart in (False, True)]
    (folder / "next").write_text(" ".join(map(str, [os.getpid(), *(each.pid for each in children)])))
    (folder / "next").replace(folder / "pids")
    sum(range(10**12))


@job("saves", isolate=True)
def saves(run):
    run.progress(0)
    while not run.stopping:
        time.sleep(0.01)
    raise Later(60)


def gone(pids):
    return not any(
        psutil.pid_exists(pid) and psutil.Process(pid).status() != "zombie" for pid in map(int, pids.split())
    )


@pytest.mark.stages("sqlite", "postgres")
async def test_arguments_steps_progress_and_the_log_all_get_across(make_scheduler, caplog):
    scheduler = make_scheduler(whole, double, clock=Clock(), concurrency=1, context={"name": "Ada"})
    await ledger.execute(scheduler, sa.text("CREATE TABLE paid (n integer)"))
    queued = await scheduler.enqueue(whole.with_args(Decimal("1.50")))
    record = (await scheduler.run_queued())[-1]
    pid, *rest = await scheduler.result(queued.id)
    assert pid != os.getpid() and rest == [Decimal("1.50"), [4, 6], "Ada"]
    assert await ledger.execute(scheduler, sa.text("SELECT * FROM paid")) == [(1,)]
    assert ([each.name for each in record.steps], record.progress.text, record.bad_rows) == (
        ["pid", "pay", "children"],
        "nearly",
        1,
    )
    lines = [(each.getMessage(), each.everytick_run) for each in caplog.records if each.name == "host"]
    assert lines == [("pass of 1.50", queued.id)] * 2


@pytest.mark.parametrize(
    ("how", "error", "stack", "attempts"),
    [
        ("segfault", "killed by SIGSEGV", "in fails", 2),
        ("killed", "killed by SIGKILL (as happens when memory runs out)", "", 2),
        ("exit", "exited with code 3", "", 2),
        ("refused", "ConnectionRefusedError: refused", "in fails", 2),
        ("bug", "KeyError: 'bug'", "in fails", 1),
    ],
)
async def test_a_crash_or_an_error_is_a_failed_attempt(make_scheduler, how, error, stack, attempts):
    await (scheduler := make_scheduler(fails, clock=Clock())).enqueue(fails.with_args(how))
    ended = await scheduler.run_queued()
    assert [each.status for each in ended] == ["failed"] * attempts
    assert error in ended[0].error and stack in ended[0].stack and ended[0].progress.done == 1


@pytest.mark.parametrize("ending", ["timed_out", "cancelled", "interrupted"])
async def test_it_is_killed_with_its_children(make_scheduler, clock, tmp_path, ending):
    clock._patience = 0.05
    scheduler = make_scheduler(job("spin", isolate=True, timeout=60)(spin), shutdown_timeout=0)
    await scheduler.start()
    queued = await scheduler.enqueue("spin", {"folder": tmp_path})
    pids = await asyncio.to_thread(
        eventually, lambda: (tmp_path / "pids").exists() and (tmp_path / "pids").read_text()
    )
    if ending == "timed_out":
        await clock.advance(60)
    else:
        await (scheduler.cancel(queued.id) if ending == "cancelled" else scheduler.stop())

    async def ended():
        return [each for each in await scheduler.history("spin", status=ending) if not each.stuck]

    (record,) = await ledger.eventually(ended)
    assert gone(pids) and (ending != "timed_out" or "in spin" in record.stack)


async def test_it_sees_the_shutdown(make_scheduler):
    async def begun():
        return (await scheduler.history("saves"))[0].progress

    async with make_scheduler(saves, clock=Clock()) as scheduler:
        await scheduler.enqueue(saves)
        await ledger.eventually(begun)
    assert await ledger.statuses(scheduler, "saves") == ["queued"]


@pytest.mark.parametrize("function", [lambda: None, ledger.Probe()._work, (lambda: lambda: None)()])
def test_what_another_process_cannot_find_is_refused(function):
    with pytest.raises(InvalidArgument, match="cannot be imported: use a function at the top of a module"):
        job("odd", isolate=True)(function)


APP = """
import os, time
from scheduler import Scheduler

scheduler = Scheduler("sqlite:///app.db", context=lambda: "not to be pickled")

@scheduler.job("spin", every=1, isolate=True)
def spin(run):
    print("spinning", os.getpid(), run.context(), flush=True)
    sum(range(10**12))

@scheduler.job("other")
def other():
    print("other has run", flush=True)
"""
HOSTS = {
    "script": ("web.py", "scheduler.sync.enqueue(other)\nscheduler.run_forever()"),
    "gunicorn": (
        "-m gunicorn -b 127.0.0.1:{} web:application",
        "scheduler.start_in_thread()\napplication = print",
    ),
    "uvicorn": (
        "-m uvicorn --port {} web:application",
        "import starlette.applications\napplication = "
        "starlette.applications.Starlette(lifespan=scheduler.lifespan)",
    ),
}


@pytest.mark.parametrize("host", HOSTS)
def test_it_runs_under_any_host_and_dies_with_it(site, host):
    command, ending = HOSTS[host]
    (site.folder / "web.py").write_text(APP + ending)
    server = site.start(*command.format(free_port()).split(), program=[sys.executable])
    eventually(lambda: "not to be pickled" in server.log(), explain=server.log)
    pid = server.log().partition("spinning ")[2].split()[0]
    parent = psutil.Process(int(pid)).parent().parent()
    server.kill()
    if host == "gunicorn":
        parent.kill()
    eventually(lambda: gone(pid))
    assert server.log().count("other has run") == (host == "script")
